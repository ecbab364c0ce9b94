#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/files.h"
#include "support/names.h"
#include "tests/helpers.h"

namespace wattsplit {
namespace {

TEST(AtomicFile, LeavesTheOldFileAloneUntilItCommits) {
  const ScratchFolder folder;
  const auto path = folder.write("a.txt", "old");
  AtomicFile(path).write("half of the new");
  EXPECT_EQ(read_file(path, 100), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  write_file(path, "new");
  EXPECT_EQ(read_file(path, 100), "new");
}

TEST(AtomicFile, KeepsAPrivateFilePrivateAndADeviceADevice) {
  namespace fs = std::filesystem;
  const ScratchFolder folder;
  const auto path = folder.write("a.txt", "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  write_file(path, "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);

  const auto pipe = folder.path() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const int reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
  write_file(pipe, "x");
  char received = 0;
  EXPECT_EQ(read(reader, &received, 1), 1);
  EXPECT_TRUE(fs::is_fifo(pipe));
  close(reader);
}

TEST(ReadFile, NamesTheFileAndTheCause) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { read_file(folder.path() / "absent", 10); }, is_refused_with("absent", "No such file"));
  EXPECT_THAT([&] { read_file(folder.write("long", "12345"), 4); }, is_refused_with("long", "limit"));
  EXPECT_THAT([&] { read_file(folder.path(), 4); }, is_refused_with("directory"));
}

TEST(NearestName, FindsTyposAndAbbreviations) {
  const std::vector<std::string> names{"mains", "temperature", "learning_rate", "batch"};
  EXPECT_EQ(nearest_name("Temp", names), "temperature");
  EXPECT_EQ(nearest_name("lerning_rate", names), "learning_rate");
  EXPECT_EQ(nearest_name("batch_size", names), "batch");
  EXPECT_EQ(nearest_name("x", {}), "");
}

}  // namespace
}  // namespace wattsplit
