#include "data/weather/interpolate.h"

#include <algorithm>
#include <span>
#include <vector>

#include "data/power/resample.h"

namespace wattsplit::inline data {
namespace {

/// The second derivatives m of the not-a-knot cubic spline through the points. With widths h and slopes d between the
/// points, a continuous first derivative at each inner point i requires
///     h[i-1] m[i-1] + 2 (h[i-1] + h[i]) m[i] + h[i] m[i+1] = 6 (d[i] - d[i-1]).
/// Not-a-knot makes one cubic of the first two pieces, so m runs straight across them; likewise the last two.
std::vector<double> spline_curvatures(std::span<const Seconds> times, std::span<const float> values) {
  const std::size_t n = times.size();
  std::vector<double> m(n);
  if (n < 3) return m;
  const auto h = [&](std::size_t i) { return static_cast<double>(times[i + 1] - times[i]); };
  const auto d = [&](std::size_t i) { return (static_cast<double>(values[i + 1]) - values[i]) / h(i); };
  if (n == 3) {  // One parabola.
    std::ranges::fill(m, 2 * (d(1) - d(0)) / (h(0) + h(1)));
    return m;
  }

  std::vector<double> below(n);
  std::vector<double> diagonal(n);
  std::vector<double> above(n);
  for (std::size_t i = 1; i + 1 < n; ++i) {
    below[i] = h(i - 1);
    diagonal[i] = 2 * (h(i - 1) + h(i));
    above[i] = h(i);
    m[i] = 6 * (d(i) - d(i - 1));
  }
  // Put m[0] = m[1] + (m[1] - m[2]) h[0] / h[1] into the first equation, and its mirror image into the last.
  const double first_ratio = h(0) / h(1);
  const double last_ratio = h(n - 2) / h(n - 3);
  diagonal[1] += h(0) * (1 + first_ratio);
  above[1] -= h(0) * first_ratio;
  diagonal[n - 2] += h(n - 2) * (1 + last_ratio);
  below[n - 2] -= h(n - 2) * last_ratio;

  // The system is tridiagonal: eliminate downwards, then substitute upwards.
  for (std::size_t i = 2; i + 1 < n; ++i) {
    const double factor = below[i] / diagonal[i - 1];
    diagonal[i] -= factor * above[i - 1];
    m[i] -= factor * m[i - 1];
  }
  for (std::size_t i = n - 2; i >= 1; --i) m[i] = (m[i] - above[i] * m[i + 1]) / diagonal[i];
  m[0] = m[1] + (m[1] - m[2]) * first_ratio;
  m[n - 1] = m[n - 2] + (m[n - 2] - m[n - 3]) * last_ratio;
  return m;
}

/// Sets the rows that start within one stretch of readings, or within `hold` of its last.
void interpolate_stretch(std::span<const Seconds> times, std::span<const float> values, Seconds hold, const Grid& grid,
                         Interpolation interpolation, Column& column) {
  // A straight line is a spline without curvature.
  const std::vector<double> m =
      interpolation == Interpolation::cubic ? spline_curvatures(times, values) : std::vector<double>(times.size());
  std::size_t i = 0;
  for (std::size_t row = grid.row_at(times[0] + grid.step - 1); row < column.size(); ++row) {
    const Seconds time = grid.time(row);
    if (time >= times.back() + hold) return;
    while (i + 1 < times.size() && times[i + 1] <= time) ++i;
    if (i + 1 == times.size()) {
      column[row] = values.back();
      continue;
    }
    const auto width = static_cast<double>(times[i + 1] - times[i]);
    const double b = static_cast<double>(time - times[i]) / width;
    const double a = 1 - b;
    const double bend = ((a * a - 1) * a * m[i] + (b * b - 1) * b * m[i + 1]) * width * width / 6;
    column[row] = static_cast<float>(a * values[i] + b * values[i + 1] + bend);
  }
}

/// Sets the rows that hold readings to their mean.
void average_within_steps(const WeatherSeries& readings, const Grid& grid, Column& column) {
  std::size_t row = 0, count = 0;
  double sum = 0;
  readings.for_each([&](Seconds time, float value) {
    if (time < grid.time(0) || time >= grid.time(grid.rows())) return;
    if (time >= grid.time(row + 1)) row = grid.row_at(time), sum = 0, count = 0;
    sum += value;
    column[row] = static_cast<float>(sum / static_cast<double>(++count));
  });
}

}  // namespace

Column align_weather(const WeatherSeries& readings, const Grid& grid, Interpolation interpolation,
                     std::optional<Seconds> max_gap) {
  constexpr std::size_t kMostAtOnce = 1 << 16;
  const Seconds interval = std::clamp<Seconds>(readings.interval(), 1, kDay);
  const Seconds longest = max_gap.value_or(interval + kLongestWeatherGap);
  Column column(grid.rows(), kMissing);
  std::vector<Seconds> times;
  std::vector<float> values;
  const auto end_stretch = [&] {
    if (!times.empty()) interpolate_stretch(times, values, interval, grid, interpolation, column);
    times.clear(), values.clear();
  };
  readings.for_each([&](Seconds time, float value) {
    if (!times.empty() && time - times.back() > longest) end_stretch();
    times.push_back(time), values.push_back(value);
    // Straight lines can be drawn a piece at a time, each from the last reading of the one before.
    if (interpolation != Interpolation::linear || times.size() < kMostAtOnce) return;
    end_stretch();
    times.push_back(time), values.push_back(value);
  });
  end_stretch();
  if (interval < grid.step) average_within_steps(readings, grid, column);
  return column;
}

}  // namespace wattsplit::inline data
