#include "corun/Balance.h"

namespace weft::runtime {

void Balance::recall(unsigned Worker, Scale Launch, Pace &Into) const {
  const std::scoped_lock Hold(Lock);
  if (const auto Found = Known.find(Worker); Found != Known.end()) {
    Into.Rate = Found->second.Rate / Launch.Work;
    Into.Opening = Found->second.Opening * Launch.Bytes;
    Into.Closing = Found->second.Closing * Launch.Bytes;
  }
}

void Balance::learn(unsigned Worker, Scale Launch, const Pace &Seen) {
  const Pace New{.Rate = Seen.Rate * Launch.Work,
                 .Opening = Seen.Opening / Launch.Bytes,
                 .Closing = Seen.Closing / Launch.Bytes};
  const std::scoped_lock Hold(Lock);
  Pace &Old = Known.try_emplace(Worker, New).first->second;
  // A launch that was held up moves the figures less than one that was quick.
  Old.Rate = (Old.Rate + New.Rate) / 2;
  Old.Opening = std::min((Old.Opening + New.Opening) / 2, 2 * std::min(Old.Opening, New.Opening));
  Old.Closing = std::min((Old.Closing + New.Closing) / 2, 2 * std::min(Old.Closing, New.Closing));
}

void Balance::noteIdle(unsigned Worker) {
  constexpr double Credit = 1.1;
  const std::scoped_lock Hold(Lock);
  if (const auto Found = Known.find(Worker); Found != Known.end()) {
    Found->second.Opening /= Credit;
    Found->second.Closing /= Credit;
    Found->second.Rate = std::min(Found->second.Rate * Credit, 1e12);
  }
}

} // namespace weft::runtime
