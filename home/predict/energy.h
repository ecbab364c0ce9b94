#pragma once

// A prediction summed up: what each load used, and what that cost.

#include <optional>

#include "models/predictions.h"
#include "report/page.h"

namespace wattsplit::home {

/// Over the steps that have a mains reading.
struct Energy {
  Seconds from = 0;  ///< The start of the first step.
  Seconds to = 0;    ///< The end of the last.
  int64_t steps = 0;
  int64_t blank_steps = 0;
  double mains_kwh = 0;  ///< Taken from the grid.
  double exported_kwh = 0;
  std::vector<double> load_kwh;  ///< For each target.

  /// Adds `rows` of the prediction, or all. They come after those so far. `frame` is the one that it was made from.
  void add(const Prediction& prediction, const Frame& frame, std::optional<Rows> rows = {});
  /// Below 0 if the model overestimates.
  double unexplained_kwh() const;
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

/// page.cpp. `facts` say what was applied to what.
report::Page prediction_page(const Prediction& prediction, const Frame& frame, const EnergyLabels& labels,
                             const std::string& title, const std::vector<std::pair<std::string, std::string>>& facts);

}  // namespace wattsplit::home
