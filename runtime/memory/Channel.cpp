#include "memory/Channel.h"

#include <bit>
#include <mutex>
#include <pthread.h>

#include "Nesting.h"
#include "Process.h"
#include "Settings.h"

namespace weft::runtime {
namespace {

using Channels = std::vector<std::unique_ptr<Channel>>;

/// A thread that ends leaves its channels to the next one. They are never destroyed, since at exit
/// the driver may be gone already.
class Heritage {
public:
  Heritage() { pthread_key_create(&Key, leave); }

  static Heritage &only() {
    static Heritage &Only = *new Heritage;
    return Only;
  }

  Channels &ofThisThread() {
    if (void *Own = pthread_getspecific(Key))
      return *static_cast<Channels *>(Own);
    const std::scoped_lock Hold(Lock);
    Channels *Own = Left.empty() ? new Channels : Left.back();
    if (!Left.empty())
      Left.pop_back();
    pthread_setspecific(Key, Own);
    return *Own;
  }

private:
  static void leave(void *Own) {
    const Nesting Inside;
    if (isForkedChild())
      return;
    const std::scoped_lock Hold(only().Lock);
    only().Left.push_back(static_cast<Channels *>(Own));
  }

  pthread_key_t Key{};
  std::mutex Lock;
  std::vector<Channels *> Left;
};

/// Sizes come in steps of an eighth, so that similar launches can use each other's buffers.
uint64_t roundedSize(uint64_t Bytes) {
  const uint64_t Step = std::max<uint64_t>(std::bit_floor(Bytes) / 8, 64);
  return (std::max<uint64_t>(Bytes, 1) + Step - 1) & -Step;
}

} // namespace

Channel &Channel::to(Device &Target, unsigned Number) {
  Channels &Own = Heritage::only().ofThisThread();
  for (const std::unique_ptr<Channel> &Each : Own)
    if (&Each->Target == &Target && Each->Number == Number)
      return *Each;
  return *Own.emplace_back(std::make_unique<Channel>(Target, Number));
}

Channel::Spare Channel::take(uint64_t Bytes) {
  const uint64_t Most = Target.info().MaxBufferBytes;
  if (Bytes > Most)
    throw Unsendable("a range is larger than the device's largest buffer");
  Bytes = std::min(roundedSize(Bytes), Most);
  if (const auto Found = std::ranges::find(Spares, Bytes, &Spare::Bytes); Found != Spares.end()) {
    Spare Result = std::move(*Found);
    Spares.erase(Found);
    return Result;
  }
  try {
    return {Commands->allocate(Bytes), Bytes};
  } catch (const DeviceError &) {
    if (Spares.empty())
      throw;
    Spares.clear();
    return {Commands->allocate(Bytes), Bytes};
  }
}

void Channel::giveBack(Spare Used) {
  constexpr size_t MaxSpares = 32;
  Spares.push_back(std::move(Used));
  uint64_t Total = 0;
  for (const Spare &Each : Spares)
    Total += Each.Bytes;
  while (Spares.size() > MaxSpares || Total > Target.info().MemoryBytes / 32) {
    Total -= Spares.front().Bytes;
    Spares.erase(Spares.begin());
  }
}

void Channel::upload(Account *For, Buffer &To, uint64_t Offset, const void *From, uint64_t Bytes) {
  const int64_t Start = For ? now() : 0;
  Commands->upload(To, Offset, From, Bytes);
  BytesMoved += Bytes;
  record(For, Activity::Upload, Bytes, Start);
}

void Channel::download(Account *For, void *To, const Buffer &From, uint64_t Offset,
                       uint64_t Bytes) {
  const int64_t Start = For ? now() : 0;
  Commands->download(To, From, Offset, Bytes);
  BytesMoved += Bytes;
  record(For, Activity::Download, Bytes, Start);
}

void Channel::record(Account *For, Activity What, uint64_t Amount, int64_t Start, uint8_t Track) {
  if (!For)
    return;
  Commands->wait();
  recordActivity(*For, What, Target.info().Id, Amount, Start, now(), Track);
}

void Channel::drain() noexcept {
  try {
    Commands->wait();
  } catch (const DeviceError &Error) {
    explain(Error.what());
  }
}

} // namespace weft::runtime
