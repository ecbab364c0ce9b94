#include "kernels/cpu/team.h"

#include <gtest/gtest.h>

#include <latch>
#include <set>
#include <stdexcept>
#include <thread>

namespace wattsplit {
namespace {

// Jobs this short are taken now by a helper and now by the caller, and there are more threads than cores.
TEST(Team, DoesEachShareOnce) {
  cpu::Team team;
  std::vector<int> done(9), expected(9);
  for (int job = 0; job < 20'000; ++job) {
    const int shares = 1 + job % 9;
    team.share_out(shares, [&](int share) { done[share] += job; });
    for (int share = 0; share < shares; ++share) expected[share] += job;
  }
  EXPECT_EQ(done, expected);
}

// No share can end until all have begun. In between, the helpers are left long enough to fall asleep.
TEST(Team, RunsSharesSideBySide) {
  cpu::Team team;
  for (int job = 0; job < 2; ++job) {
    std::vector<std::thread::id> threads(3);
    std::latch all_begun(3);
    team.share_out(3, [&](int share) {
      all_begun.arrive_and_wait();
      threads[share] = std::this_thread::get_id();
    });
    EXPECT_EQ(threads[0], std::this_thread::get_id());
    EXPECT_EQ(std::set(threads.begin(), threads.end()).size(), 3);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

TEST(Team, PassesOnWhatAShareThrowsAndCarriesOn) {
  cpu::Team team;
  for (const int failing : {0, 1}) {
    std::latch both_begun(2);
    std::vector<int> done(2);
    const auto job = [&](int share) {
      both_begun.arrive_and_wait();
      if (share == failing) throw std::length_error("no room");
      done[share] = 1;
    };
    EXPECT_THROW(team.share_out(2, job), std::length_error);
    EXPECT_EQ(done[1 - failing], 1);
  }
  EXPECT_NO_THROW(team.share_out(2, [](int /*share*/) {}));
}

}  // namespace
}  // namespace wattsplit
