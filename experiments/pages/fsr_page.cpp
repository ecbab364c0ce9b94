#include "experiments/pages/fsr_page.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "experiments/pages/charts.h"
#include "experiments/pages/sections.h"
#include "fsr/analysis.h"
#include "fsr/features.h"
#include "support/version.h"

namespace wattsplit {
namespace {

std::vector<float> as_floats(const std::vector<double>& values) { return {values.begin(), values.end()}; }

std::string weather_label(const std::string& weather) { return weather + " (its file's unit)"; }

std::string coefficient(double rho) { return std::isnan(rho) ? "undefined" : fmt::format("{:.2f}", rho); }

Rows rows_of_day(const Grid& grid, Day day) {
  return {static_cast<int64_t>(grid.first_row_of(day)), static_cast<int64_t>(grid.first_row_of(day + 1))};
}

/// The mains on the left axis, and the weather on the right.
report::Chart pair_chart(std::string title, const Grid& grid, const Rows& rows, std::vector<float> load,
                         const std::string& weather, std::vector<float> values) {
  report::Chart chart = chart_by_step(std::move(title), "Power (W)", grid, rows);
  chart.right_label = weather_label(weather);
  chart.series = {{"mains", std::move(load)}, {weather, std::move(values), report::Series::Style::dashed, true}};
  return chart;
}

/// The figures of one day and one weather column.
class DayFigures {
 public:
  DayFigures(const FsrInput& input, const std::string& weather, Day day)
      : frame_(input.frame),
        weather_(weather),
        date_(format_date(day)),
        rows_(rows_of_day(frame_.grid, day)),
        analysis_(fsr::analyse_day(frame_.column("mains"), frame_.column(weather), input.settings,
                                   day - frame_.grid.first_day)) {}

  report::Figure components() const {
    report::Figure figure{.name = "components_" + weather_, .title = "The components on " + date_, .columns = 3};
    const fsr::Decomposition &load = analysis_.load.decomposition, &other = analysis_.weather.decomposition;
    Names lacking;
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

  report::Figure selection() const {
    return {"selection_" + weather_,
            "Before and after selection, on " + date_,
            "The selected components, with the DC term, are what a model with FSR inputs is given.",
            {pair("The readings: ρ = " + coefficient(analysis_.raw_correlation), slice(frame_.column("mains"), rows_),
                  slice(frame_.column(weather_), rows_)),
             pair("The selected components: ρ = " + coefficient(analysis_.selected_correlation),
                  as_floats(analysis_.load.selected), as_floats(analysis_.weather.selected))},
            2};
  }

  report::Figure reconstructions() const {
    return {"reconstruction_" + weather_,
            "Reconstruction of " + date_,
            "FSR is all seven components with the DC term. Conventional Fourier, which needs 364 days, fits them all "
            "at once.",
            {reconstruction("mains", "Power (W)", analysis_.load),
             reconstruction(weather_, weather_label(weather_), analysis_.weather)},
            2};
  }

  report::Finding finding() const {
    return {weather_, report::Tone::neutral,
            fmt::format("Selection takes the correlation from {} to {}", coefficient(analysis_.raw_correlation),
                        coefficient(analysis_.selected_correlation)),
            fmt::format("{} of the {} components are selected on {}.", analysis_.selected.count(), fsr::kComponents,
                        date_)};
  }

 private:
  report::Chart pair(std::string title, std::vector<float> load, std::vector<float> values) const {
    return pair_chart(std::move(title), frame_.grid, rows_, std::move(load), weather_, std::move(values));
  }

  report::Chart reconstruction(const std::string& column, std::string label, const fsr::SeriesAnalysis& series) const {
    report::Chart chart = chart_by_step(fmt::format("{}: MAE {:.4g} by FSR", column, series.fsr.mae), std::move(label),
                                        frame_.grid, rows_);
    chart.series = {{"readings", slice(frame_.column(column), rows_), report::Series::Style::reference},
                    {"FSR", as_floats(series.fsr.values)}};
    if (series.conventional) {
      chart.title += fmt::format(", {:.4g} by conventional", series.conventional->mae);
      chart.series.push_back(
          {"conventional Fourier", as_floats(series.conventional->values), report::Series::Style::dashed});
    }
    return chart;
  }

  const Frame& frame_;
  std::string weather_;
  std::string date_;
  Rows rows_;
  fsr::DayAnalysis analysis_;
};

report::Table component_table(const FsrInput& input, const std::string& weather, const Json& results) {
  report::Table table{"The components of the mains against those of " + weather,
                      fsr_rows(results, weather),
                      1,
                      {fmt::format("A component is selected on a day if its Spearman's coefficient is below {}.",
                                   input.settings.threshold)}};
  if (results.contains("day"))
    table.notes.emplace_back("Under each series' name is its amplitude, and then comes its phase.");
  return table;
}

/// The day with the fewest gaps whose windows have the most room.
Day example_day(const FsrInput& input, const Rows& rows) {
  const Grid& grid = input.frame.grid;
  const auto end = static_cast<int64_t>(grid.rows());
  const fsr::Window window = input.settings.window;
  const int64_t near = window == fsr::Window::backward ? end : window == fsr::Window::centred ? end / 2 : 0;
  return grid.day(fullest_days(grid, input.frame.column("mains"), rows, 1, near).begin);
}

report::Finding overall_finding(const std::string& weather, const Json& results) {
  report::Finding finding{weather, report::Tone::neutral, "No component has a correlation"};
  float strongest = -1;
  for (const auto& [name, value] : results.at("correlations").at(weather).items()) {
    const float rho = number_or_missing(value);
    if (std::isnan(rho) || std::abs(rho) <= strongest) continue;
    strongest = std::abs(rho);
    const Json& days = results.at("days").at(weather).at(name);
    finding.title =
        fmt::format("The {} component has the strongest mean correlation with the mains: {:.2f}", name, rho);
    finding.detail = fmt::format("It is selected on {} of the {} days on which it can be fitted.",
                                 days.at("selected").dump(), days.at("fitted").dump());
  }
  return finding;
}

report::Figure mean_correlations(const std::string& weather, const Json& results) {
  report::Chart chart{.axis = report::Chart::Axis::category, .y_label = "Spearman's coefficient (−1 to 1)"};
  chart.series.push_back({"mains"});
  for (const auto& [name, rho] : results.at("correlations").at(weather).items()) {
    chart.categories.push_back(name);
    chart.series[0].values.push_back(number_or_missing(rho));
  }
  return {"correlations_" + weather, fmt::format("Correlation with {}, as a mean over the days", weather), "", {chart}};
}

report::Figure whole_record(const FsrInput& input, const std::string& weather, const Rows& rows) {
  const Column &mains = input.frame.column("mains"), &other = input.frame.column(weather);
  fsr::Features selected = fsr::make_features(mains, other, input.settings);
  return {"record_" + weather,
          "The whole record",
          "",
          {pair_chart("The readings", input.frame.grid, rows, mains, weather, other),
           pair_chart("The selected components", input.frame.grid, rows, std::move(selected.load), weather,
                      std::move(selected.weather))}};
}

report::Figure readings_by_day(const Frame& frame, const Rows& rows) {
  const double hours = static_cast<double>(frame.grid.step) / kHour;
  report::Figure figure{.name = "coverage", .title = "Coverage by day", .columns = 2};
  for (const auto& column : frame.columns) {
    const auto time_read = [&](int64_t row) { return std::isnan(column.second[row]) ? 0 : hours; };
    report::Chart& chart =
        figure.panels.emplace_back(chart_by_day(column.first, "Time with readings (h)", frame.grid, rows));
    chart.series.push_back({"readings", sums_by_day(frame.grid, rows, time_read), report::Series::Style::reference});
  }
  return figure;
}

}  // namespace

void add_fsr_overview(report::Page& page, const FsrInput& input, const std::string& weather, const Json& results,
                      const Rows& rows) {
  page.add(overall_finding(weather, results));
  page.add(mean_correlations(weather, results));
  page.add(component_table(input, weather, results));
  const DayFigures day(input, weather, example_day(input, rows));
  page.add(day.components());
  page.add(day.selection());
}

report::Page fsr_page(const Spec& spec, const FsrInput& input, const Json& results) {
  const Grid& grid = input.frame.grid;
  const Rows all{0, static_cast<int64_t>(grid.rows())};
  const std::string date = results.value("day", "");
  report::Page page("Fourier series regression of " + std::filesystem::path(spec.origin).filename().string(),
                    fmt::format("The mains{} against the weather, {}, at a step of {}.",
                                spec.home_count() > 1 ? " of " + spec.home_name(0) : "",
                                date.empty() ? dates_of(grid, all) : "on " + date, format_duration(grid.step)));
  for (const std::string& weather : input.weather) {
    page.section(weather);
    if (date.empty()) {
      add_fsr_overview(page, input, weather, results, all);
      page.add(whole_record(input, weather, all));
      continue;
    }
    const DayFigures day(input, weather, parse_date(date));
    page.add(day.finding());
    page.add(day.selection());
    page.add(day.components());
    page.add(component_table(input, weather, results));
    page.add(day.reconstructions());
  }
  page.section("Data");
  for (const std::string& note : input.frame.notes) page.notice(note);
  page.add(readings_by_day(input.frame, all));
  page.section("Provenance");
  page.facts({{"Program", fmt::format("wattsplit {}", kVersion)},
              {"Windows", spec.json.at("fsr").at("window")},
              {"Readings", "SHA-256 " + digest_of_readings(input.frame)}});
  add_spec(page, spec);
  return page;
}

}  // namespace wattsplit
