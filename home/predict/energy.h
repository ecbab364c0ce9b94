#pragma once

// A prediction summed up: what each load used, and what that cost.

#include <optional>

#include "data/home/totals.h"
#include "models/predictions.h"
#include "support/text_table.h"

namespace wattsplit::home {

struct Energy {
  Seconds from = 0;  ///< The start of the first step.
  Seconds to = 0;    ///< The end of the last.
  int64_t steps = 0;
  int64_t blank_steps = 0;  ///< Without an estimate. What the mains shows there is unexplained.
  Totals mains;
  std::vector<double> load_kwh;           ///< For each target.
  std::vector<double> load_imported_kwh;  ///< The part of that which came from the grid.

  /// Adds `rows` of the prediction, or all. They come after those so far. `frame` is the one that it was made from.
  void add(const Prediction& prediction, const Frame& frame, std::optional<Rows> rows = {});
  /// Below 0 if the model overestimates.
  double unexplained_kwh() const;
  double unexplained_imported_kwh() const;
};

/// `price` is of a kWh, in any currency.
struct EnergyLabels {
  Names targets;
  std::optional<double> price;
};

/// The largest load first, under a header.
TextRows energy_table(const Energy& energy, const EnergyLabels& labels);
std::string energy_span(const Energy& energy);
std::string format_energy(const Energy& energy, const EnergyLabels& labels);
/// docs/predict.md has the keys.
Json energy_json(const Energy& energy, const EnergyLabels& labels);

}  // namespace wattsplit::home
