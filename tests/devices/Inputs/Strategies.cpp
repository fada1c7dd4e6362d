#include <thread>

#include "Fixture.h"
#include "strategy/Router.h"
#include "strategy/Routes.h"

namespace weft::runtime {
namespace {

/// Kernels and their residences live as long as the process.
const Routes &addBy(Strategy Named, const abi::Kernel &Code = AddKernel) {
  auto &Home = *new Residence(device(), {&Code});
  return *new Routes(device(), Code, Home, "add", Named);
}

void start(Queue &Commands, const Program &Add, Buffer &Memory, Numbers &Data, uint64_t Amount) {
  const Argument Arguments[] = {
      {nullptr, Data.size()}, {&Memory}, {&Memory}, {}, {nullptr, Amount}};
  Commands.upload(Memory, 0, Data.data(), 8 * Data.size());
  Commands.run(Add, Data.size(), Arguments);
  Commands.download(Data.data(), Memory, 0, 8 * Data.size());
}

Numbers added(Queue &Commands, const Program &Add, Numbers Data, uint64_t Amount) {
  const std::unique_ptr<Buffer> Memory = Commands.allocate(8 * Data.size());
  start(Commands, Add, *Memory, Data, Amount);
  Commands.wait();
  return Data;
}

class Strategies : public testing::TestWithParam<Strategy> {};

TEST_P(Strategies, RunEachItemOnce) {
  const Routes &Add = addBy(GetParam());
  const auto Commands = newRouter(device());
  for (const size_t Count : {0, 1, 255, 256, 257, 1000, 4097, 8192, 8193, 140001})
    EXPECT_EQ(added(*Commands, Add, countFrom(5, Count), 3), countFrom(8, Count));
}

TEST_P(Strategies, KeepAThreadsCommandsInOrder) {
  const Routes &Add = addBy(GetParam());
  const auto Commands = newRouter(device());
  for (const size_t Count : {700, 9000}) {
    const auto Memory = Commands->allocate(8 * Count);
    Numbers Data = countFrom(0, Count);
    for (const uint64_t Amount : {1, 10, 100})
      start(*Commands, Add, *Memory, Data, Amount);
    Commands->wait();
    EXPECT_EQ(Data, countFrom(111, Count));
  }
}

TEST_P(Strategies, ServeThreadsOfTwoModules) {
  const Routes *Adds[] = {&addBy(GetParam()), &addBy(GetParam())};
  std::vector<std::jthread> Threads;
  for (uint64_t Own = 1; Own <= 6; ++Own)
    Threads.emplace_back([&, Own] {
      const auto Commands = newRouter(device());
      for (uint64_t Round = 0; Round < 30; ++Round)
        EXPECT_EQ(added(*Commands, *Adds[(Own + Round / 10) % 2], countFrom(Round, 100 * Own), Own),
                  countFrom(Round + Own, 100 * Own));
    });
}

INSTANTIATE_TEST_SUITE_P(Each, Strategies,
                         testing::Values(Strategy::Queue, Strategy::Proxy, Strategy::Resident));

TEST(Merging, GivesEachLaunchItsOwnItemsAndArguments) {
  const auto Merged = device().compile(merge(AddKernel, 4, device().info()).kernel());
  const auto Commands = device().newQueue();
  const size_t Counts[] = {130, 0, 1, 77};
  std::vector<std::unique_ptr<Buffer>> Memory;
  std::vector<Argument> Arguments;
  std::vector<Numbers> Data(4, countFrom(0, 200));
  for (uint64_t Launch = 0; Launch < 4; ++Launch) {
    Buffer &Own = *Memory.emplace_back(Commands->allocate(1600));
    Commands->upload(Own, 0, Data[Launch].data(), 1600);
    // The kernel's own bound is wider, so only the merged one can keep it within its items.
    Arguments.insert(
        Arguments.end(),
        {{nullptr, Counts[Launch]}, {nullptr, 200}, {&Own}, {&Own}, {}, {nullptr, Launch + 1}});
  }
  Commands->run(*Merged, 208, Arguments);
  for (uint64_t Launch = 0; Launch < 4; ++Launch) {
    Commands->download(Data[Launch].data(), *Memory[Launch], 0, 1600);
    Commands->wait();
    for (uint64_t Item = 0; Item < 200; ++Item)
      ASSERT_EQ(Data[Launch][Item], Item + (Item < Counts[Launch] ? Launch + 1 : 0));
  }
}

/// Plays rounds in which a launch takes the given nanoseconds, and returns the time of each.
std::array<int64_t, 4> play(Tournament &Contest, int Rounds, std::array<int64_t, 3> Times,
                            const Tournament::Price &Price) {
  std::array<int64_t, 4> Spent{};
  for (int Round = 0; Round < Rounds; ++Round) {
    const auto Which = static_cast<size_t>(Contest.current());
    const int64_t Launches =
        std::min<int64_t>(Tournament::RoundLaunches, Contest.timeLimit() / Times[Which - 1] + 1);
    Spent[Which] += Launches * Times[Which - 1];
    Contest.finishRound(Launches, Launches * Times[Which - 1], Price);
  }
  return Spent;
}

std::optional<int64_t> forFree(Strategy) { return 0; }

TEST(Tournaments, FindTheQuickestAndFollowAChange) {
  Tournament Contest;
  play(Contest, 100, {30'000, 20'000, 2'000}, forFree);
  EXPECT_EQ(Contest.best(), Strategy::Resident);
  play(Contest, 2000, {30'000, 10'000, 90'000}, forFree);
  EXPECT_EQ(Contest.best(), Strategy::Proxy);
}

TEST(Tournaments, SpendLittleOnLosers) {
  Tournament Contest;
  const auto Spent = play(Contest, 2000, {10'000, 9'000, 500'000}, forFree);
  EXPECT_EQ(Contest.best(), Strategy::Queue);
  EXPECT_GT(Spent[3], 0);
  EXPECT_LT(Spent[2] + Spent[3], Spent[1] / 50);
}

TEST(Tournaments, BuildOnlyWhatLaunchesHavePaidFor) {
  Tournament Contest;
  const auto Price = [](Strategy Which) {
    return Which == Strategy::Proxy
               ? std::nullopt
               : std::optional<int64_t>(Which == Strategy::Resident ? 1'000'000'000 : 0);
  };
  EXPECT_EQ(play(Contest, 390, {10'000, 1, 1'000}, Price)[3], 0);
  EXPECT_EQ(play(Contest, 10, {10'000, 1, 1'000}, Price)[2], 0);
  EXPECT_EQ(Contest.best(), Strategy::Resident);
}

} // namespace
} // namespace weft::runtime
