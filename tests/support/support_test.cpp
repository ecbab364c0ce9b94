#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/files.h"
#include "support/jobs/log.h"
#include "support/json.h"
#include "support/json_files.h"
#include "support/names.h"
#include "support/statistics.h"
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

TEST(FolderLock, KeepsOthersOutUntilItEnds) {
  const ScratchFolder folder;
  const auto path = folder.path() / "new" / "run";
  {
    const FolderLock first(path);
    EXPECT_THROW(FolderLock{path}, FolderInUse);
  }
  EXPECT_NO_THROW(FolderLock{path});
  EXPECT_THAT([&] { const FolderLock lock(folder.write("file", "")); }, is_refused_with("file", "cannot make"));
}

TEST(JsonLog, DropsALineThatWasCutShortAndLeavesADamagedLogAlone) {
  const ScratchFolder folder;
  std::vector<int> seen;
  const auto visit = [&](const Json& line) { seen.push_back(line); };
  const auto cut = folder.write("cut", "1\n2\n3");
  jobs::resume_log(cut, visit);
  jobs::resume_log(folder.path() / "absent", visit);
  EXPECT_THAT(seen, testing::ElementsAre(1, 2));
  EXPECT_EQ(read_file(cut, 100), "1\n2\n");

  const auto damaged = folder.write("damaged", "1\n{\n3");
  EXPECT_THAT([&] { jobs::resume_log(damaged, visit); }, is_refused_with("damaged, line 2"));
  EXPECT_EQ(read_file(damaged, 100), "1\n{\n3");
}

TEST(Statistics, LeaveGapsOutAndKeepTheirDigitsFarFromZero) {
  const std::vector<double> values{2, 4, 4, NAN, 4, 5, 5, 7, 9};
  EXPECT_EQ(mean_of(values), 5);
  Moments moments;
  EXPECT_TRUE(std::isnan(moments.mean()) && std::isnan(moments.deviation()) && std::isnan(RunningMean().mean()));
  for (const double value : values) moments.add(1e9 + value);
  EXPECT_NEAR(moments.mean(), 1e9 + 5, 1e-6);
  EXPECT_NEAR(moments.deviation(), 2, 1e-6);
  EXPECT_NEAR(moments.sample_deviation(), std::sqrt(32.0 / 7), 1e-6);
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
