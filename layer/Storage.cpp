#include "Storage.h"

#include <cstring>

#include "Workers.h"

namespace weft::layer {
namespace {

/// Merging goes through the host in blocks that stay in its cache.
constexpr uint64_t MergeBlock = 1 << 20;

/// Work-items of two devices may store different values to one place, and the result must be one of
/// them. So a piece is taken whole.
template <class Piece>
void takeChanges(char *Target, const char *Changed, const char *Original, uint64_t Bytes) {
  for (uint64_t At = 0; At < Bytes; At += sizeof(Piece)) {
    Piece New, Old, Kept;
    std::memcpy(&New, Changed + At, sizeof New);
    std::memcpy(&Old, Original + At, sizeof Old);
    std::memcpy(&Kept, Target + At, sizeof Kept);
    Kept = New != Old ? New : Kept;
    std::memcpy(Target + At, &Kept, sizeof Kept);
  }
}

auto mergerFor(uint64_t Alignments) {
  return Alignments % 8 == 0   ? takeChanges<uint64_t>
         : Alignments % 4 == 0 ? takeChanges<uint32_t>
         : Alignments % 2 == 0 ? takeChanges<uint16_t>
                               : takeChanges<uint8_t>;
}

std::unique_ptr<char[]> allocate(uint64_t Bytes) {
  std::unique_ptr<char[]> Made(new (std::nothrow) char[Bytes]);
  if (!Made)
    throw DeviceError("the host has no memory for a copy of a buffer");
  return Made;
}

Range hostRange(cl_mem_flags Flags, void *Host, uint64_t Bytes) {
  const auto Low = reinterpret_cast<uintptr_t>(Host);
  return Flags & CL_MEM_USE_HOST_PTR ? Range{Low, Low + Bytes} : Range{};
}

} // namespace

Storage::Storage(cl_mem Handle, cl_context Context, uint64_t Bytes, cl_mem_flags Flags, void *Host)
    : Handle(Handle), Context(Context), Bytes(Bytes), HostRange(hostRange(Flags, Host, Bytes)),
      Exposures(!HostRange.empty()),
      HidesFromHost(Flags &
                    (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY)) {}

void Storage::noteChange(const std::shared_ptr<Queue> &By, Range Where) {
  const std::scoped_lock Hold(Lock);
  // One entry serves for a queue, and for all whose commands have ended.
  const auto Same = std::ranges::find_if(
      Changes, [&](const Change &Each) { return Each.By == By || Each.By->Ended >= Each.Command; });
  if (Same == Changes.end())
    Changes.push_back({By, By->Issued, Where});
  else
    *Same = {By,
             By->Issued,
             {std::min(Same->Where.Low, Where.Low), std::max(Same->Where.High, Where.High)}};
}

void Storage::applyChanges() {
  Ranges Changed;
  if (Exposures > 0)
    Changed.add({0, Bytes});
  const std::scoped_lock Hold(Lock);
  for (const Change &Each : Changes)
    Changed.add(Each.Where);
  std::erase_if(Changes, [](const Change &Each) { return Each.By->Ended >= Each.Command; });
  invalidate(Changed);
}

void Storage::invalidate(const Ranges &Where) {
  InShadow.remove(Where);
  for (Mirror &Each : Mirrors)
    Each.Current.remove(Where);
}

char *Storage::address(cl_command_queue Home) {
  if (!Address) {
    const auto Devices = arrayOf<cl_device_id>(Below.clGetContextInfo, Context, CL_CONTEXT_DEVICES);
    char *Mapped = !HidesFromHost && std::ranges::all_of(Devices, worksInPlace)
                       ? mappedAddress(Home, Handle)
                       : nullptr;
    Address = reinterpret_cast<uintptr_t>(Mapped) % InPlaceAlignment == 0 ? Mapped : nullptr;
  }
  return *Address;
}

Mirror &Storage::openMirror(unsigned Number, cl_command_queue Home) {
  Mirrors.resize(workers().size());
  Mirror &Own = Mirrors[Number];
  if (Own.Whole)
    return Own;
  const Worker &Owner = workers()[Number];
  if (char *Shared = worksInPlace(Owner.Device) ? address(Home) : nullptr)
    Own.Whole.reset(
        Below.clCreateBuffer(Owner.Context, CL_MEM_USE_HOST_PTR, Bytes, Shared, nullptr));
  Own.IsInPlace = Own.Whole != nullptr;
  if (!Own.Whole)
    Own.Whole = make("clCreateBuffer", Below.clCreateBuffer, Owner.Context, CL_MEM_READ_WRITE,
                     Bytes, nullptr);
  return Own;
}

cl_mem Storage::handleOn(unsigned Worker, Range Part) {
  Mirror &Own = Mirrors[Worker];
  if (Part.Low == 0)
    return Own.Whole.get();
  Held<cl_mem> &Sub = Own.SubBuffers[Part];
  const cl_buffer_region Region{Part.Low, Part.size()};
  if (!Sub)
    Sub = make("clCreateSubBuffer", Below.clCreateSubBuffer, Own.Whole.get(), 0,
               CL_BUFFER_CREATE_TYPE_REGION, &Region);
  return Sub.get();
}

bool Storage::hasCopies() const {
  return std::ranges::any_of(Mirrors, [](const Mirror &M) { return M.Whole && !M.IsInPlace; });
}

void Storage::transferHome(bool Writes, Range Where, char *Host, cl_command_queue Home) {
  if (char *Direct = address(Home)) {
    std::memcpy(Writes ? Direct + Where.Low : Host, Writes ? Host : Direct + Where.Low,
                Where.size());
    return;
  }
  Held<cl_mem> Relay;
  if (HidesFromHost)
    Relay = make("clCreateBuffer", Below.clCreateBuffer, Context, CL_MEM_READ_WRITE, Where.size(),
                 nullptr);
  const auto Copy = [&](cl_mem From, uint64_t FromOffset, cl_mem To, uint64_t ToOffset) {
    if (Relay)
      check("clEnqueueCopyBuffer", Below.clEnqueueCopyBuffer(Home, From, To, FromOffset, ToOffset,
                                                             Where.size(), 0, nullptr, nullptr));
  };
  cl_mem Visible = Relay ? Relay.get() : Handle;
  const uint64_t Offset = Relay ? 0 : Where.Low;
  if (Writes) {
    check("clEnqueueWriteBuffer",
          Below.clEnqueueWriteBuffer(Home, Visible, CL_TRUE, Offset, Where.size(), Host, 0, nullptr,
                                     nullptr));
    Copy(Visible, 0, Handle, Where.Low);
    check("clFinish", Below.clFinish(Home));
  } else {
    Copy(Handle, Where.Low, Visible, 0);
    check("clEnqueueReadBuffer",
          Below.clEnqueueReadBuffer(Home, Visible, CL_TRUE, Offset, Where.size(), Host, 0, nullptr,
                                    nullptr));
  }
}

const char *Storage::snapshot(const Ranges &Where, bool WillChange, cl_command_queue Home) {
  if (const char *Direct = WillChange ? nullptr : address(Home))
    return Direct;
  if (!Shadow)
    Shadow = allocate(Bytes);
  for (const Range Stale : Where.without(InShadow)) {
    transferHome(/*Writes=*/false, Stale, &Shadow[Stale.Low], Home);
    InShadow.add(Stale);
  }
  return Shadow.get();
}

void Storage::download(unsigned Worker, Range Where, char *Host) {
  check("clEnqueueReadBuffer",
        Below.clEnqueueReadBuffer(workers()[Worker].Queue, Mirrors[Worker].Whole.get(), CL_TRUE,
                                  Where.Low, Where.size(), Host, 0, nullptr, nullptr));
}

void Storage::adopt(unsigned Worker, Range Where, cl_command_queue Home) {
  download(Worker, Where, &Shadow[Where.Low]);
  transferHome(/*Writes=*/true, Where, &Shadow[Where.Low], Home);
  InShadow.add(Where);
  Mirrors[Worker].Current.add(Where);
}

void Storage::merge(unsigned Worker, Range Where, unsigned Grain, cl_command_queue Home) {
  const uint64_t Room = std::min(Where.size(), MergeBlock);
  const std::unique_ptr<char[]> Changed = allocate(Room), Target = allocate(Room);
  for (uint64_t Low = Where.Low; Low < Where.High; Low += MergeBlock) {
    const Range Block = Where.within({Low, Low + MergeBlock});
    download(Worker, Block, Changed.get());
    if (std::memcmp(Changed.get(), &Shadow[Low], Block.size()) == 0)
      continue;
    transferHome(/*Writes=*/false, Block, Target.get(), Home);
    mergerFor(Grain | Block.Low | Block.High)(Target.get(), Changed.get(), &Shadow[Low],
                                              Block.size());
    transferHome(/*Writes=*/true, Block, Target.get(), Home);
  }
}

} // namespace weft::layer
