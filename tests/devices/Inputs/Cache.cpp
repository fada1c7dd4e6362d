#include <filesystem>
#include <fstream>
#include <sys/resource.h>
#include <sys/stat.h>
#include <thread>

#include "CacheFiles.h"
#include "Fixture.h"
#include "Settings.h"
#include "device/Cache.h"

namespace weft::runtime {
namespace {

namespace fs = std::filesystem;

std::string pathOf(const char *Name) { return settings().CacheFolder + "/" + Name; }

std::string bytesOf(const std::string &Path) {
  std::ifstream File(Path, std::ios::binary);
  return {std::istreambuf_iterator<char>(File), {}};
}

void overwrite(const std::string &Path, const std::string &Bytes) {
  std::ofstream(Path, std::ios::binary) << Bytes;
}

TEST(Files, ComeBackInTheirVersion) {
  const std::string Path = pathOf("new/folders/file"), Contents("a\0b", 3);
  EXPECT_FALSE(readCheckedFile(Path, 1));
  ASSERT_TRUE(writeCheckedFile(Path, 1, Contents));
  EXPECT_EQ(readCheckedFile(Path, 1), Contents);
  EXPECT_FALSE(readCheckedFile(Path, 2));
  ASSERT_TRUE(writeCheckedFile(Path, 2, ""));
  EXPECT_EQ(readCheckedFile(Path, 2), "");
}

TEST(Files, AreIgnoredAfterAnyDamage) {
  const std::string Path = pathOf("damaged");
  ASSERT_TRUE(writeCheckedFile(Path, 1, "some contents"));
  const std::string Whole = bytesOf(Path);
  for (size_t At = 0; At < Whole.size(); ++At) {
    std::string Flipped = Whole;
    Flipped[At] ^= 0x40;
    for (const std::string &Damaged : {Flipped, Whole.substr(0, At), Whole + Whole[At]}) {
      overwrite(Path, Damaged);
      EXPECT_FALSE(readCheckedFile(Path, 1)) << At;
    }
  }
}

TEST(Files, MayHaveSomethingElseInTheirPlace) {
  fs::create_directories(pathOf("odd/folder"));
  ASSERT_EQ(mkfifo(pathOf("odd/pipe").c_str(), S_IRWXU), 0);
  EXPECT_FALSE(readCheckedFile(pathOf("odd/pipe"), 1));
  EXPECT_FALSE(readCheckedFile(pathOf("odd/folder"), 1));
  EXPECT_FALSE(writeCheckedFile(pathOf("odd/folder"), 1, "x"));
  EXPECT_FALSE(writeCheckedFile(pathOf("odd/pipe/file"), 1, "x"));
  EXPECT_EQ(std::distance(fs::directory_iterator(pathOf("odd")), {}), 2);
}

TEST(Files, StayWithinTheLimitOfTheProcess) {
  const std::string Path = pathOf("limited");
  rlimit Usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &Usual), 0);
  const rlimit Tight{1000, Usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &Tight), 0);
  const bool Small = writeCheckedFile(Path, 1, "small");
  const bool Large = writeCheckedFile(Path, 1, std::string(1000, 'x'));
  setrlimit(RLIMIT_FSIZE, &Usual);
  EXPECT_TRUE(Small);
  EXPECT_FALSE(Large);
  EXPECT_EQ(readCheckedFile(Path, 1), "small");
}

TEST(Files, AreNeverSeenHalfWritten) {
  const std::string Path = pathOf("contended");
  std::vector<std::jthread> Threads;
  for (const char Mark : {'a', 'b', 'c'})
    Threads.emplace_back([&Path, Mark] {
      for (int Round = 0; Round < 50; ++Round) {
        EXPECT_TRUE(writeCheckedFile(Path, 1, std::string(20000, Mark)));
        EXPECT_TRUE(readCheckedFile(Path, 1));
      }
    });
}

TEST(Files, OfKernelsAnswerOnlyToTheirWholeKey) {
  CachedKernel("device", "options", "text").store("binary");
  const fs::path First = *fs::directory_iterator(pathOf("kernels"));
  EXPECT_EQ(CachedKernel("device", "options", "text").load(), "binary");
  EXPECT_FALSE(CachedKernel("other", "options", "text").load());
  EXPECT_FALSE(CachedKernel("device", "", "text").load());
  EXPECT_FALSE(CachedKernel("device", "options", "tex").load());

  // As if two keys had one digest.
  fs::rename(First, pathOf("first"));
  const CachedKernel Second("device", "options", "next");
  Second.store("other binary");
  fs::rename(pathOf("first"), *fs::directory_iterator(pathOf("kernels")));
  EXPECT_FALSE(Second.load());
}

/// Prints whether the kernel was in the cache before and after.
TEST(Kernels, RunWhateverTheCacheHolds) {
  const bool Before = device().hasCached(AddKernel);
  expectToWork(*device().newQueue());
  std::printf("cached: %d then %d\n", Before, device().hasCached(AddKernel));
}

} // namespace
} // namespace weft::runtime
