// Fires shells at many angles and speeds through air that thins with height, and finds the one
// that flies farthest.
//
// OpenMP shares the shots among threads. Each flight is a chain of dependent steps, and flights
// differ in length, so Clang leaves the work scalar. Weft flies several shots at once, one a lane.

#include <math.h>
#include <omp.h>
#include <stdio.h>

enum { Angles = 256, Speeds = 128, Shots = Angles * Speeds };

static double Forward[Shots], Upward[Shots], Range[Shots];

/// How far a shell flies that starts with the velocity (Vx, Vy).
static double fly(double Vx, double Vy) {
  const double Gravity = 9.81, Step = 0.02;
  double X = 0, Y = 0;
  while (Y >= 0) {
    double Drag = 1e-4 * sqrt(Vx * Vx + Vy * Vy) / (1 + 1e-4 * Y);
    Vx -= Step * Drag * Vx;
    Vy -= Step * (Drag * Vy + Gravity);
    X += Step * Vx;
    Y += Step * Vy;
  }
  return X;
}

static double degreesOf(int Shot) { return 10 + 70.0 * (Shot / Speeds) / Angles; }
static double speedOf(int Shot) { return 300 + 2.0 * (Shot % Speeds); }

int main(void) {
  for (int Shot = 0; Shot < Shots; Shot++) {
    double Radians = degreesOf(Shot) * M_PI / 180;
    Forward[Shot] = speedOf(Shot) * cos(Radians);
    Upward[Shot] = speedOf(Shot) * sin(Radians);
  }

  double Start = omp_get_wtime();
#pragma omp parallel for
  for (int Shot = 0; Shot < Shots; Shot++)
    Range[Shot] = fly(Forward[Shot], Upward[Shot]);
  fprintf(stderr, "seconds %f\n", omp_get_wtime() - Start);

  int Best = 0;
  double Total = 0;
  for (int Shot = 0; Shot < Shots; Shot++) {
    Total += Range[Shot];
    if (Range[Shot] > Range[Best])
      Best = Shot;
  }
  printf("farthest: %.17g m, at %.2f degrees and %g m/s\n", Range[Best], degreesOf(Best),
         speedOf(Best));
  printf("mean of %d shots: %.17g m\n", Shots, Total / Shots);
  return 0;
}
