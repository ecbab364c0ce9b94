#include <set>
#include <thread>

#include "support/jobs/folder.h"
#include "support/jobs/log.h"
#include "support/jobs/scheduler.h"
#include "tests/helpers.h"

namespace wattsplit::jobs {
namespace {

TEST(Scheduler, DoesEachJobOnceWithAWorkerForEachSlot) {
  const std::atomic<bool> interrupted = false;
  std::atomic<int> workers = 0;
  Scheduler scheduler({3, 3, interrupted}, {}, [&](const Slot& /*slot*/) -> Worker {
    ++workers;
    return [](const Json& job) -> Json { return job.get<int>() * job.get<int>(); };
  });
  std::multiset<int> squares, expected;
  for (int n = 0; n < 50; ++n) {
    scheduler.submit(n);
    expected.insert(n * n);
  }
  while (scheduler.pending() > 0) {
    if (const std::optional<Json> result = scheduler.collect()) squares.insert(result->get<int>());
  }
  EXPECT_EQ(squares, expected);
  EXPECT_LE(workers, 3);
}

TEST(Scheduler, PassesOnAFailureAndStopsTheOtherJobs) {
  const std::atomic<bool> interrupted = false;
  const auto run = [&] {
    Scheduler scheduler({2, 2, interrupted}, {}, [](const Slot& slot) -> Worker {
      return [&slot](const Json& job) -> Json {
        if (job == "fail") throw InputError("no good");
        while (!slot.stopping()) std::this_thread::yield();
        return job;
      };
    });
    scheduler.submit("wait");
    scheduler.submit("fail");
    while (!scheduler.collect()) continue;
  };
  EXPECT_THAT(run, is_refused_with("no good"));
}

TEST(ResumableFolder, GoesOnWithTheSameWorkAndTouchesNoOther) {
  const ScratchFolder scratch;
  const auto open = [&](const Json& work) {
    return ResumableFolder(scratch.path(), scratch.path() / "work.json", work).resumed();
  };
  const auto mine = scratch.write("thesis.partial", "text");
  EXPECT_THAT([&] { open({{"a", 1}}); }, is_refused_with("not empty"));
  ASSERT_TRUE(std::filesystem::remove(mine));
  EXPECT_FALSE(open({{"a", {{"b", "caf\xE9"}}}}));
  const auto left_by_a_kill = scratch.write("summary.csv.1234.partial", "");
  EXPECT_TRUE(open({{"a", {{"b", "caf\xE9"}}}}));
  EXPECT_FALSE(std::filesystem::exists(left_by_a_kill));
  EXPECT_THAT([&] { open({{"a", {{"b", "tea"}}}}); }, is_refused_with("differs at a.b"));
}

TEST(Log, NoFlippedBitChangesAnEntry) {
  const Json entry{{"trial", 7}, {"score", 0.25}};
  const std::string line = checked_line(entry);
  EXPECT_EQ(parse_checked(line), entry);
  for (std::size_t bit = 0; bit < 8 * line.size(); ++bit) {
    std::string damaged = line;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    try {
      const Json read = parse_checked(damaged);  // Only the checksum's own name may be hit unnoticed.
      EXPECT_EQ(Json({{"trial", read.at("trial")}, {"score", read.at("score")}}), entry) << damaged;
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
    }
  }
}

}  // namespace
}  // namespace wattsplit::jobs
