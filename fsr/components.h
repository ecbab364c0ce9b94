#pragma once

// Fourier series regression (FSR) describes each day of a series by seven sine waves. Each wave is the least-squares
// fit of c + a cos(ωt) + b sin(ωt) to its own window of whole days, kept without c and only on the day itself.

#include <array>
#include <bitset>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace wattsplit::fsr {

inline constexpr std::size_t kComponents = 7;
inline constexpr std::array<std::string_view, kComponents> kComponentNames = {
    "half_daily", "daily", "day_type", "weekly", "monthly", "seasonal", "annual"};
/// The longest window.
inline constexpr std::size_t kYearDays = 364;

/// A bit for each component, in the order of the names.
using ComponentSet = std::bitset<kComponents>;

/// Where a window lies relative to its day. A centred window of even length has one more day before it than after.
enum class Window { backward, centred, forward };

struct Settings {
  std::size_t steps_per_day = 24;
  int first_weekday = 0;  ///< Of the series' first day. Monday is 0 and Sunday 6.
  Window window = Window::backward;
  double threshold = 0;  ///< A component is selected if its correlation with the weather's is below this.
};

/// The first day of a window of `length` days around `day`. Negative if it would start before the series.
std::ptrdiff_t window_start(Window window, std::size_t day, std::size_t length);

/// amplitude · cos(2π t / period + phase), with t counted from the day's first step.
struct Component {
  double amplitude = 0;
  double phase = 0;            ///< Radians, -π to π.
  std::vector<double> values;  ///< [steps_per_day]
};

/// One day of one series.
struct Decomposition {
  std::array<Component, kComponents> components;
  ComponentSet lacks_history;  ///< These components' windows reach outside the series, so they are zero.
  double dc = 0;               ///< The mean of the day's readings less that of all seven waves. NaN without readings.

  /// The DC term plus the chosen components, [steps_per_day].
  std::vector<double> combine(ComponentSet chosen) const;
};

/// A series prepared in one pass, after which any day's waves cost the same whatever their windows' lengths.
class Decomposer {
 public:
  /// `series` is [days, steps_per_day] with NaN for gaps. It is not kept.
  Decomposer(std::span<const float> series, const Settings& settings);
  Decomposer(const Decomposer&) = delete;
  Decomposer& operator=(const Decomposer&) = delete;
  ~Decomposer();

  std::size_t days() const { return day_means_.size(); }

  Decomposition decompose(std::size_t day) const;

 private:
  class SlidingFit;
  std::vector<SlidingFit> fits_;
  std::vector<double> day_means_;
  std::size_t steps_per_day_;
};

}  // namespace wattsplit::fsr
