// Metropolis Monte Carlo sampling of a rigid solute in a droplet of three-site water, on three
// levels. MPI deals independent chains to ranks, OpenMP shares a rank's chains among threads, and
// Weft runs the energy sum of each move on lanes or on the rank's device.
//
//   OMPI_CXX=weftc++ mpicxx -O3 -fopenmp --weft-offload droplet_mpi.cpp -o droplet
//   mpirun -np 4 ./droplet [CHAINS [MOVES [RADIUS]]]
//
// Units are angstroms and kcal/mol. A chain's seed depends only on its number, and the results are
// summed in that order, so the output is the same for any number of ranks and threads.

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <mpi.h>
#include <vector>

namespace {

constexpr double CoulombConstant = 332.0637, Cutoff = 9.0, ThermalEnergy = 0.596;

struct Vector {
  double X, Y, Z;

  Vector operator+(const Vector &V) const { return {X + V.X, Y + V.Y, Z + V.Z}; }
  Vector operator-(const Vector &V) const { return {X - V.X, Y - V.Y, Z - V.Z}; }
  Vector operator*(double Factor) const { return {X * Factor, Y * Factor, Z * Factor}; }
  double dot(const Vector &V) const { return X * V.X + Y * V.Y + Z * V.Z; }
  Vector cross(const Vector &V) const {
    return {Y * V.Z - Z * V.Y, Z * V.X - X * V.Z, X * V.Y - Y * V.X};
  }
};

struct Atom {
  Vector Position;
  double Charge;
  /// Half the distance of the Lennard-Jones minimum, and the square root of its depth.
  double Radius, RootDepth;
  int Molecule;
};

/// The splitmix64 generator.
struct Random {
  uint64_t State;

  uint64_t next() {
    uint64_t Z = State += 0x9e3779b97f4a7c15;
    Z = (Z ^ Z >> 30) * 0xbf58476d1ce4e5b9;
    Z = (Z ^ Z >> 27) * 0x94d049bb133111eb;
    return Z ^ Z >> 31;
  }
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  Vector inCube(double Half) {
    return (Vector{uniform(), uniform(), uniform()} - Vector{0.5, 0.5, 0.5}) * (2 * Half);
  }
};

double pairEnergy(const Atom &A, const Atom &B) {
  const Vector Offset = A.Position - B.Position;
  const double R2 = Offset.dot(Offset);
  double Energy = CoulombConstant * A.Charge * B.Charge / std::sqrt(R2);
  if (R2 < Cutoff * Cutoff) {
    const double Contact = A.Radius + B.Radius;
    const double S2 = Contact * Contact / R2, S6 = S2 * S2 * S2;
    Energy += A.RootDepth * B.RootDepth * S6 * (S6 - 2);
  }
  return Energy;
}

class Chain {
public:
  /// The solute is a cube of 27 atoms, and water fills the rest of a ball of lattice sites.
  Chain(double Radius, uint64_t Seed) : Wall(Radius), Dice{Seed} {
    constexpr double Spacing = 3.1;
    for (int I = 0; I < 27; ++I) {
      const Vector Site{I % 3 - 1.0, I / 3 % 3 - 1.0, I / 9 - 1.0};
      Atoms.push_back({Site * 1.5, I % 2 ? 0.14 : -0.13, 1.9, 0.3, 0});
    }
    FirstAtom = {0, Atoms.size()};
    const int Reach = static_cast<int>(Wall / Spacing);
    for (int I = -Reach; I <= Reach; ++I)
      for (int J = -Reach; J <= Reach; ++J)
        for (int K = -Reach; K <= Reach; ++K) {
          const Vector Site{I * Spacing, J * Spacing, K * Spacing};
          if (I * I + J * J + K * K > 3 && Site.dot(Site) < Wall * Wall)
            addWater(Site);
        }
  }

  void run(int Moves) {
    std::vector<Atom> Current, Trial;
    for (int Move = 0; Move < Moves; ++Move) {
      const size_t Molecule = Dice.next() % (FirstAtom.size() - 1);
      const auto First = Atoms.begin() + FirstAtom[Molecule];
      Current.assign(First, Atoms.begin() + FirstAtom[Molecule + 1]);
      Trial = Current;
      displace(Trial);
      const double Change = energyOf(Trial) - energyOf(Current);
      if (Change < -ThermalEnergy * std::log(1 - Dice.uniform())) {
        std::copy(Trial.begin(), Trial.end(), First);
        EnergyChange += Change;
        ++Accepted;
      }
    }
  }

  double EnergyChange = 0;
  int64_t Accepted = 0;

private:
  void addWater(const Vector &Site) {
    const int Molecule = static_cast<int>(FirstAtom.size()) - 1;
    Atoms.push_back({Site, -0.834, 1.768, 0.390, Molecule});
    Atoms.push_back({Site + Vector{0.757, 0.586, 0}, 0.417, 0.225, 0.214, Molecule});
    Atoms.push_back({Site + Vector{-0.757, 0.586, 0}, 0.417, 0.225, 0.214, Molecule});
    FirstAtom.push_back(Atoms.size());
  }

  /// A small shift, and a small turn about the first atom by Cayley's formula.
  void displace(std::vector<Atom> &Molecule) {
    const Vector Pivot = Molecule[0].Position, Shift = Dice.inCube(0.15), Axis = Dice.inCube(0.15);
    for (Atom &Each : Molecule) {
      const Vector Arm = Each.Position - Pivot;
      const Vector Turn = Axis.cross(Arm + Axis.cross(Arm)) * (2 / (1 + Axis.dot(Axis)));
      Each.Position = Each.Position + Turn + Shift;
    }
  }

  /// With all other molecules, and with the wall around the droplet.
  double energyOf(const std::vector<Atom> &Molecule) const {
    double Energy = 0;
    for (const Atom &Own : Molecule)
      for (const Atom &Other : Atoms)
        if (Other.Molecule != Own.Molecule)
          Energy += pairEnergy(Own, Other);
    const double Outside = std::sqrt(Molecule[0].Position.dot(Molecule[0].Position)) - Wall;
    return Outside > 0 ? Energy + 1.5 * Outside * Outside : Energy;
  }

  std::vector<Atom> Atoms;
  /// For each molecule, and then one past the last atom.
  std::vector<size_t> FirstAtom;
  double Wall;
  Random Dice;
};

/// 0 if it is not a whole number from 1 to `Most`.
int argument(int Count, char **Words, int Position, int Default, int Most) {
  if (Position >= Count)
    return Default;
  char *End = nullptr;
  const long Value = std::strtol(Words[Position], &End, 10);
  return *End == '\0' && Value >= 1 && Value <= Most ? static_cast<int>(Value) : 0;
}

} // namespace

int main(int Count, char **Words) {
  int Threading = 0, Rank = 0, Ranks = 0;
  MPI_Init_thread(&Count, &Words, MPI_THREAD_FUNNELED, &Threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &Ranks);

  const int Chains = argument(Count, Words, 1, 16, 1'000'000);
  const int Moves = argument(Count, Words, 2, 1500, 1'000'000'000);
  const int Radius = argument(Count, Words, 3, 13, 300);
  if (Count > 4 || Chains == 0 || Moves == 0 || Radius == 0) {
    if (Rank == 0)
      std::fprintf(stderr, "usage: %s [CHAINS [MOVES [RADIUS]]], as whole numbers\n", Words[0]);
    MPI_Finalize();
    return 2;
  }

  std::vector<double> OwnChanges(Chains), Changes(Chains);
  int64_t OwnAccepted = 0, Accepted = 0;
  const double Start = MPI_Wtime();
#pragma omp parallel for schedule(dynamic) reduction(+ : OwnAccepted)
  for (int Number = Rank; Number < Chains; Number += Ranks) {
    Chain Own(Radius, Random{static_cast<uint64_t>(Number)}.next());
    Own.run(Moves);
    OwnChanges[Number] = Own.EnergyChange;
    OwnAccepted += Own.Accepted;
  }
  // All ranks but one add zero to each element, so nothing is rounded.
  MPI_Reduce(OwnChanges.data(), Changes.data(), Chains, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  MPI_Reduce(&OwnAccepted, &Accepted, 1, MPI_INT64_T, MPI_SUM, 0, MPI_COMM_WORLD);

  if (Rank == 0) {
    double Total = 0;
    for (const double Change : Changes)
      Total += Change;
    std::printf("accepted moves %" PRId64 "\nmean energy change %.17g\n", Accepted, Total / Chains);
    std::fprintf(stderr, "seconds %.3f\n", MPI_Wtime() - Start);
  }
  MPI_Finalize();
}
