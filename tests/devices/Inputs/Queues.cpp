#include <sys/wait.h>
#include <thread>

#include "Fixture.h"

namespace weft::runtime {
namespace {

constexpr size_t PageNumbers = 512, PageBytes = PageNumbers * sizeof(uint64_t);

struct alignas(PageBytes) Pages {
  Pages() { std::iota(std::begin(Data), std::end(Data), 0); }
  [[nodiscard]] Numbers part(size_t Start, size_t Count) const {
    return {Data + Start, Data + Start + Count};
  }
  uint64_t Data[3 * PageNumbers];
};

TEST(Queues, RunAnyNumberOfItems) {
  const auto Commands = device().newQueue();
  for (const size_t Count : {0, 1, 63, 64, 65, 129, 1000})
    EXPECT_EQ(addByCopies(*Commands, countFrom(5, Count), 1ULL << 40),
              countFrom(5 + (1ULL << 40), Count));
}

TEST(Queues, CopyInOrderAndAtOffsets) {
  const auto Commands = device().newQueue();
  const auto First = Commands->allocate(80), Second = Commands->allocate(80);
  const Numbers Low = countFrom(0, 10), High = countFrom(100, 10);
  Numbers Result(6, 9);
  Commands->upload(*First, 0, Low.data(), 80);
  Commands->upload(*Second, 0, High.data(), 80);
  Commands->upload(*First, 16, High.data(), 8);
  Commands->copy(*Second, 40, *First, 8, 16);
  Commands->download(&Result[1], *Second, 32, 32);
  Commands->wait();
  EXPECT_EQ(Result, (Numbers{9, 104, 1, 100, 107, 9}));
}

TEST(Queues, CopyMegabytes) {
  const auto Commands = device().newQueue();
  const Numbers Data = countFrom(0, 300001);
  Numbers Result(Data.size());
  const auto Memory = Commands->allocate(Data.size() * 8);
  Commands->upload(*Memory, 0, Data.data(), Data.size() * 8);
  Commands->download(Result.data(), *Memory, 0, Data.size() * 8);
  Commands->wait();
  EXPECT_EQ(Result, Data);
}

TEST(Queues, UploadWhatAnEarlierCommandDownloads) {
  const auto Commands = device().newQueue();
  const auto First = Commands->allocate(80), Second = Commands->allocate(80);
  const Numbers Data = countFrom(7, 10);
  Numbers Between(10), Result(4);
  Commands->upload(*First, 0, Data.data(), 80);
  Commands->download(Between.data(), *First, 0, 80);
  Commands->upload(*Second, 0, &Between[6], 32);
  Commands->download(Result.data(), *Second, 0, 32);
  Commands->wait();
  EXPECT_EQ(Result, countFrom(13, 4));
}

TEST(Queues, ShareARangeThatStartsInTheirOwnMemory) {
  const auto Commands = device().newQueue();
  const auto Near = Commands->allocate(64), Result = Commands->allocate(64);
  if (!Near->View || device().info().Memory != Sharing::Mapped)
    return;
  const Numbers Data = countFrom(0, 8);
  Numbers Sums(8);
  std::ranges::copy(Data, reinterpret_cast<uint64_t *>(Near->View));
  const auto Shared = Commands->share(Near->View, PageBytes, false);
  ASSERT_TRUE(Shared);
  add(*Commands, 8, *Result, *Shared, 5);
  Commands->download(Sums.data(), *Result, 0, 64);
  Commands->wait();
  EXPECT_EQ(Sums, countFrom(5, 8));
}

TEST(Queues, WidenLaunchesWhileOthersRun) {
  std::vector<std::jthread> Threads;
  for (uint64_t First = 1; First <= 3; ++First)
    Threads.emplace_back([First] {
      const auto Commands = device().newQueue();
      for (uint64_t Count = 64 * First; Count < 2000; Count += 192)
        EXPECT_EQ(addByCopies(*Commands, countFrom(0, Count), First), countFrom(First, Count));
    });
}

TEST(Queues, RunInManyThreadsAtOnce) {
  std::vector<std::jthread> Threads;
  for (uint64_t Amount = 1; Amount <= 4; ++Amount)
    Threads.emplace_back([Amount] {
      const auto Commands = device().newQueue();
      for (uint64_t Round = 0; Round < 50; ++Round)
        EXPECT_EQ(addByCopies(*Commands, countFrom(Round, 100), Amount),
                  countFrom(Round + Amount, 100));
    });
}

TEST(Queues, OutliveTheirThread) {
  std::unique_ptr<Queue> Commands;
  std::jthread([&] { expectToWork(*(Commands = device().newQueue())); }).join();
  std::jthread([&] { expectToWork(*Commands); }).join();
  std::jthread([&] { Commands.reset(); }).join();
}

TEST(Queues, HandBuffersToOneAnother) {
  const auto Writer = device().newQueue(), Reader = device().newQueue();
  Numbers Data = countFrom(0, 10);
  const auto Memory = Writer->allocate(80);
  Writer->upload(*Memory, 0, Data.data(), 80);
  Writer->wait();
  add(*Reader, 10, *Memory, *Memory, 3);
  Reader->download(Data.data(), *Memory, 0, 80);
  Reader->wait();
  EXPECT_EQ(Data, countFrom(3, 10));
}

TEST(Queues, LeaveAForkedChildAlone) {
  auto Commands = device().newQueue();
  auto Memory = Commands->allocate(8);
  expectToWork(*Commands);
  const pid_t Child = fork();
  if (Child == 0) {
    Memory.reset();
    Commands.reset();
    const bool HasNone = chosenDevices().empty() && allDevices().empty();
    _exit(HasNone && isForkedChild() && areDevicesOpen() ? 0 : 1);
  }
  int Status = -1;
  waitpid(Child, &Status, 0);
  EXPECT_EQ(Status, 0);
  EXPECT_FALSE(isForkedChild());
  expectToWork(*Commands);
}

TEST(Queues, AreNotNeededToRefuseAKernel) {
  abi::Kernel Formless = AddKernel;
  Formless.OpenCL = Formless.Ptx = nullptr;
  EXPECT_FALSE(device().accepts(Formless));
  EXPECT_FALSE(device().hasCached(Formless));
  EXPECT_THROW(device().compile(Formless), DeviceError);
}

TEST(Shares, WholePagesInPlace) {
  const auto Commands = device().newQueue();
  const auto Host = std::make_unique<Pages>();
  const auto From = Commands->share(Host->Data, PageBytes, false);
  const auto To = Commands->share(Host->Data + PageNumbers, PageBytes, true);
  ASSERT_TRUE(From && To);
  add(*Commands, 100, *To, *From, 5000);
  // Another thread's write to a part that the kernel leaves alone.
  Host->Data[PageNumbers + 100] = 5100;
  Commands->publish(*To);
  Commands->wait();
  EXPECT_EQ(Host->part(PageNumbers, 101), countFrom(5000, 101));
}

TEST(Shares, WithCopiesToAndFromIt) {
  const auto Commands = device().newQueue();
  const auto Host = std::make_unique<Pages>();
  const auto Shared = Commands->share(Host->Data, PageBytes, true);
  const auto Own = Commands->allocate(32);
  ASSERT_TRUE(Shared);
  const uint64_t Mark = 77;
  Numbers Result(4);
  Commands->upload(*Shared, 8, &Mark, 8);
  Commands->copy(*Own, 0, *Shared, 0, 32);
  Commands->copy(*Shared, 80, *Own, 8, 16);
  Commands->download(Result.data(), *Shared, 72, 32);
  Commands->publish(*Shared);
  Commands->wait();
  EXPECT_EQ(Result, (Numbers{9, 77, 2, 12}));
  EXPECT_EQ(Host->part(9, 4), Result);
}

TEST(Shares, AndStillCopiesARangeThatOverlaps) {
  const auto Commands = device().newQueue();
  const auto Host = std::make_unique<Pages>();
  const auto Shared = Commands->share(Host->Data, PageBytes, true);
  const auto Own = Commands->allocate(32);
  ASSERT_TRUE(Shared);
  Commands->upload(*Own, 0, Host->Data + PageNumbers - 2, 32);
  Commands->download(Host->Data + PageNumbers - 1, *Own, 0, 32);
  Commands->wait();
  EXPECT_EQ(Host->part(PageNumbers - 1, 4), countFrom(PageNumbers - 2, 4));
}

TEST(Shares, AnyStart) {
  const auto Commands = device().newQueue();
  Numbers Data = countFrom(0, 12);
  const auto Shared = Commands->share(&Data[1], 80, true);
  ASSERT_TRUE(Shared);
  add(*Commands, 10, *Shared, *Shared, 10);
  Commands->publish(*Shared);
  Commands->wait();
  EXPECT_EQ(Data, (Numbers{0, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 11}));
}

TEST(SharesAll, AtAnyOffsetFromABuffer) {
  ASSERT_EQ(device().info().Memory, Sharing::System);
  const auto Commands = device().newQueue();
  uint64_t Anchor = 0;
  Numbers Data = countFrom(0, 10);
  const auto Shared = Commands->share(&Anchor, sizeof Anchor, true);
  add(*Commands, 10, *Shared, *Shared, 4,
      reinterpret_cast<uintptr_t>(Data.data()) - reinterpret_cast<uintptr_t>(&Anchor));
  Commands->wait();
  EXPECT_EQ(Data, countFrom(4, 10));
}

TEST(Declines, AnOddStart) {
  const auto Host = std::make_unique<Pages>();
  EXPECT_FALSE(device().newQueue()->share(Host->Data + 8, PageBytes, true));
}

TEST(Declines, WholePages) {
  const auto Host = std::make_unique<Pages>();
  EXPECT_FALSE(device().newQueue()->share(Host->Data, PageBytes, true));
}

TEST(Declines, ARangeThatIsSharedAlready) {
  const auto Commands = device().newQueue();
  const auto Host = std::make_unique<Pages>();
  auto First = Commands->share(Host->Data, PageBytes, true);
  ASSERT_TRUE(First);
  EXPECT_FALSE(Commands->share(Host->Data + 8, PageBytes, true));
  First.reset();
  EXPECT_TRUE(Commands->share(Host->Data + 8, PageBytes, true));
}

/// Prints which of the needs it could compile for.
TEST(Needs, DecideWhatIsCompiled) {
  for (const uint32_t Need :
       {abi::NeedsDouble, abi::NeedsFloatSubnormals, abi::NeedsExactFloatDivision}) {
    abi::Kernel Needy = AddKernel;
    Needy.Needs = Need;
    if (device().accepts(Needy))
      EXPECT_TRUE(device().compile(Needy));
    else
      EXPECT_THROW(device().compile(Needy), DeviceError);
    std::printf("need %u: %s\n", Need, device().accepts(Needy) ? "met" : "unmet");
  }
}

TEST(Registry, OpensOnFirstUse) {
  EXPECT_FALSE(areDevicesOpen());
  std::printf("chosen:");
  for (Device *Each : chosenDevices()) {
    std::printf(" %s", Each->info().Id.c_str());
    EXPECT_TRUE(Each->newQueue());
  }
  std::printf(".\n");
  EXPECT_TRUE(areDevicesOpen());
}

} // namespace
} // namespace weft::runtime
