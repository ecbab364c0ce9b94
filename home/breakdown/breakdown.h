#pragma once

// Where a home's energy went: each load's total, with what is not known about it.

#include "home/breakdown/splitter.h"
#include "models/predictions.h"

namespace wattsplit::home {

struct BreakdownOptions {
  LoadSet without;              ///< What the user knows the home to lack.
  std::optional<double> price;  ///< Of a kWh from the grid.

  /// Throws InputError, with the nearest name, on one that is no load's. `setting` opens the message.
  void set_without(const Names& loads, std::string_view setting);
};

struct LoadTotal {
  std::size_t part = 0;
  double kwh = 0;
  double low = 0;  ///< The 80% interval, which allows for the home not having the load at all.
  double high = 0;
  double present = 1;
  double cost = kMissing;  ///< Of its part of the imports.
  household::Evidence evidence;

  std::string_view name() const { return part_name(part); }
};

class Breakdown {
 public:
  /// `frame` must outlive it.
  Breakdown(const Frame& frame, const household::HouseholdModels& models, const BreakdownOptions& options,
            const Hardware& hardware);

  /// Those that the readings can show, from always_on to other. They sum to `consumed_kwh`.
  std::vector<LoadTotal> loads;
  LoadTotal solar;  ///< What was generated.
  double consumed_kwh = 0;
  double cost = kMissing;
  Names notes;

  bool has_solar() const { return solar.present >= 0.5; }
  const Splitter& splitter() const { return splitter_; }

  /// The names of `loads`, and "solar".
  Names columns() const;
  /// Hands `use` the watts of those columns, a day at a time, from the first reading to the last.
  void for_each_day(const std::function<void(const Prediction&)>& use) const;
  /// The same as CSV, in the form of `predict`.
  void write_steps(const std::function<void(std::string_view)>& write) const;

 private:
  Splitter splitter_;
};

}  // namespace wattsplit::home
