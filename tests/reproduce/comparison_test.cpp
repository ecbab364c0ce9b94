#include "reproduce/comparison.h"

#include <gtest/gtest.h>

#include "support/random.h"

namespace wattsplit::reproduce {
namespace {

// Five seeds with a standard error of 0.7071, and Student's t of 2.776 for four degrees of freedom.
TEST(Comparison, SeedsAloneGiveStudentsInterval) {
  const Comparison result = compare({{{1}, {2}, {3}, {4}, {5}}, {1}});
  EXPECT_DOUBLE_EQ(result.mean, 3);
  EXPECT_NEAR(result.low, 3 - 2.776 * 0.7071, 0.15);
  EXPECT_NEAR(result.high, 3 + 2.776 * 0.7071, 0.15);
}

TEST(Comparison, DaysCountByTheirSteps) { EXPECT_DOUBLE_EQ(compare({{{10, 0, 0}}, {1, 2, 2}}).mean, 2); }

TEST(Comparison, ACertainDifferenceHasNoWidth) {
  const Comparison result = compare({{2, std::vector(30, -1.5)}, std::vector(30, 1.0)});
  EXPECT_NEAR(result.low, -1.5, 1e-9);
  EXPECT_NEAR(result.high, -1.5, 1e-9);
}

/// How many of 200 simulated studies find a difference: three seeds, and 36 days of which neighbours are alike.
int findings(double effect, double seed_deviation) {
  Random random(7);
  int found = 0;
  for (int study = 0; study < 200; ++study) {
    PairedDays paired{{3, std::vector(36, effect)}, std::vector(36, 1.0)};
    double weather = 0;
    for (int day = 0; day < 36; ++day) {
      weather = 0.3 * weather + random.normal();
      for (std::vector<double>& seed : paired.differences) seed[day] += weather;
    }
    for (std::vector<double>& seed : paired.differences) {
      const double luck = seed_deviation * random.normal();
      for (double& difference : seed) difference += luck;
    }
    const Comparison result = compare(paired);
    found += result.low > 0 || result.high < 0 ? 1 : 0;
  }
  return found;
}

TEST(Comparison, ChanceIsSeldomTakenForADifferenceAndARealOneIsFound) {
  EXPECT_LE(findings(0, 0), 20);
  EXPECT_LE(findings(0, 2), 20);
  EXPECT_GE(findings(1.2, 0.1), 180);
}

}  // namespace
}  // namespace wattsplit::reproduce
