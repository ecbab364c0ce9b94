#pragma once

// From a home's sources to their readings, under our names and not yet on a grid.

#include <deque>
#include <map>

#include "data/home/readings.h"

namespace wattsplit::inline data {

/// One source's share of a weather column.
struct GaugeSum {
  const Source* source = nullptr;
  std::vector<std::pair<Gauge*, float>> addends;  ///< With their signs.
};

struct HomeReadings {
  std::deque<SourceReadings> files;  ///< A deque, as the sums point into it.
  std::map<std::string, std::vector<MeterSum>> power;
  std::map<std::string, std::vector<GaugeSum>> weather;
  std::string main_name;                 ///< Of the power column that sets the default step and the clock.
  bool has_mains = false;                ///< That column is the home's mains.
  std::vector<StampOffset> offsets;      ///< That its stamps state.
  std::vector<std::string> found_mains;  ///< Its headers, if it had to be found.
  std::vector<MeterSum> exported;        ///< These two are for Home::uses_outflows.
  std::vector<MeterSum> produced;
  std::vector<std::string> notes_on_finding;
  std::vector<Unsound> unsound;
  std::vector<std::string> notes;
};

/// Reads each file once, however many sources name it, and finds the mains where a source leaves that open. `home`
/// must outlive the result. Throws InputError on bad input.
HomeReadings gather_readings(const Home& home);

}  // namespace wattsplit::inline data
