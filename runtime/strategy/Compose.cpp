#include "strategy/Compose.h"

#include <ranges>

namespace weft::runtime {
namespace {

bool takesPtx(const DeviceInfo &Info) { return Info.Driver == "CUDA"; }
const Language &languageOf(const DeviceInfo &Info) {
  return takesPtx(Info) ? PtxLanguage : OpenCLLanguage;
}
std::string_view textOf(const abi::Kernel &K, const DeviceInfo &Info) {
  return takesPtx(Info) ? K.Ptx : K.OpenCL;
}

} // namespace

abi::Kernel Composite::kernel() const {
  abi::Kernel Result{};
  (IsPtx ? Result.Ptx : Result.OpenCL) = Text.c_str();
  Result.Needs = Needs;
  return Result;
}

unsigned parameterCount(const abi::Kernel &K, const DeviceInfo &For) {
  return languageOf(For).ParameterCount(textOf(K, For));
}

Composite merge(const abi::Kernel &K, unsigned Launches, const DeviceInfo &For) {
  return {languageOf(For).Merge(textOf(K, For), Launches), takesPtx(For), K.Needs};
}

Composite coarsen(const abi::Kernel &K, unsigned Points, const DeviceInfo &For) {
  return {languageOf(For).Coarsen(textOf(K, For), Points, For.IsCpu), takesPtx(For), K.Needs};
}

Composite makeResident(std::span<const abi::Kernel *const> Kernels, Mailbox Layout,
                       const DeviceInfo &For) {
  std::vector<std::string_view> Texts;
  uint32_t Needs = NeedsSharedAtomics;
  for (const abi::Kernel *Each : Kernels) {
    Texts.push_back(textOf(*Each, For));
    Needs |= Each->Needs;
  }
  return {languageOf(For).MakeResident(Texts, Layout), takesPtx(For), Needs};
}

std::string replaced(std::string Text, std::string_view Old, std::string_view New) {
  for (size_t At = Text.find(Old); At != std::string::npos; At = Text.find(Old, At + New.size()))
    Text.replace(At, Old.size(), New);
  return Text;
}

std::string filled(std::string Pattern,
                   std::initializer_list<std::pair<std::string_view, std::string>> Values) {
  for (const auto &[Name, Value] : Values)
    Pattern = replaced(std::move(Pattern), "<" + std::string(Name) + ">", Value);
  return Pattern;
}

std::string filled(std::string Pattern, Mailbox Layout) {
  using std::to_string;
  return filled(std::move(Pattern), {{"slots", to_string(Mailbox::Slots)},
                                     {"done", to_string(Mailbox::Done)},
                                     {"has left", to_string(Mailbox::HasLeft)},
                                     {"core", to_string(Mailbox::Core)},
                                     {"must leave", to_string(Mailbox::MustLeave)},
                                     {"first slot", to_string(Mailbox::FirstSlot)},
                                     {"slot words", to_string(Layout.SlotWords)},
                                     {"slot bytes", to_string(Layout.slotBytes())},
                                     {"mailbox bytes", to_string(Layout.bytes())}});
}

KernelText::KernelText(std::string_view Text, std::string_view Keywords) {
  const std::string Head = std::string(Keywords) + " " + abi::KernelName + "(";
  const size_t Start = Text.find(Head), End = Text.find(')', Start);
  if (End == std::string_view::npos)
    throw DeviceError("the kernel's text has no `" + Head + "`");
  Before = Text.substr(0, Text.rfind('\n', Start) + 1);
  Body = Text.substr(End + 1);
  const size_t First = Start + Head.size();
  for (const auto Each : std::views::split(Text.substr(First, End - First), ','))
    Parameters.emplace_back(Each.begin(), Each.end());
}

} // namespace weft::runtime
