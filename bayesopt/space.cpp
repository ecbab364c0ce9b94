#include "bayesopt/space.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <utility>

#include "support/error.h"

namespace wattsplit::bayesopt {
namespace {

/// A step or a range must be at least this share of the numbers at its ends, to stand clear of their rounding error.
constexpr double kFinestResolution = 1e-9;
/// A number within this share of a step from a level is that level.
constexpr double kStepTolerance = 1e-6;

bool is_resolvable(double gap, double from, double to) {
  return std::isnormal(gap) && gap >= kFinestResolution * std::max(std::abs(from), std::abs(to));
}

/// The smallest power of ten that makes both numbers whole, or 0. Doubles hold the powers up to 1e22 exactly.
double decimal_shift(double first, double second) {
  double shift = 1;
  for (int digits = 0; digits <= 22; ++digits, shift *= 10) {
    const auto is_whole = [shift](double number) { return std::round(number * shift) / shift == number; };
    if (is_whole(first) && is_whole(second)) return shift;
  }
  return 0;
}

}  // namespace

Dimension::Dimension(std::string name, Kind kind, double from, double to, Scale scale)
    : name_(std::move(name)),
      kind_(kind),
      scale_(scale),
      from_(from),
      to_(to),
      start_(on_scale(from)),
      end_(on_scale(to)) {
  if (!std::isfinite(to - from)) throw InputError("{}: the range from {} to {} is not finite", name_, from, to);
  if (from > to) throw InputError("{}: 'from' ({}) is above 'to' ({})", name_, from, to);
  if (scale == Scale::logarithmic && from <= 0) {
    throw InputError("{}: a logarithmic range must start above 0, not at {}", name_, from);
  }
}

Dimension Dimension::continuous(std::string name, double from, double to, Scale scale) {
  Dimension dimension(std::move(name), Kind::continuous, from, to, scale);
  if (!is_resolvable(to - from, from, to)) {
    throw InputError("{}: the range from {} to {} is too narrow to search; give one value", dimension.name_, from, to);
  }
  return dimension;
}

Dimension Dimension::stepped(std::string name, double from, double to, double step, Scale scale) {
  Dimension dimension(std::move(name), Kind::stepped, from, to, scale);
  dimension.set_step(step);
  return dimension;
}

Dimension Dimension::choice(std::string name, int64_t count) {
  if (count < 1) throw InputError("{}: a choice needs at least one option", name);
  Dimension dimension(std::move(name), Kind::choice, 0, static_cast<double>(count - 1), Scale::linear);
  dimension.set_step(1);
  return dimension;
}

Dimension Dimension::ordered_choice(std::string name, const std::vector<double>& numbers) {
  std::set<double> seen;
  for (const double number : numbers) {
    if (!std::isfinite(number)) throw InputError("{}: the option {} is not finite", name, number);
    if (!seen.insert(number).second) throw InputError("{}: the option {} is listed twice", name, number);
  }
  Dimension dimension = choice(std::move(name), std::ssize(numbers));
  dimension.kind_ = Kind::ordered_choice;
  dimension.index_by_size_.resize(numbers.size());
  std::iota(dimension.index_by_size_.begin(), dimension.index_by_size_.end(), 0);
  std::ranges::sort(dimension.index_by_size_, {}, [&](int64_t index) { return numbers[index]; });
  return dimension;
}

void Dimension::set_step(double step) {
  if (!std::isfinite(step) || step <= 0) throw InputError("{}: the step must be above 0, not {}", name_, step);
  if (!is_resolvable(step, from_, to_)) {
    throw InputError("{}: the step {} is too fine for the range from {} to {}; leave it out", name_, step, from_, to_);
  }
  step_ = step;
  decimal_shift_ = decimal_shift(from_, step);
  levels_ = static_cast<int64_t>((to_ - from_) / step + kStepTolerance) + 1;

  // Half a gap is added at each end, so that the end levels own cells as wide as their neighbours'.
  const auto half_gap_above = [&](int64_t level) {
    return (on_scale(grid_number(level + 1)) - on_scale(grid_number(level))) / 2;
  };
  start_ = on_scale(from_) - half_gap_above(0);
  end_ = on_scale(grid_number(levels_ - 1)) + half_gap_above(levels_ - 1);
  if (!std::isfinite(end_ - start_)) throw InputError("{}: the step {} is too large", name_, step);
}

double Dimension::on_scale(double number) const { return scale_ == Scale::logarithmic ? std::log(number) : number; }

double Dimension::grid_number(int64_t level) const {
  const auto steps = static_cast<double>(level);
  if (decimal_shift_ == 0) return from_ + steps * step_;
  // Whole numbers add exactly, and the one division then gives the double nearest to the decimal.
  return (std::round(from_ * decimal_shift_) + steps * std::round(step_ * decimal_shift_)) / decimal_shift_;
}

int64_t Dimension::nearest_level(double number) const {
  return std::llround(std::clamp((number - from_) / step_, 0.0, static_cast<double>(levels_ - 1)));
}

double Dimension::value_at(int64_t level) const {
  return kind_ == Kind::ordered_choice ? static_cast<double>(index_by_size_[level]) : grid_number(level);
}

int64_t Dimension::level_of(double value) const {
  const int64_t nearest = nearest_level(value);
  return kind_ == Kind::ordered_choice ? std::ranges::find(index_by_size_, nearest) - index_by_size_.begin() : nearest;
}

double Dimension::to_unit(double value) const {
  const double number = is_continuous() ? value : grid_number(level_of(value));
  return (on_scale(number) - start_) / (end_ - start_);
}

double Dimension::from_unit(double position) const {
  const double scaled = std::lerp(start_, end_, position);
  const double number = scale_ == Scale::logarithmic ? std::exp(scaled) : scaled;
  if (!is_continuous()) return value_at(nearest_level(number));
  // The ends are often the best values, and exp(log(x)) is not quite x.
  if (position <= 0) return from_;
  return position >= 1 ? to_ : std::clamp(number, from_, to_);
}

double Dimension::checked(double value) const {
  if (is_continuous()) {
    if (value >= from_ && value <= to_) return value;
    throw InputError("{}: {} is outside the range from {} to {}", name_, value, from_, to_);
  }
  if (std::isfinite(value)) {
    const double nearest = grid_number(nearest_level(value));
    if (std::abs(value - nearest) <= kStepTolerance * step_) return nearest;
  }
  throw InputError("{}: {} is not one of the {} from {} to {} in steps of {}", name_, value,
                   is_choice() ? "indices" : "values", from_, to_, step_);
}

Space::Space(std::vector<Dimension> dimensions) : dimensions_(std::move(dimensions)) {
  if (size() < 1 || size() > max_dimensions) {
    throw InputError("a search takes from 1 to {} settings, not {}", max_dimensions, size());
  }
  std::set<std::string> names;
  for (const Dimension& dimension : dimensions_) {
    if (!names.insert(dimension.name()).second) throw InputError("{}: listed twice in the search", dimension.name());
  }
}

std::optional<int64_t> Space::point_count() const {
  int64_t count = 1;
  for (const Dimension& dimension : dimensions_) {
    if (dimension.is_continuous() || count > std::numeric_limits<int64_t>::max() / dimension.levels()) return {};
    count *= dimension.levels();
  }
  return count;
}

std::vector<double> Space::map_each(double (Dimension::*function)(double) const, std::vector<double> numbers) const {
  if (std::ssize(numbers) != size()) {
    throw InputError("the point has {} values, but the search has {} settings", numbers.size(), size());
  }
  for (int64_t index = 0; index < size(); ++index) numbers[index] = (dimensions_[index].*function)(numbers[index]);
  return numbers;
}

std::vector<double> Space::to_unit(const Point& point) const { return map_each(&Dimension::to_unit, point); }

Point Space::from_unit(const std::vector<double>& position) const { return map_each(&Dimension::from_unit, position); }

Point Space::checked(const Point& point) const { return map_each(&Dimension::checked, point); }

}  // namespace wattsplit::bayesopt
