#include "memory/Move.h"

#include <cstring>

#include "LargeStack.h"

namespace weft::runtime {
namespace {

Claim claimOf(const void *Start, uint64_t Bytes, uint32_t Flags) {
  const auto Low = reinterpret_cast<uint64_t>(Start);
  return {{Low, Low + Bytes}, Flags | ((Low | Bytes) % 4 == 0 ? 0U : abi::HasNarrowStores), true};
}

/// Sends a few bytes, and doubles them until the range is full.
void fill(Queue &Commands, Binding Target, Range Bytes, std::span<const std::byte> Pattern) {
  const uint64_t Start = Bytes.Low + Target.Bias;
  uint64_t Done = std::min<uint64_t>(Pattern.size(), sizeOf(Bytes));
  Commands.upload(*Target.Memory, Start, Pattern.data(), Done);
  for (; Done < sizeOf(Bytes); Done *= 2)
    Commands.copy(*Target.Memory, Start + Done, *Target.Memory, Start,
                  std::min(Done, sizeOf(Bytes) - Done));
}

/// The first claim is the target, and the second, if any, the source.
bool moveOnDevice(Stay &In, std::span<const Claim> Claims, int Byte) {
  const std::unique_lock Hold = In.admit();
  if (!Hold || !In.holder())
    return false;
  const std::vector<std::byte> Pattern(Claims.size() == 1 ? Page : 0, static_cast<std::byte>(Byte));
  Channel *Way = nullptr;
  bool HasInputs = true;
  try {
    Way = &Channel::to(*In.holder());
    In.gather(*Way, In.lastUser(), Claims);
    HasInputs = !In.isAhead();
    const Range To = Claims.front().Bytes;
    const Binding Target = In.bind(To);
    if (Claims.size() == 1) {
      fill(*Way->Commands, Target, To, Pattern);
    } else {
      const Binding Source = In.bind(Claims.back().Bytes);
      Way->Commands->copy(*Target.Memory, To.Low + Target.Bias, *Source.Memory,
                          Claims.back().Bytes.Low + Source.Bias, sizeOf(To));
    }
    Way->Commands->wait();
    In.markWritten(In.lastUser(), Claims);
    return true;
  } catch (const std::exception &Error) {
    if (Way)
      Way->drain();
    if (!HasInputs)
      In.stopForLoss(Error);
    In.evict();
    return false;
  }
}

} // namespace

bool meetsHostVariable(std::span<const Claim> Claims, const abi::Module &Home) {
  return std::ranges::any_of(
      std::span(Home.HostVariables, Home.HostVariableCount), [&](Range Variable) {
        return std::ranges::any_of(Claims, [&](const Claim &C) { return meet(C.Bytes, Variable); });
      });
}

void moveInStay(Stay &In, const abi::Module &Home, void *To, const void *From, int Byte,
                uint64_t Bytes) {
  std::vector<Claim> Claims{claimOf(To, Bytes, abi::IsWritten)};
  if (From)
    Claims.push_back(claimOf(From, Bytes, abi::IsRead));
  bool IsDone = false;
  if (In.mayHoldData() && !meetsHostVariable(Claims, Home) &&
      !(From && meet(Claims[0].Bytes, Claims[1].Bytes)))
    onLargeStack([&] { IsDone = moveOnDevice(In, Claims, Byte); });
  if (IsDone)
    return;
  In.beginHostWork();
  if (From)
    std::memmove(To, From, Bytes);
  else
    std::memset(To, Byte, Bytes);
  In.endHostWork();
}

} // namespace weft::runtime
