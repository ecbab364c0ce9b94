#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "experiments/household/made_up_home.h"
#include "models/household/clear_sky.h"
#include "models/household/household_models.h"
#include "models/shipped_models.h"
#include "support/statistics.h"

namespace wattsplit::household {
namespace {

double degrees_up(const SunDirection& sun) { return std::asin(sun.up) * 180 / std::numbers::pi; }

TEST(Place, IsThatOfTheZonesCity) {
  const Place sydney = place_of(Zone("Australia/Sydney")).value_or(Place());
  EXPECT_NEAR(sydney.latitude, -33.87, 0.05);
  EXPECT_NEAR(sydney.longitude, 151.21, 0.05);
  EXPECT_NEAR(place_of(Zone("US/Pacific")).value_or(Place()).longitude, -118.24, 0.05);
  EXPECT_FALSE(place_of(Zone("+01:00")));
  EXPECT_GT(winter_of(parse_date("2024-07-15"), sydney), 0.99);
}

// At a solstice the noon sun is 23.44° from where it is at an equinox, and on 3 November it is 16 minutes early.
TEST(SunPath, AgreesWithTheAlmanac) {
  const Place greenwich{51.48, 0};
  EXPECT_NEAR(degrees_up(SunPath(greenwich, parse_date("2024-06-20"), 0).at(12)), 90 - 51.48 + 23.44, 0.5);
  EXPECT_NEAR(degrees_up(SunPath(greenwich, parse_date("2031-12-22"), kHour).at(13)), 90 - 51.48 - 23.44, 0.5);
  const SunPath november(greenwich, parse_date("2024-11-03"), 0);
  EXPECT_NEAR(november.at(12 - 16.4 / 60).east, 0, 0.005);
  EXPECT_GT(november.at(9).east, 0.5);
  EXPECT_LT(november.at(12).north, -0.9);
}

TEST(ClearSky, FindsTheRoofThroughCloudsAndLoads) {
  Random random(1);
  std::vector<SunDirection> suns;
  Column clear, dip;
  for (Day day = 0; day < 365; day += 3) {
    const double sky = random.chance(0.4) ? 1 : random.uniform(0.1, 0.9);
    for (int hour = 0; hour < 24; ++hour) {
      const SunDirection& sun = suns.emplace_back(SunPath({48, 0}, day, 0).at(hour + 0.5));
      const double beam = sun.up > 0 ? std::pow(0.7, std::pow(1 / sun.up, 0.678)) : 0;  // Meinel's formula.
      clear.push_back(static_cast<float>(5 * beam * std::max(0.0, -0.3 * sun.east - 0.4 * sun.north + 0.87 * sun.up)));
      dip.push_back(static_cast<float>(sky * clear.back() - (random.chance(0.5) ? random.uniform(0, 2) : 0)));
    }
  }
  Column errors = fit_clear_sky(dip, suns);
  for (std::size_t n = 0; n < errors.size(); ++n) errors[n] = std::abs(errors[n] - clear[n]);
  EXPECT_LT(mean_of(errors) / mean_of(clear), 0.08);
}

TEST(Thermostat, KeepsItsDutyAndItsPeriod) {
  Random random(2);
  Trace trace{Column(20'000)};
  trace.add_cycles(0, 20'000, 40, random, [](double) { return Trace::Call{0.25, 1000}; });
  EXPECT_NEAR(mean_of(trace.watts), 250, 5);
  int starts = 0;
  for (std::size_t n = 1; n < trace.watts.size(); ++n) starts += trace.watts[n - 1] == 0 && trace.watts[n] > 0 ? 1 : 0;
  EXPECT_NEAR(20'000.0 / starts, 40 / (4 * 0.25 * 0.75), 2);
}

TEST(MadeUpHomes, NeverUseLessThanTheirNamedLoads) {
  const std::vector<RealRecord> no_real_records;
  Random random(3);
  for (int n = 0; n < 40; ++n) {
    const MadeUpHome home =
        n % 2 == 0 ? CoarseHomes(no_real_records).draw(48, random) : FineHomes(no_real_records).draw(2, random);
    Column rest = home.record.watts;
    for (std::size_t load = 0; load < kLoads; ++load) {
      for (std::size_t row = 0; row < home.loads[load].size(); ++row) {
        ASSERT_GE(home.loads[load][row], 0) << kLoadNames[load];
        rest[row] += load == kSolar ? home.loads[load][row] : -home.loads[load][row];
      }
    }
    for (std::size_t row = 0; row < home.unseen_export.size(); ++row) rest[row] -= home.unseen_export[row];
    // By the minute the meter is noisy.
    EXPECT_GT(quantile(rest, n % 2 == 0 ? 0 : 0.3), 0) << n;
  }
}

TEST(ShippedModels, TakeUnderFiveMegabytesTogether) {
  EXPECT_LT(shipped_file("large-loads.safetensors").size() + shipped_file("appliances.safetensors").size(), 5'000'000);
}

TEST(ShippedModels, AnAppliancesEstimateDoesNotDependOnTheRowsAskedFor) {
  Random random(4);
  const Column mains = FineHomes({}).draw(2, random).record.watts;
  Inputs inputs{{std::ssize(mains), 1}, 1'000'003};
  inputs.values = mains;
  const auto device = open_cpu(1);
  const HouseholdModels models;
  const StepMatrix whole = models.appliances().predict(inputs, {0, inputs.steps}, {device.get()});
  const StepMatrix part = models.appliances().predict(inputs, {1501, 2222}, {device.get()});
  EXPECT_GT(mean_of(part.values), 1);
  EXPECT_TRUE(
      std::ranges::equal(part.values, std::span(whole.values).subspan(1501 * whole.channels, part.values.size())));
}

}  // namespace
}  // namespace wattsplit::household
