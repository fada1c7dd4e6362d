#include "launch/Run.h"

#include <cerrno>

namespace weft::runtime {

/// The device combines partial results until this many are left for the host.
constexpr uint64_t MaxPartials = 4096;
constexpr uint64_t ReportBytes = offsetof(abi::Control, SegmentCount);

Run::Run(Channel &Way, const abi::Kernel &Code, int64_t Points, std::pmr::memory_resource &Arena)
    : Way(Way), Code(Code), Points(Points), Arguments(&Arena), Partials(&Arena) {
  if ((Code.Flags & (abi::LooksUp | abi::SetsErrno)) != 0 || (Code.Needs & abi::NeedsUndo) != 0)
    Control = std::make_unique<abi::Control>();
  ControlBuffer = Way.take(sizeof(abi::Control));
  if (Code.PartialBytes == 0)
    return;
  if (this->Points > UINT64_MAX / Code.PartialBytes)
    throw Unsendable("the loop has too many partial results");
  PartialBuffer = Way.take(this->Points * Code.PartialBytes);
  Partials.resize(std::min(this->Points, MaxPartials) * Code.PartialBytes);
}

Run::~Run() {
  if (std::uncaught_exceptions() != 0) {
    Way.drain();
    return;
  }
  Way.giveBack(std::move(ControlBuffer));
  if (PartialBuffer.Memory)
    Way.giveBack(std::move(PartialBuffer));
}

void Run::setHeap(const Buffer *Memory, std::span<const abi::Control::Segment> Segments) {
  Heap = Memory;
  // An empty segment holds no address, and serves where there is none.
  Control->SegmentCount = std::max<size_t>(Segments.size(), 1);
  std::ranges::copy(Segments, Control->Segments);
}

void Run::prepare(std::span<const Binding> Regions, const uint64_t *Scalars) {
  Buffer *Unused = ControlBuffer.Memory.get();
  if (Control)
    Way.Commands->upload(*ControlBuffer.Memory, 0, Control.get(),
                         offsetof(abi::Control, Segments) +
                             (Control->SegmentCount * sizeof(abi::Control::Segment)));
  constexpr size_t MostOthers = 7;
  Arguments.reserve(MostOthers + (2 * Regions.size()) + Code.Scalars);
  Arguments = {{.Value = Points}, {.Value = 0}, {ControlBuffer.Memory.get()}};
  if ((Code.Flags & abi::TakesFirst) != 0)
    Arguments.push_back({.Value = 0});
  if (Code.PartialBytes != 0)
    Arguments.insert(Arguments.end(), {{PartialBuffer.Memory.get()}, {.Value = Points}});
  if ((Code.Flags & abi::LooksUp) != 0)
    Arguments.push_back({Heap ? Heap : Unused});
  for (const Binding &B : Regions)
    Arguments.insert(Arguments.end(), {{B.Memory ? B.Memory : Unused}, {.Value = B.Bias}});
  for (const uint64_t Scalar : std::span(Scalars, Code.Scalars))
    Arguments.push_back({.Value = Scalar});
}

void Run::select(uint64_t First, uint64_t Count) {
  Arguments[0].Value = Points = Count;
  if ((Code.Flags & abi::TakesFirst) != 0)
    Arguments[3].Value = First;
}

void Run::start(const Program &Compiled) { Way.Commands->run(Compiled, Points, Arguments); }

void Run::collect(const Program &Compiled) {
  if (Code.PartialBytes != 0) {
    if (Points > MaxPartials) {
      Arguments[0].Value = MaxPartials;
      Arguments[1].Value = 1;
      Way.Commands->run(Compiled, MaxPartials, Arguments);
    }
    Way.Commands->download(Partials.data(), *PartialBuffer.Memory, 0, Partials.size());
  }
  if (Control)
    Way.Commands->download(Control.get(), *ControlBuffer.Memory, 0, ReportBytes);
}

int Run::errorCode() const {
  if (Control && Control->DomainError != 0)
    return EDOM;
  return Control && Control->RangeError != 0 ? ERANGE : 0;
}

} // namespace weft::runtime
