#pragma once

// What a column's name says about its role in a home. guess.cpp and guess_mains.cpp draw their conclusions from this.

#include <cmath>
#include <functional>

#include "data/formats/catalogue.h"
#include "data/inspect.h"

namespace wattsplit::inline data::guessing {

/// A column that has readings.
struct Candidate {
  ColumnReport report;
  std::string label;  ///< The format's, if it has one.

  double energy() const { return std::abs(report.energy_kwh.value_or(0)); }
  const std::string& words() const { return label.empty() ? report.header : label; }
};
using Candidates = std::vector<Candidate>;

Candidates candidates_of(const Inspection& inspection, const Catalogue& catalogue);
std::vector<std::string> headers_in(const Candidates& columns);
/// Throws InputError if there is no `power` to choose from.
void check_for_power(const Candidates& power, const Source& source, const Inspection& inspection);

template <class Test>
Candidates those_that(Candidates all, Test test) {
  std::erase_if(all, std::not_fn(test));
  return all;
}

/// "heat_pump" from "Heat pump power (kW)" or "sensor.heat_pump_energy".
std::string target_name(const Candidate& column);

/// What the home makes or exports.
bool is_production(const Candidate& column);
/// What it takes from the grid.
bool is_import(const Candidate& column);
/// One tariff's or one phase's share, such as "Import T1".
bool is_share(const Candidate& column);
/// By the file's format.
bool is_labelled_mains(const Candidate& column);
/// By its words.
bool is_named_mains(const Candidate& column);

}  // namespace wattsplit::inline data::guessing
