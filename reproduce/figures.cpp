#include "reproduce/figures.h"

#include <algorithm>
#include <cmath>

#include "experiments/pages/fsr_figures.h"
#include "models/charts.h"

namespace wattsplit::reproduce {
namespace {

using Charts = std::vector<report::Chart>;

/// The papers' specs read their weather in these units.
std::string axis_label(const std::string& weather) {
  static const std::map<std::string, std::string> kUnits{
      {"temperature", "°C"}, {"irradiance", "W/m²"}, {"precipitation", "mm/h"}, {"wind_speed", "m/s"}};
  return fmt::format("{} ({})", title_of(weather), kUnits.contains(weather) ? kUnits.at(weather) : "its file's unit");
}

experiments::FsrDayFigures example_day_figures(const Study& study, const Json& query) {
  return {study.frame(),
          study.fsr(),
          {query.at("weather"), axis_label(query.at("weather"))},
          study.frame().grid.first_day + static_cast<Day>(study.example_day())};
}

Charts draw_components(const Study& study, const Json& query) {
  const experiments::FsrDayFigures day = example_day_figures(study, query);
  Charts charts = day.components().panels;
  charts.push_back(day.dc());
  for (const report::Figure& more : {day.spectra(), day.reconstructions()})
    std::ranges::copy(more.panels, std::back_inserter(charts));
  return charts;
}

Charts draw_selected(const Study& study, const Json& query) {
  Charts charts = example_day_figures(study, query).selection().panels;
  for (report::Chart& chart : charts) chart.title = title_of(study.name()) + ". " + chart.title;
  return charts;
}

Charts draw_weather(const Study& study, const Json& /*query*/) {
  const Frame& frame = study.frame();
  const Rows rows{static_cast<int64_t>(frame.span_begin), static_cast<int64_t>(frame.span_end)};
  Charts charts;
  for (const auto& [name, column] : frame.columns) {
    if (study.experiment()->homes().front().spec.is_power(name)) continue;
    charts.push_back(chart_by_step(title_of(name), axis_label(name), frame.grid, rows));
    charts.back().series = {{name, slice(column, rows)}};
  }
  return charts;
}

/// The three hours of the test part in which the load truly used most, so that no model's result has a say.
Rows busiest_rows(const Study& study, const std::string& target) {
  const Rows test = study.rows("test");
  const std::span<const float> truth = study.truth(target, test);
  const int64_t length = std::clamp<int64_t>(3 * kHour / study.frame().grid.step, 1, test.size());
  const auto watts = [&](int64_t row) { return row < 0 || std::isnan(truth[row]) ? 0.0 : truth[row]; };
  int64_t end = length;
  double sum = 0, most = 0;
  for (int64_t row = 0; row < test.size(); ++row) {
    sum += watts(row) - watts(row - length);
    if (row + 1 >= length && sum > most) most = sum, end = row + 1;
  }
  return {test.begin + end - length, test.begin + end};
}

Charts draw_traces(const Study& study, const Json& query) {
  Charts charts;
  for (const std::string& target : study.targets()) {
    const Rows rows = query.at("span") == "busiest" ? busiest_rows(study, target) : study.rows(query.at("span"));
    const Grid& grid = study.frame().grid;
    report::Chart chart =
        chart_by_step(fmt::format("{}, {}", title_of(target), dates_of(grid, rows)), "Power (W)", grid, rows);
    chart.series = {{"Metered", slice(study.frame().column(target), rows), report::Series::Style::reference}};
    for (const auto& [model, label] : query.at("models").items()) {
      const std::map<int, Column> seeds = study.predicted(model, target, rows);
      if (!seeds.empty()) chart.series.push_back({label, seeds.begin()->second});
    }
    charts.push_back(std::move(chart));
  }
  return charts;
}

}  // namespace

report::Figure draw_figure(const Json& figure, const Studies& studies) {
  struct Kind {
    Charts (*draw)(const Study&, const Json&);
    int columns;
  };
  static const std::map<std::string, Kind> kKinds{{"components", {draw_components, 2}},
                                                  {"selected", {draw_selected, 2}},
                                                  {"weather", {draw_weather, 1}},
                                                  {"traces", {draw_traces, 1}}};
  const auto kind = kKinds.find(figure.at("chart"));
  if (kind == kKinds.end()) throw InputError("chart: there is no {}", figure.at("chart").dump());
  const int number = figure.at("number");
  report::Figure result{fmt::format("figure_{}", number),
                        fmt::format("Figure {}. {}", number, figure.at("title").get<std::string>()),
                        figure.contains("models") ? "The first seed is drawn." : "",
                        {},
                        kind->second.columns};
  for (const Json& panel : figure.at("panels")) {
    const Json query = merged(figure, panel);
    const Study& study = studies.of(query);
    result.caption += (result.caption.empty() ? "" : " ") + (study.ready() ? study.description() : study.provenance());
    if (study.ready()) std::ranges::move(kind->second.draw(study, query), std::back_inserter(result.panels));
  }
  return result;
}

}  // namespace wattsplit::reproduce
