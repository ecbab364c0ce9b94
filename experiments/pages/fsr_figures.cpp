#include "experiments/pages/fsr_figures.h"

#include <fmt/ranges.h>

#include <cmath>

#include "models/charts.h"

namespace wattsplit::experiments {
namespace {

std::vector<float> as_floats(const std::vector<double>& values) { return {values.begin(), values.end()}; }

std::string coefficient(double rho) { return std::isnan(rho) ? "undefined" : fmt::format("{:.2f}", rho); }

Rows rows_of_day(const Grid& grid, Day day) {
  return {static_cast<int64_t>(grid.first_row_of(day)), static_cast<int64_t>(grid.first_row_of(day + 1))};
}

report::Chart spectrum(const std::string& column, const char* quantity, std::string label,
                       const fsr::Decomposition& day, double fsr::Component::* value) {
  report::Chart chart{.title = fmt::format("{}: {}", column, quantity),
                      .axis = report::Chart::Axis::category,
                      .x_label = "Component",
                      .y_label = std::move(label),
                      .series = {{column}}};
  for (std::size_t n = 0; n < fsr::kComponents; ++n) {
    chart.categories.emplace_back(fsr::kComponentNames[n]);
    chart.series[0].values.push_back(day.lacks_history[n] ? kMissing : static_cast<float>(day.components[n].*value));
  }
  return chart;
}

}  // namespace

report::Chart pair_chart(std::string title, const Grid& grid, const Rows& rows, std::vector<float> load,
                         const WeatherAxis& weather, std::vector<float> values) {
  report::Chart chart = chart_by_step(std::move(title), "Power (W)", grid, rows);
  chart.right_label = weather.label;
  chart.series = {{"mains", std::move(load)}, {weather.column, std::move(values), report::Series::Style::dashed, true}};
  return chart;
}

FsrDayFigures::FsrDayFigures(const Frame& frame, const fsr::Settings& settings, WeatherAxis weather, Day day)
    : frame_(frame),
      weather_(std::move(weather)),
      date_(format_date(day)),
      rows_(rows_of_day(frame.grid, day)),
      analysis_(fsr::analyse_day(frame.column("mains"), frame.column(weather_.column), settings,
                                 day - frame.grid.first_day)) {}

report::Chart FsrDayFigures::dc() const {
  return pair("DC term", as_floats(analysis_.load.decomposition.combine({})),
              as_floats(analysis_.weather.decomposition.combine({})));
}

report::Figure FsrDayFigures::spectra() const {
  const fsr::Decomposition &load = analysis_.load.decomposition, &other = analysis_.weather.decomposition;
  return {"spectra_" + weather_.column,
          "Amplitudes and phases on " + date_,
          "A phase is that of a cosine at the day's start.",
          {spectrum("mains", "amplitudes", "Power (W)", load, &fsr::Component::amplitude),
           spectrum("mains", "phases", "Phase (rad)", load, &fsr::Component::phase),
           spectrum(weather_.column, "amplitudes", weather_.label, other, &fsr::Component::amplitude),
           spectrum(weather_.column, "phases", "Phase (rad)", other, &fsr::Component::phase)},
          2};
}

report::Figure FsrDayFigures::components() const {
  report::Figure figure{.name = "components_" + weather_.column, .title = "The components on " + date_, .columns = 3};
  const fsr::Decomposition &load = analysis_.load.decomposition, &other = analysis_.weather.decomposition;
  std::vector<std::string> lacking;
  for (std::size_t n = 0; n < fsr::kComponents; ++n) {
    if (load.lacks_history[n]) {
      lacking.emplace_back(fsr::kComponentNames[n]);
      continue;
    }
    figure.panels.push_back(
        pair(fmt::format("{}: ρ = {}{}", fsr::kComponentNames[n], coefficient(analysis_.correlations[n]),
                         analysis_.selected[n] ? ", selected" : ""),
             as_floats(load.components[n].values), as_floats(other.components[n].values)));
  }
  figure.caption = "Each is one sine wave, fitted to its own window of days. ρ is Spearman's coefficient.";
  if (!lacking.empty())
    figure.caption += fmt::format(" The record is too short here for: {}.", fmt::join(lacking, ", "));
  return figure;
}

report::Figure FsrDayFigures::selection() const {
  return {"selection_" + weather_.column,
          "Before and after selection, on " + date_,
          "The selected components, with the DC term, are what a model with FSR inputs is given.",
          {pair("The readings: ρ = " + coefficient(analysis_.raw_correlation), slice(frame_.column("mains"), rows_),
                slice(frame_.column(weather_.column), rows_)),
           pair("The selected components: ρ = " + coefficient(analysis_.selected_correlation),
                as_floats(analysis_.load.selected), as_floats(analysis_.weather.selected))},
          2};
}

report::Figure FsrDayFigures::reconstructions() const {
  return {"reconstruction_" + weather_.column,
          "Reconstruction of " + date_,
          "FSR is all seven components with the DC term. Conventional Fourier, which needs 364 days, fits them all "
          "at once.",
          {reconstruction("mains", "Power (W)", analysis_.load),
           reconstruction(weather_.column, weather_.label, analysis_.weather)},
          2};
}

report::Finding FsrDayFigures::finding() const {
  return {
      weather_.column, report::Tone::neutral,
      fmt::format("Selection takes the correlation from {} to {}", coefficient(analysis_.raw_correlation),
                  coefficient(analysis_.selected_correlation)),
      fmt::format("{} of the {} components are selected on {}.", analysis_.selected.count(), fsr::kComponents, date_)};
}

report::Chart FsrDayFigures::pair(std::string title, std::vector<float> load, std::vector<float> values) const {
  return pair_chart(std::move(title), frame_.grid, rows_, std::move(load), weather_, std::move(values));
}

report::Chart FsrDayFigures::reconstruction(const std::string& column, std::string label,
                                            const fsr::SeriesAnalysis& series) const {
  report::Chart chart =
      chart_by_step(fmt::format("{}: MAE {:.4g} by FSR", column, series.fsr.mae), std::move(label), frame_.grid, rows_);
  chart.series = {{"readings", slice(frame_.column(column), rows_), report::Series::Style::reference},
                  {"FSR", as_floats(series.fsr.values)}};
  if (series.conventional) {
    chart.title += fmt::format(", {:.4g} by conventional", series.conventional->mae);
    chart.series.push_back(
        {"conventional Fourier", as_floats(series.conventional->values), report::Series::Style::dashed});
  }
  return chart;
}

}  // namespace wattsplit::experiments
