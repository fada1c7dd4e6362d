#include "Cases.h"

#include <nlohmann/json.hpp>

#include "Text.h"

namespace weft::tool {
namespace {

using namespace runtime;

Case readCase(const Json &Object) {
  Case Read{textAt(Object, "name")};
  const Json &Features = objectAt(Object, "features");
  for (const auto &Each : Features.items()) {
    const auto *const Name = std::ranges::find(FeatureNames, Each.key());
    if (Name == FeatureNames.end())
      throw std::runtime_error("'" + Each.key() + "' is no feature; those are " +
                               joined(FeatureNames));
    Read.Values[Name - FeatureNames.begin()] = optionalAmountAt(Features, *Name);
  }
  const auto Has = [&](const char *Key) { return Object.contains(Key) && !Object[Key].is_null(); };
  if (Has("not_split"))
    Read.WhyFixed = textAt(Object, "not_split");
  if (!Has("class"))
    return Read;
  const auto *const Kind = std::ranges::find(BehaviourNames, textAt(Object, "class"));
  if (Kind == BehaviourNames.end())
    rejectMember("class", "one of " + joined(BehaviourNames));
  Read.Kind = static_cast<Behaviour>(Kind - BehaviourNames.begin());
  Read.Share = Has("share") ? amountAt(Object, "share") / 100
                            : shareFor(*Read.Kind, Read.Values).value_or(0.5);
  if (Read.Share > 1)
    rejectMember("share", "a percentage");
  return Read;
}

} // namespace

Json Case::toJson() const {
  Json Features;
  for (size_t At = 0; At < Values.size(); ++At)
    Features[FeatureNames[At]] = orNull(Values[At]);
  return {{"name", Name},
          {"features", std::move(Features)},
          {"not_split", WhyFixed.empty() ? Json() : Json(WhyFixed)}};
}

Cases casesOf(const Sweep &Measured) {
  Cases All{{}, Measured.Devices};
  for (const Curve &Kernel : Analysis(Measured).Kernels) {
    const std::optional<FeatureValues> Values = Kernel.features();
    if (!Values)
      continue;
    Case &Made = All.Kernels.emplace_back(Kernel.Name, *Values);
    Made.WhyFixed = Kernel.whyFixed();
    if (const std::optional<Indicators> Found = Kernel.indicators()) {
      Made.Kind = Found->behaviour();
      // In the other classes, a best share between the ends is mostly noise.
      Made.Share = Made.Kind == Behaviour::Friendly ? Kernel.bestShare() / 100.0
                                                    : *shareFor(*Made.Kind, *Values);
    }
  }
  return All;
}

Cases readCases(const std::string &Path) {
  Cases All;
  readJson(Path, [&](const Json &File) {
    const Json Format = File.contains("format") ? File["format"] : Json();
    if (Format == Sweep::Format) {
      All = casesOf(Sweep::fromJson(File));
      return;
    }
    if (Format != Cases::Format)
      throw std::runtime_error(
          printed("its 'format' is neither '%s' nor '%s'", Sweep::Format, Cases::Format));
    requireVersion(File, Cases::Version);
    for (const Json &Each : listAt(File, "kernels"))
      All.Kernels.push_back(readCase(Each));
  });
  return All;
}

std::optional<double> shareFor(Behaviour Kind, const FeatureValues &Values) {
  if (Kind == Behaviour::CpuDominant || Kind == Behaviour::GpuDominant)
    return Kind == Behaviour::CpuDominant ? 1 : 0;
  const std::optional<double> Ratio = Values[TimeRatio];
  if (!Ratio)
    return std::nullopt;
  if (Kind == Behaviour::Friendly)
    return 1 / (1 + *Ratio);
  return *Ratio < 1 ? 1 : 0;
}

} // namespace weft::tool
