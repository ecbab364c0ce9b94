#include "bayesopt/space.h"

#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "bayesopt/sampling.h"
#include "tests/helpers.h"

namespace wattsplit::bayesopt {
namespace {

using testing::ElementsAre;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::vector<double> values_of(const Dimension& dimension) {
  std::vector<double> values(dimension.levels());
  for (int64_t level = 0; level < dimension.levels(); ++level) values[level] = dimension.value_at(level);
  return values;
}

TEST(Dimension, StepsAreCleanDecimals) {
  EXPECT_THAT(values_of(Dimension::stepped("x", 0.05, 0.35, 0.05)), ElementsAre(0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35));
  EXPECT_THAT(values_of(Dimension::stepped("x", -0.3, 0.1, 0.1)), ElementsAre(-0.3, -0.2, -0.1, 0, 0.1));
  EXPECT_THAT(values_of(Dimension::stepped("x", 1e-9, 7e-9, 3e-9)), ElementsAre(1e-9, 4e-9, 7e-9));
}

TEST(Dimension, StepsStopAtOrBeforeTheEnd) {
  EXPECT_THAT(values_of(Dimension::stepped("x", 3, 8, 2)), ElementsAre(3, 5, 7));
  EXPECT_THAT(values_of(Dimension::stepped("x", 3, 3, 2)), ElementsAre(3));
  EXPECT_THAT(values_of(Dimension::stepped("x", 0, 1, 1.0 / 3)), ElementsAre(0, 1.0 / 3, 2.0 / 3, 1));
}

TEST(Dimension, EveryLevelSurvivesTheTripToTheUnitInterval) {
  for (const Dimension& dimension :
       {Dimension::stepped("x", 0.05, 0.5, 0.05), Dimension::stepped("x", 1, 1000, 8, Scale::logarithmic),
        Dimension::stepped("x", 2, 2, 1, Scale::logarithmic), Dimension::choice("x", 5),
        Dimension::ordered_choice("x", {3, 1, 2})}) {
    for (const double value : values_of(dimension)) {
      EXPECT_THAT(dimension.to_unit(value), testing::AllOf(testing::Gt(0), testing::Lt(1)));
      EXPECT_EQ(dimension.from_unit(dimension.to_unit(value)), value);
    }
  }
}

TEST(Dimension, ALogarithmicRangeHasExactEndsAndAGeometricMiddle) {
  const Dimension rate = Dimension::continuous("rate", 1e-5, 1e-1, Scale::logarithmic);
  EXPECT_EQ(rate.from_unit(0), 1e-5);
  EXPECT_EQ(rate.from_unit(1), 1e-1);
  EXPECT_NEAR(rate.from_unit(0.5), 1e-3, 1e-15);
  EXPECT_NEAR(rate.to_unit(1e-4), 0.25, 1e-15);
}

TEST(Dimension, ChoicesStandInTheMiddleOfEqualCells) {
  EXPECT_DOUBLE_EQ(Dimension::choice("x", 4).to_unit(1), 1.5 / 4);
  EXPECT_THAT(values_of(Dimension::ordered_choice("x", {0.005, 0.0005, 0.001})), ElementsAre(1, 2, 0));
}

TEST(Dimension, RefusesNonsense) {
  EXPECT_THAT([] { Dimension::continuous("x", 2, 1); }, is_refused_with("x: ", "above 'to'"));
  EXPECT_THAT([] { Dimension::continuous("x", 1, 1); }, is_refused_with("too narrow"));
  EXPECT_THAT([] { Dimension::continuous("x", 0, kInfinity); }, is_refused_with("not finite"));
  EXPECT_THAT([] { Dimension::continuous("x", 0, 1, Scale::logarithmic); }, is_refused_with("above 0"));
  EXPECT_THAT([] { Dimension::stepped("x", NAN, 1, 1); }, is_refused_with("not finite"));
  EXPECT_THAT([] { Dimension::stepped("x", 0, 1, 0); }, is_refused_with("step must be above 0"));
  EXPECT_THAT([] { Dimension::stepped("x", 0, 1, 1e-300); }, is_refused_with("too fine"));
  EXPECT_THAT([] { Dimension::stepped("x", 1e308, 1e308, 1e308); }, is_refused_with("too large"));
  EXPECT_THAT([] { Dimension::choice("x", 0); }, is_refused_with("at least one"));
  EXPECT_THAT([] { Dimension::ordered_choice("x", {1, 2, 1}); }, is_refused_with("twice"));
  EXPECT_THAT([] { Dimension::ordered_choice("x", {1, NAN}); }, is_refused_with("not finite"));
}

TEST(Space, RefusesNonsense) {
  const Dimension x = Dimension::choice("x", 2);
  EXPECT_THAT([] { Space(std::vector<Dimension>{}); }, is_refused_with("not 0"));
  EXPECT_THAT([&] { Space(std::vector(65, x)); }, is_refused_with("1 to 64"));
  EXPECT_THAT([&] { Space({x, x}); }, is_refused_with("x: ", "twice"));
}

TEST(Space, ChecksAndCleansPoints) {
  const Space space({Dimension::stepped("a", 0.05, 0.5, 0.05), Dimension::continuous("b", 0, 1)});
  EXPECT_THAT(space.checked({3 * 0.05, 1}), ElementsAre(0.15, 1));
  EXPECT_THAT([&] { space.checked({0.17, 1}); }, is_refused_with("a: 0.17"));
  EXPECT_THAT([&] { space.checked({NAN, 1}); }, is_refused_with("a: nan"));
  EXPECT_THAT([&] { space.checked({0.1, 1.5}); }, is_refused_with("b: 1.5"));
  EXPECT_THAT([&] { space.checked({0.1}); }, is_refused_with("1 values", "2 settings"));
}

TEST(Space, CountsItsPointsIfItCan) {
  const auto wide = [](const char* name) { return Dimension::stepped(name, 1, 1e8, 1); };
  EXPECT_EQ(Space({Dimension::choice("a", 3), Dimension::stepped("b", 3, 7, 2)}).point_count(), 9);
  EXPECT_EQ(Space({Dimension::choice("a", 3), Dimension::continuous("b", 3, 7)}).point_count(), std::nullopt);
  EXPECT_EQ(Space({wide("a"), wide("b"), wide("c")}).point_count(), std::nullopt);
}

TEST(Sampling, IsEvenOverLevelsAndOverDecades) {
  const Space space({Dimension::stepped("a", 3, 7, 2), Dimension::stepped("b", 10, 1000, 1, Scale::logarithmic)});
  Random random(1);
  std::map<double, int> counts;
  int in_first_decade = 0;
  for (int draw = 0; draw < 3000; ++draw) {
    const Point point = random_point(space, random);
    ++counts[point[0]];
    in_first_decade += point[1] < 100;
  }
  for (const double value : {3, 5, 7}) EXPECT_NEAR(counts[value], 1000, 100);
  EXPECT_NEAR(in_first_decade, 1500, 100);
}

TEST(Sampling, ALatinHypercubeFillsEverySlice) {
  Random random(1);
  std::set<int> slices, options;
  for (const Point& point :
       latin_hypercube(Space({Dimension::continuous("a", 0, 7), Dimension::choice("b", 7)}), 7, random)) {
    slices.insert(static_cast<int>(point[0]));
    options.insert(static_cast<int>(point[1]));
  }
  EXPECT_EQ(slices.size(), 7);
  EXPECT_EQ(options.size(), 7);
}

}  // namespace
}  // namespace wattsplit::bayesopt
