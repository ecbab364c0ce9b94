#pragma once

#include "home/predict/energy.h"
#include "report/page.h"

namespace wattsplit::home {

/// The page of one home's loads, made from the pieces of its prediction as they come. The frame must outlive it.
class LoadsPage {
 public:
  LoadsPage(const Frame& frame, EnergyLabels labels);

  void add(const Prediction& prediction);
  /// `facts` say what was applied to what.
  report::Page finish(const std::string& title, const std::vector<std::pair<std::string, std::string>>& facts) const;

 private:
  report::Figure energy_by_day() const;
  report::Figure power_by_hour() const;

  const Frame& frame_;
  EnergyLabels labels_;
  Energy whole_;
  std::vector<Energy> days_;   ///< For each of the grid's.
  std::vector<Energy> hours_;  ///< Of the home's clock.
  Rows latest_rows_;
  report::Chart latest_;
};

}  // namespace wattsplit::home
