#include "Profile.h"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace weft::tool {
namespace {

/// The numbers of a record, by their keys.
template <class Record> struct Sums {
  std::vector<std::pair<const char *, uint64_t Record::*>> Counts;
  std::vector<std::pair<const char *, double Record::*>> Times;

  void read(const Json &Object, Record &To) const {
    for (const auto &[Key, Member] : Counts)
      To.*Member = countAt(Object, Key);
    for (const auto &[Key, Member] : Times)
      To.*Member = amountAt(Object, Key);
  }

  void write(const Record &From, Json &Object) const {
    for (const auto &[Key, Member] : Counts)
      Object[Key] = From.*Member;
    for (const auto &[Key, Member] : Times)
      Object[Key] = From.*Member;
  }

  void add(const Record &From, Record &To) const {
    for (const auto &[Key, Member] : Counts)
      To.*Member += From.*Member;
    for (const auto &[Key, Member] : Times)
      To.*Member += From.*Member;
  }
};

const Sums<PartProfile> PartSums{{{"work_items", &PartProfile::WorkItems},
                                  {"chunks", &PartProfile::Chunks},
                                  {"bytes_moved", &PartProfile::BytesMoved}},
                                 {{"seconds", &PartProfile::Seconds}}};

const Sums<KernelProfile> KernelSums{
    {{"launches", &KernelProfile::Launches},
     {"split_launches", &KernelProfile::SplitLaunches},
     {"work_items", &KernelProfile::WorkItems},
     {"group_sizes", &KernelProfile::GroupSizes},
     {"bytes_read", &KernelProfile::BytesRead},
     {"bytes_written", &KernelProfile::BytesWritten},
     {"local_memory", &KernelProfile::LocalMemory}},
    {{"seconds", &KernelProfile::Seconds},
     {"slowest_part_seconds", &KernelProfile::SlowestPartSeconds},
     {"overlap_seconds", &KernelProfile::OverlapSeconds},
     {"possible_overlap_seconds", &KernelProfile::PossibleOverlapSeconds}}};

KernelProfile readKernel(const Json &Object) {
  KernelProfile Kernel;
  Kernel.Name = textAt(Object, "name");
  KernelSums.read(Object, Kernel);
  if (Kernel.Launches == 0)
    rejectMember("launches", "positive");
  for (const Json &Each : listAt(Object, "parts"))
    PartSums.read(Each, Kernel.Parts.emplace_back(textAt(Each, "id"), textAt(Each, "name")));
  const Json &Whole = objectAt(Object, "whole");
  for (const auto &Each : Whole.items())
    Kernel.WhyWhole[Each.key()] = countAt(Whole, Each.key().c_str());
  return Kernel;
}

} // namespace

void KernelProfile::add(const KernelProfile &Other) {
  KernelSums.add(Other, *this);
  for (const PartProfile &Part : Other.Parts)
    if (const auto Own = std::ranges::find(Parts, Part.Id, &PartProfile::Id); Own != Parts.end())
      PartSums.add(Part, *Own);
    else
      Parts.push_back(Part);
  for (const auto &[Reason, Count] : Other.WhyWhole)
    WhyWhole[Reason] += Count;
}

double KernelProfile::partOf(size_t Device) const {
  double All = 0;
  for (const PartProfile &Part : Parts)
    All += static_cast<double>(Part.WorkItems);
  return All > 0 ? static_cast<double>(Parts[Device].WorkItems) / All : 0;
}

void Profile::add(const Json &List) {
  for (const Json &Each : List) {
    const KernelProfile Kernel = readKernel(Each);
    if (const auto [At, IsNew] = Kernels.try_emplace(Kernel.Name, Kernel); !IsNew)
      At->second.add(Kernel);
  }
}

Json Profile::toJson() const {
  Json List = Json::array();
  for (const KernelProfile *Kernel : longestFirst()) {
    Json Object = {{"name", Kernel->Name}};
    KernelSums.write(*Kernel, Object);
    Json &Parts = Object["parts"] = Json::array();
    for (const PartProfile &Part : Kernel->Parts)
      PartSums.write(Part, Parts.emplace_back(Json{{"id", Part.Id}, {"name", Part.Name}}));
    Object["whole"] = Kernel->WhyWhole;
    List.push_back(std::move(Object));
  }
  return List;
}

std::vector<const KernelProfile *> Profile::longestFirst() const {
  std::vector<const KernelProfile *> All;
  All.reserve(Kernels.size());
  for (const auto &[Name, Kernel] : Kernels)
    All.push_back(&Kernel);
  std::ranges::sort(All, [](const KernelProfile *A, const KernelProfile *B) {
    return std::tie(B->Seconds, A->Name) < std::tie(A->Seconds, B->Name);
  });
  return All;
}

KernelProfile Profile::total() const {
  KernelProfile All;
  for (const auto &[Name, Kernel] : Kernels)
    All.add(Kernel);
  return All;
}

std::vector<std::string> Profile::devices() const {
  std::vector<std::string> Titles;
  for (const auto &[Name, Kernel] : Kernels)
    if (Kernel.Parts.size() > Titles.size()) {
      Titles.clear();
      for (const PartProfile &Part : Kernel.Parts)
        Titles.push_back(Part.title());
    }
  return Titles;
}

} // namespace weft::tool
