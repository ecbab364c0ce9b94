#pragma once

// What a search may try: named dimensions, and their map to the unit interval in which the model works.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wattsplit::bayesopt {

/// One value a dimension, in the space's order. A choice's value is its index.
using Point = std::vector<double>;

enum class Scale { linear, logarithmic };

/// One setting to search. Each factory throws an InputError that names the dimension if its arguments make no sense.
class Dimension {
 public:
  /// Any number in [from, to].
  static Dimension continuous(std::string name, double from, double to, Scale scale = Scale::linear);
  /// from, from + step, ... up to `to`, as clean decimals: 0.15 and not 0.15000000000000002. The scale says which
  /// values count as near each other, so a step of 1 on the logarithmic scale gives whole numbers, spread evenly over
  /// decades.
  static Dimension stepped(std::string name, double from, double to, double step, Scale scale = Scale::linear);
  /// An index below `count`. All options are equally unlike each other.
  static Dimension choice(std::string name, int64_t count);
  /// An index into `numbers`, which may be listed in any order. Options that are next in size count as near.
  static Dimension ordered_choice(std::string name, const std::vector<double>& numbers);

  const std::string& name() const { return name_; }
  bool is_continuous() const { return kind_ == Kind::continuous; }
  bool is_choice() const { return kind_ == Kind::choice || kind_ == Kind::ordered_choice; }
  bool is_ordered() const { return kind_ != Kind::choice; }

  /// The values of a dimension that is not continuous are its levels, counted from the smallest.
  int64_t levels() const { return levels_; }
  double value_at(int64_t level) const;
  int64_t level_of(double value) const;

  /// A value's position in [0, 1]. Each level owns a cell of the interval, and stands inside it.
  double to_unit(double value) const;
  /// The value at a position. One outside [0, 1] gives the nearer end.
  double from_unit(double position) const;

  /// `value` without its rounding error. Throws InputError if it is not one of the dimension's values.
  double checked(double value) const;

 private:
  enum class Kind { continuous, stepped, choice, ordered_choice };

  Dimension(std::string name, Kind kind, double from, double to, Scale scale);
  void set_step(double step);
  double on_scale(double number) const;
  double grid_number(int64_t level) const;
  int64_t nearest_level(double number) const;

  std::string name_;
  Kind kind_;
  Scale scale_;
  double from_, to_;
  double start_, end_;  // the positions 0 and 1, on the scale
  double step_ = 0;
  double decimal_shift_ = 0;  // the power of ten that makes `from_` and `step_` whole, or 0 if none does
  int64_t levels_ = 0;
  std::vector<int64_t> index_by_size_;  // of an ordered choice
};

class Space {
 public:
  static constexpr int max_dimensions = 64;

  /// Throws InputError on no dimensions, too many, or two of one name.
  explicit Space(std::vector<Dimension> dimensions);

  const std::vector<Dimension>& dimensions() const { return dimensions_; }
  const Dimension& operator[](int64_t index) const { return dimensions_[index]; }
  int64_t size() const { return std::ssize(dimensions_); }

  /// How many points there are, or nothing if a dimension is continuous or they are too many to count.
  std::optional<int64_t> point_count() const;

  /// These apply the dimensions' functions of the same names.
  std::vector<double> to_unit(const Point& point) const;
  Point from_unit(const std::vector<double>& position) const;
  Point checked(const Point& point) const;

 private:
  std::vector<double> map_each(double (Dimension::*function)(double) const, std::vector<double> numbers) const;

  std::vector<Dimension> dimensions_;
};

}  // namespace wattsplit::bayesopt
