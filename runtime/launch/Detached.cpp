#include "launch/Detached.h"

namespace weft::runtime {

bool Detached::attempt(auto Work) {
  try {
    Work();
    return true;
  } catch (const std::exception &Error) {
    if (Way)
      Way->drain();
    giveUp(Error);
    return false;
  }
}

bool Detached::send(unsigned Number, bool WritesInPlace) {
  Track = Number + 1;
  return attempt([&] {
    Way = &Channel::to(Target, Number);
    Data = std::make_unique<Transfer>(*Way, Site.Figures, Arena);
    Data->send(claims(), {Memory, WritesInPlace && !mustWriteToCopies(), false});
    Commands = std::make_unique<Run>(*Way, Code, Points, Arena);
    Commands->prepare(bindings(*Data), Scalars);
  });
}

// Downloads are left for land(), since a queue may have to wait for the kernel to take one.
bool Detached::takeOff(int64_t First, int64_t Count) {
  return attempt([&] {
    Commands->select(First, Count);
    start(*Commands, Data->keepsInputs(), Activity::Kernel);
    Way->Commands->flush();
  });
}

bool Detached::land(std::span<const Range> Parts) {
  return attempt([&] {
    if (!Parts.empty())
      Data->expectOnly(Parts);
    finish(*Commands, Data.get());
    Data->commit();
    HasInputs = true;
  });
}

void Detached::discard() {
  HasInputs = true;
  attempt([&] { finish(*Commands, nullptr); });
}

} // namespace weft::runtime
