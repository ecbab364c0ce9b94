#include "models/household/day_record.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "models/household/clear_sky.h"
#include "support/statistics.h"

namespace wattsplit::household {
namespace {

constexpr int kSteps = kQuartersPerDay / DayChannels::kQuartersPerStep;  // In a day.
constexpr Day kNearDays = 8;                                             // On either side.
constexpr std::size_t kDaysPerBlock = 3;                                 // That share their neighbours.

/// For each half hour, the lowest, lower quartile, median and mean over some days.
struct UsualDay {
  std::array<std::array<float, 4>, kSteps> at{};
  float mean = 0;

  /// `lowest` is the quantile that stands for the lowest.
  UsualDay(const Column& halves, std::span<const std::size_t> days, double lowest) {
    std::vector<float> values(days.size());
    for (int step = 0; step < kSteps; ++step) {
      std::ranges::transform(days, values.begin(), [&](std::size_t day) { return halves[day * kSteps + step]; });
      std::ranges::sort(values);
      const auto at_share = [&](double share) {
        return values[static_cast<std::size_t>(share * static_cast<double>(values.size()))];
      };
      at[step] = {at_share(lowest), at_share(0.25), at_share(0.5), static_cast<float>(mean_of(values))};
      mean += at[step][3] / kSteps;
    }
  }
};

/// How much more often the record is at a power than at those a little above and below.
class Levels {
 public:
  explicit Levels(const Column& excess_watts) {
    std::array<float, kBins> counts{};
    for (const float watts : excess_watts) counts[bin_of(watts)] += 1000 / static_cast<float>(excess_watts.size());
    const auto mean_near = [&](int bin, int radius) {
      return static_cast<float>(mean_of(std::span(counts).subspan(bin - radius, 2 * radius + 1)));
    };
    float best = 0;
    for (int bin = 2 * kMargin; bin < kBins - kMargin; ++bin) {
      prominence_[bin] = std::log((mean_near(bin, 1) + 0.5F) / (mean_near(bin, kMargin) + 0.5F));
      const float watts = 400 * std::exp((static_cast<float>(bin) + 0.5F) / 25);
      const float peak = counts[bin] + (counts[bin - 1] + counts[bin + 1]) / 2 - 2 * mean_near(bin, kMargin);
      if (watts > 1000 && peak * watts > best) best = peak * watts, plateau = watts;
    }
  }

  float plateau = 0;  ///< Of the powers over 1 kW, the one that stands out with the most energy.

  float prominence(float watts) const { return prominence_[bin_of(watts)]; }

 private:
  static constexpr int kBins = 120;  // Each 4% wide, from 400 W on.
  static constexpr int kMargin = 7;

  static int bin_of(float watts) {
    return watts <= 400 ? 0 : std::min(kBins - 1, static_cast<int>(25 * std::log(watts / 400)));
  }

  std::array<float, kBins> prominence_{};
};

float correlation(const Column& a, const Column& b) {
  const double mean_a = mean_of(a), mean_b = mean_of(b);
  double ab = 0, aa = 0, bb = 0;
  for (std::size_t n = 0; n < a.size(); ++n) {
    ab += (a[n] - mean_a) * (b[n] - mean_b);
    aa += (a[n] - mean_a) * (a[n] - mean_a);
    bb += (b[n] - mean_b) * (b[n] - mean_b);
  }
  return static_cast<float>(ab / std::sqrt(aa * bb + 1e-3));
}

float unit_of(const Column& watts) {
  RunningMean size, square;
  for (const float value : watts) size.add(std::abs(value)), square.add(value * value);
  return static_cast<float>(std::max(150.0, (size.mean() + std::sqrt(square.mean())) / 2));
}

std::vector<std::size_t> days_near(const DayRecord& record, std::size_t day) {
  // A short record is repeated, and its repeats would add nothing.
  std::vector<std::size_t> near;
  for (std::size_t other = 0; other < record.metered_days; ++other) {
    if (std::abs(record.days[other] - record.days[day]) <= kNearDays) near.push_back(other);
  }
  return near;
}

}  // namespace

float night_floor(const Column& watts, std::size_t steps_per_day) {
  Column nights;
  for (std::size_t n = 0; n < watts.size(); ++n) {
    const std::size_t hour = n % steps_per_day * 24 / steps_per_day;
    if (hour < 4 || hour >= 22) nights.push_back(watts[n]);
  }
  return quantile(nights, 0.1);
}

DayChannels::DayChannels(const DayRecord& record)
    : unit(unit_of(record.watts)), values(std::ssize(record.days) * kSteps, kCount) {
  const std::size_t days = record.days.size();
  Column halves(values.steps);
  for (std::size_t n = 0; n < halves.size(); ++n) halves[n] = (record.watts[2 * n] + record.watts[2 * n + 1]) / 2;
  const bool exports = quantile(halves, 0.002) < -20;
  const float floor = night_floor(halves, kSteps);
  for (float& watts : halves) watts -= floor;
  const Levels levels(halves);
  for (float& watts : halves) watts /= unit;

  // Without a place, the clock is taken for the sun's, and the home for a northern one.
  const Place place = record.place.value_or(Place{45, 15 * static_cast<double>(record.utc_offset) / kHour});
  Column day_means(days), day_celsius(days), coldness(days);
  for (std::size_t day = 0; day < days; ++day) {
    day_means[day] = static_cast<float>(mean_of(std::span(halves).subspan(day * kSteps, kSteps)));
    day_celsius[day] =
        static_cast<float>(mean_of(std::span(record.celsius).subspan(day * kQuartersPerDay, kQuartersPerDay)));
    coldness[day] = std::isnan(day_celsius[day]) ? static_cast<float>(winter_of(record.days[day], place))
                                                 : (12 - day_celsius[day]) / 8;
  }
  const float quiet_day = quantile(day_means, 0.15), follows_cold = correlation(day_means, coldness);
  std::vector<std::size_t> all_days(record.metered_days);
  std::iota(all_days.begin(), all_days.end(), 0);
  const UsualDay overall(halves, all_days, 0.03);
  const float evidence = std::log(std::min<float>(record.metered_days, 48) / 48) / 2;

  std::vector<SunDirection> sun;
  sun.reserve(halves.size());
  for (const Day day : record.days) {
    const SunPath path(place, day, record.utc_offset);
    for (int step = 0; step < kSteps; ++step) sun.push_back(path.at((step + 0.5) / 2));
  }
  Column dip(halves.size());
  std::ranges::transform(halves, dip.begin(), std::negate());
  const Column clear_sky = fit_clear_sky(dip, sun);
  const float plateau = levels.plateau / unit;

  std::optional<UsualDay> near;
  for (std::size_t day = 0, block_age = 0; day < days; ++day) {
    if (day == 0 || ++block_age == kDaysPerBlock || record.days[day] != record.days[day - 1] + 1) {
      const bool has_next = day + 1 < days && record.days[day + 1] == record.days[day] + 1;
      near.emplace(halves, days_near(record, has_next ? day + 1 : day), 0);
      block_age = 0;
    }
    const auto winter = static_cast<float>(winter_of(record.days[day], place));
    const bool has_weather = !std::isnan(day_celsius[day]);
    const float day_low = std::ranges::min(std::span(halves).subspan(day * kSteps, kSteps));
    for (int step = 0; step < kSteps; ++step) {
      const std::size_t n = day * kSteps + step;
      const float hour = (static_cast<float>(step) + 0.5F) / 2, angle = hour * std::numbers::pi_v<float> / 12;
      const float watts = halves[n] * unit + floor, sun_height = static_cast<float>(sun[n].up);
      const float warmer_than_day = record.celsius[2 * n] - day_celsius[day];
      const std::array<float, kCount> channels = {
          // The readings
          (record.watts[2 * n] - floor) / unit, (record.watts[2 * n + 1] - floor) / unit, quick_asinh(watts / 300) / 2,
          quick_asinh(8 * halves[n]) / 2, std::abs(watts) < 2 ? 1.0F : 0.0F, levels.prominence(watts - floor),
          std::max(0.0F, 1 - 5 * std::abs(halves[n] - plateau) / (plateau + 1e-3F)),
          // The clock, the sun and the weather
          std::sin(angle), std::cos(angle), weekday_of(record.days[day]) >= 5 ? 1.0F : 0.0F, sun_height,
          2 * std::max(sun_height, 0.0F), winter, has_weather ? coldness[day] : 0,
          std::isnan(warmer_than_day) ? 0 : warmer_than_day / 4, has_weather ? 1.0F : 0.0F,
          // This day, and the days around
          day_means[day], day_low, near->at[step][0], near->at[step][1], near->at[step][2], near->at[step][3],
          near->mean,
          // The whole record
          clear_sky[n], plateau / 2, levels.prominence(levels.plateau), overall.at[step][0], quiet_day, follows_cold,
          std::log(unit / 1000), floor / unit, exports ? 1.0F : 0.0F, evidence, record.place ? 0.0F : 1.0F,
          record.step <= kQuarter ? 1.0F : 0.0F, record.step > 2 * kQuarter ? 1.0F : 0.0F};
      std::ranges::copy(channels, &values.at(static_cast<int64_t>(n), 0));
    }
  }
}

}  // namespace wattsplit::household
