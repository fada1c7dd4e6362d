// The survey's formulas bound the bytes that a chunk may touch. A worker with a copy is sent those
// that it lacks, also where it may only write, so that its copy is right in the gaps too. What it
// alone may have written then comes back as it is. Only where the bounds of two workers overlap, as
// they do for scattered writes, are its bytes compared with the original.

#include "Exchange.h"

#include <numeric>

#include "Workers.h"

namespace weft::layer {

Exchange::Exchange(const Job &Work) : Work(Work) {
  const size_t Count = workers().size();
  for (const Access &Each : Work.Facts.Accesses) {
    const std::shared_ptr<Buffer> &Named = Work.Buffers[Each.Parameter];
    if (!Named)
      continue;
    auto Own = std::ranges::find(Uses, Named->Root.get(), &Use::Root);
    if (Own == Uses.end()) {
      Named->Root->applyChanges();
      Own = Uses.insert(Own, {.Root = Named->Root.get(),
                              .IsCopied = std::vector<bool>(Count),
                              .Written = std::vector<Ranges>(Count)});
    }
    Own->IsWritten |= Each.Writes;
    if (Each.Writes)
      Own->Grain = std::gcd<uint64_t>(std::min(Own->Grain, Each.Grain), Named->Part.Low);
  }
}

Ranges Exchange::footprint(const Use &Of, Chunk Units, bool OnlyWrites) const {
  Ranges Touched;
  for (const Access &Each : Work.Facts.Accesses) {
    const Buffer *Named = Work.Buffers[Each.Parameter].get();
    if (!Named || Named->Root.get() != Of.Root || (OnlyWrites && !Each.Writes))
      continue;
    const Range Offsets =
        Each.Offsets.valuesIn(Work.Whole, Units, Work.Called.Values, Named->Part.size());
    Touched.add({Named->Part.Low + Offsets.Low, Named->Part.Low + Offsets.High});
  }
  return Touched;
}

void Exchange::seat(unsigned Worker, cl_kernel Piece) {
  const bool IsHome = Work.Home == Worker;
  for (unsigned At = 0; At < Work.Buffers.size(); ++At) {
    const std::string &Value = Work.Called.Values[At];
    const void *Given = Value.empty() ? nullptr : Value.data();
    cl_mem Mirrored = nullptr;
    if (const Buffer *Named = Work.Buffers[At].get(); Named && !IsHome) {
      Named->Root->openMirror(Worker, Work.HomeQueue);
      Mirrored = Named->Root->handleOn(Worker, Named->Part);
      Given = static_cast<const void *>(&Mirrored);
    }
    check("clSetKernelArg", Below.clSetKernelArg(Piece, At, *Work.Called.Sizes[At], Given));
  }
  for (Use &Each : Uses)
    Each.IsCopied[Worker] = !IsHome && !Each.Root->mirror(Worker).IsInPlace;
}

void Exchange::begin() {
  for (Use &Each : Uses) {
    if (std::ranges::count(Each.IsCopied, true) == 0)
      continue;
    const Chunk All{0, Work.Whole.units()};
    const Ranges Touched = footprint(Each, All, /*OnlyWrites=*/false);
    Ranges Needed = footprint(Each, All, /*OnlyWrites=*/true);
    for (unsigned Worker = 0; Worker < Each.IsCopied.size(); ++Worker)
      if (Each.IsCopied[Worker])
        Needed.add(Touched.without(Each.Root->mirror(Worker).Current));
    Each.Original = Each.Root->snapshot(Needed, Each.IsWritten, Work.HomeQueue);
  }
}

uint64_t Exchange::send(unsigned Worker, Chunk Units) {
  uint64_t Bytes = 0;
  for (const Use &Each : Uses) {
    if (!Each.IsCopied[Worker])
      continue;
    Mirror &Own = Each.Root->mirror(Worker);
    for (const Range Lacking : footprint(Each, Units, /*OnlyWrites=*/false).without(Own.Current)) {
      check("clEnqueueWriteBuffer",
            Below.clEnqueueWriteBuffer(workers()[Worker].Queue, Own.Whole.get(), CL_TRUE,
                                       Lacking.Low, Lacking.size(), Each.Original + Lacking.Low, 0,
                                       nullptr, nullptr));
      Own.Current.add(Lacking);
      Bytes += Lacking.size();
    }
  }
  return Bytes;
}

void Exchange::noteRun(unsigned Worker, Chunk Units) {
  for (Use &Each : Uses)
    if (Each.IsWritten && Each.Root->hasCopies())
      Each.Written[Worker].add(footprint(Each, Units, /*OnlyWrites=*/true));
}

bool Exchange::discard(unsigned Worker) {
  if (std::ranges::any_of(Uses, [&](const Use &U) { return U.IsWritten && !U.IsCopied[Worker]; }))
    return false;
  for (Use &Each : Uses) {
    Each.Written[Worker] = {};
    if (Each.IsCopied[Worker])
      Each.Root->mirror(Worker).Current = {};
  }
  return true;
}

void Exchange::end() {
  for (const Use &Each : Uses)
    for (const Ranges &Changed : Each.Written)
      Each.Root->invalidate(Changed);
}

uint64_t Exchange::collect(unsigned Worker) {
  uint64_t Bytes = 0;
  for (const Use &Each : Uses) {
    if (!Each.IsCopied[Worker])
      continue;
    const Ranges &Written = Each.Written[Worker];
    Ranges Alone = Written;
    for (const Ranges &Others : Each.Written)
      if (&Others != &Written)
        Alone.remove(Others);
    for (const Range Part : Alone)
      Each.Root->adopt(Worker, Part, Work.HomeQueue);
    for (const Range Part : Written.without(Alone))
      Each.Root->merge(Worker, Part, Each.Grain, Work.HomeQueue);
    Bytes += Written.bytes();
  }
  return Bytes;
}

} // namespace weft::layer
