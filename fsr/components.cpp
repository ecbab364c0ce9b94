#include "fsr/components.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <stdexcept>

#include "fsr/least_squares.h"
#include "support/statistics.h"

namespace wattsplit::fsr {

using Complex = std::complex<double>;

/// The days from which a window is drawn. They are laid end to end, so a Monday follows a Friday.
enum class Pool { all_days, working_days, weekend_days };

struct WindowShape {
  std::size_t component;
  Pool pool;
  std::size_t days;
  std::size_t cycles;  ///< Of the wave, in the window.
};

constexpr std::array<WindowShape, 8> kWindows = {{
    {0, Pool::all_days, 1, 2},
    {1, Pool::all_days, 1, 1},
    {2, Pool::working_days, 5, 1},
    {2, Pool::weekend_days, 2, 1},
    {3, Pool::all_days, 7, 1},
    {4, Pool::all_days, 28, 1},
    {5, Pool::all_days, 91, 1},
    {6, Pool::all_days, kYearDays, 1},
}};

bool is_in(Pool pool, std::size_t weekday) {
  return pool == Pool::all_days || (pool == Pool::weekend_days) == (weekday >= 5);
}

/// All that the fit needs from a set of readings y at angles θ, with z = e^(iθ) = cos θ + i sin θ.
struct Sums {
  double count = 0;
  double y = 0;
  Complex z;
  Complex zz;  ///< z² = cos 2θ + i sin 2θ, which gives cos²θ, sin²θ and cos θ sin θ.
  Complex yz;

  /// The sums after every angle has grown by that of `by`.
  Sums turned(Complex by) const { return {count, y, z * by, zz * by * by, yz * by}; }
  Sums operator+(const Sums& o) const { return {count + o.count, y + o.y, z + o.z, zz + o.zz, yz + o.yz}; }
  Sums operator-(const Sums& o) const { return {count - o.count, y - o.y, z - o.z, zz - o.zz, yz - o.yz}; }
};

/// (a, b) of the best c + a cos θ + b sin θ.
std::array<double, 2> fit_wave(const Sums& sums) {
  if (sums.count == 0) return {};
  const double mean = sums.y / sums.count;
  const Complex z = sums.z / sums.count;
  const Complex zz = sums.zz / sums.count;
  const double cos_with_sin = zz.imag() / 2 - z.real() * z.imag();
  const std::array covariance = {(1 + zz.real()) / 2 - z.real() * z.real(), cos_with_sin,  //
                                 cos_with_sin, (1 - zz.real()) / 2 - z.imag() * z.imag()};
  const Complex with_readings = sums.yz / sums.count - mean * z;
  // Constant readings leave only rounding errors here, and ranks would make a correlation out of those.
  if (std::abs(with_readings) <= 1e-10 * std::abs(mean)) return {};
  std::array coefficients = {with_readings.real(), with_readings.imag()};
  solve_least_squares(covariance, coefficients);
  return coefficients;
}

/// Fits one shape of window anywhere in a series. Sums add up, so a window's are the difference of two running totals.
class Decomposer::SlidingFit {
 public:
  SlidingFit(std::span<const float> series, const Settings& settings, const WindowShape& shape)
      : shape_(shape), window_(settings.window), totals_(1) {
    const std::size_t steps = settings.steps_per_day;
    for (std::size_t step = 0; step < steps; ++step)
      within_day_.push_back(turn(shape.cycles * step, shape.days * steps));
    for (std::size_t day = 0; day * steps < series.size(); ++day) {
      if (!is_in(shape.pool, (settings.first_weekday + day) % 7)) continue;
      totals_.push_back(totals_.back() + sum_day(series.subspan(day * steps, steps)).turned(angle_of(pool_.size())));
      pool_.push_back(day);
    }
  }

  std::size_t component() const { return shape_.component; }
  bool applies_to(std::size_t day) const { return std::ranges::binary_search(pool_, day); }

  /// Nothing if the window reaches outside the series.
  std::optional<Component> fit(std::size_t day) const {
    const std::size_t place = std::ranges::lower_bound(pool_, day) - pool_.begin();
    const std::ptrdiff_t start = window_start(window_, place, shape_.days);
    if (start < 0 || start + shape_.days > pool_.size()) return std::nullopt;

    // Turn the angles back, so that they count from the day's first step.
    const auto [a, b] = fit_wave((totals_[start + shape_.days] - totals_[start]).turned(std::conj(angle_of(place))));
    // Adding zero turns -0 into 0, so that a flat wave has phase 0.
    Component wave{std::hypot(a, b), std::atan2(-b + 0.0, a), std::vector<double>(within_day_.size())};
    for (std::size_t step = 0; step < within_day_.size(); ++step) {
      wave.values[step] = a * within_day_[step].real() + b * within_day_[step].imag();
    }
    return wave;
  }

 private:
  /// z at the first step of the pool's day number `place`.
  Complex angle_of(std::size_t place) const { return turn(shape_.cycles * place, shape_.days); }

  Sums sum_day(std::span<const float> readings) const {
    Sums sums;
    for (std::size_t step = 0; step < readings.size(); ++step) {
      const double y = readings[step];
      const Complex z = within_day_[step];
      if (!std::isnan(y)) sums = sums + Sums{1, y, z, z * z, y * z};
    }
    return sums;
  }

  WindowShape shape_;
  Window window_;
  std::vector<Complex> within_day_;  ///< [steps_per_day] z at each step, counted from the day's first.
  std::vector<std::size_t> pool_;    ///< The pool's days, in order.
  std::vector<Sums> totals_;         ///< [pool + 1] Over the pool's first k days.
};

std::ptrdiff_t window_start(Window window, std::size_t day, std::size_t length) {
  const std::size_t before = window == Window::backward ? length - 1 : window == Window::centred ? length / 2 : 0;
  return static_cast<std::ptrdiff_t>(day) - static_cast<std::ptrdiff_t>(before);
}

std::vector<double> Decomposition::combine(ComponentSet chosen) const {
  std::vector<double> sum(components[0].values.size(), dc);
  for (std::size_t i = 0; i < kComponents; ++i) {
    if (chosen[i]) std::ranges::transform(sum, components[i].values, sum.begin(), std::plus());
  }
  return sum;
}

Decomposer::Decomposer(std::span<const float> series, const Settings& settings)
    : steps_per_day_(settings.steps_per_day) {
  if (steps_per_day_ == 0 || series.size() % steps_per_day_ != 0) {
    throw std::invalid_argument(fmt::format("fsr: {} values are not whole days of {}", series.size(), steps_per_day_));
  }
  for (const WindowShape& shape : kWindows) fits_.emplace_back(series, settings, shape);
  for (std::size_t first = 0; first < series.size(); first += steps_per_day_) {
    day_means_.push_back(mean_of(series.subspan(first, steps_per_day_)));
  }
}

Decomposer::~Decomposer() = default;

Decomposition Decomposer::decompose(std::size_t day) const {
  if (day >= days()) throw std::invalid_argument(fmt::format("fsr: no day {} in a series of {} days", day, days()));
  Decomposition result{.dc = day_means_[day]};
  for (const SlidingFit& sliding : fits_) {
    if (!sliding.applies_to(day)) continue;
    std::optional<Component> wave = sliding.fit(day);
    result.lacks_history[sliding.component()] = !wave;
    if (!wave) wave = Component{.values = std::vector<double>(steps_per_day_)};
    result.dc -= std::reduce(wave->values.begin(), wave->values.end()) / static_cast<double>(steps_per_day_);
    result.components[sliding.component()] = std::move(*wave);
  }
  return result;
}

}  // namespace wattsplit::fsr
