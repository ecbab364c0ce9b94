#include "experiments/pages/fsr_page.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "experiments/pages/fsr_figures.h"
#include "experiments/pages/sections.h"
#include "fsr/features.h"
#include "models/charts.h"
#include "support/version.h"

namespace wattsplit::experiments {
namespace {

WeatherAxis axis_of(const std::string& weather) { return {weather, weather + " (its file's unit)"}; }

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
          {pair_chart("The readings", input.frame.grid, rows, mains, axis_of(weather), other),
           pair_chart("The selected components", input.frame.grid, rows, std::move(selected.load), axis_of(weather),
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
  const FsrDayFigures day(input.frame, input.settings, axis_of(weather), example_day(input, rows));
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
    const FsrDayFigures day(input.frame, input.settings, axis_of(weather), parse_date(date));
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

}  // namespace wattsplit::experiments
