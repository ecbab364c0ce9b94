#pragma once

#include "data/frame.h"
#include "fsr/analysis.h"
#include "models/model.h"
#include "report/page.h"

namespace wattsplit::experiments {

/// A weather column, and the label of its axis.
struct WeatherAxis {
  std::string column;
  std::string label;
};

/// The mains on the left axis, and the weather on the right.
report::Chart pair_chart(std::string title, const Grid& grid, const Rows& rows, std::vector<float> load,
                         const WeatherAxis& weather, std::vector<float> values);

/// The figures of one day and one weather column.
class FsrDayFigures {
 public:
  FsrDayFigures(const Frame& frame, const fsr::Settings& settings, WeatherAxis weather, Day day);

  report::Figure components() const;
  report::Chart dc() const;
  /// The components' amplitudes and phases.
  report::Figure spectra() const;
  report::Figure selection() const;
  report::Figure reconstructions() const;
  report::Finding finding() const;

 private:
  report::Chart pair(std::string title, std::vector<float> load, std::vector<float> values) const;
  report::Chart reconstruction(const std::string& column, std::string label, const fsr::SeriesAnalysis& series) const;

  const Frame& frame_;
  WeatherAxis weather_;
  std::string date_;
  Rows rows_;
  fsr::DayAnalysis analysis_;
};

}  // namespace wattsplit::experiments
