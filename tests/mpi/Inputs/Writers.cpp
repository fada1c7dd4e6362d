// Many writers of one file, with no lock between them, as on hosts that share a folder. They are
// threads, so they have the same process number, as ranks on different hosts may.

#include <filesystem>
#include <thread>

#include <gtest/gtest.h>

#include "CacheFiles.h"
#include "placement/History.h"

namespace weft::runtime::test {
namespace {

/// Each writer writes a file whose size and contents follow from its number, and reads it back.
void race(const std::function<void(const std::string &Path, unsigned Writer)> &WriteAndRead) {
  std::string Top = testing::TempDir() + "weft-writers-XXXXXX";
  const std::string Folder = std::string(mkdtemp(Top.data())) + "/not/made/yet";
  std::vector<std::jthread> Writers;
  for (unsigned Writer = 1; Writer <= 6; ++Writer)
    Writers.emplace_back([&, Writer] {
      for (int Round = 0; Round < 50; ++Round)
        WriteAndRead(Folder + "/file", Writer);
    });
  Writers.clear();
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(Folder), {}), 1);
  std::filesystem::remove_all(Top);
}

TEST(Writers, KernelIsAlwaysOneWritersWhole) {
  race([](const std::string &Path, unsigned Writer) {
    ASSERT_TRUE(writeCheckedFile(Path, 1, std::string(Writer * 10'000, Writer)));
    const std::optional<std::string> Read = readCheckedFile(Path, 1);
    ASSERT_TRUE(Read);
    EXPECT_TRUE(*Read == std::string(Read->at(0) * 10'000, Read->at(0)));
  });
}

TEST(Writers, HistoryIsAlwaysOneWritersWhole) {
  race([](const std::string &Path, unsigned Writer) {
    ASSERT_TRUE(writeHistory(Path, {{}, std::vector(Writer * 50, SiteMemo{Writer, 0, {}, {}})}));
    const History Read = readHistory(Path);
    ASSERT_FALSE(Read.Sites.empty());
    EXPECT_EQ(Read.Sites.size(), Read.Sites.back().Identity * 50);
  });
}

} // namespace
} // namespace weft::runtime::test
