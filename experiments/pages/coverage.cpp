#include <algorithm>
#include <cmath>

#include "experiments/pages/sections.h"
#include "models/charts.h"

namespace wattsplit::experiments {
namespace {

Rows metered_span(const Frame& frame) {
  return {static_cast<int64_t>(frame.span_begin), static_cast<int64_t>(frame.span_end)};
}

report::Chart parts_by_day(const HomeData& home, const std::string& title) {
  constexpr std::pair<Part, const char*> kParts[] = {
      {Part::training, "training"}, {Part::validation, "validation"}, {Part::test, "test"}};
  const Grid& grid = home.frame.grid;
  const Rows rows = metered_span(home.frame);
  const double hours = static_cast<double>(grid.step) / kHour;
  report::Chart chart = chart_by_day(title, "Time with readings (h)", grid, rows);
  chart.stacked = true;
  for (const auto& part : kParts) {
    chart.series.push_back(
        {part.second, sums_by_day(grid, rows, [&](int64_t row) { return home.parts[row] == part.first ? hours : 0; })});
  }
  return chart;
}

report::Table steps_by_part(const Experiment& experiment, const Json& coverage) {
  report::Table table{"Steps in each part", {{"home", "days", "training", "validation", "test", "missing"}}, 2};
  for (std::size_t n = 0; n < coverage.size(); ++n) {
    const HomeData& home = experiment.homes()[n];
    table.rows.push_back({home.name, dates_of(home.frame.grid, metered_span(home.frame))});
    for (const char* key : {"training_steps", "validation_steps", "test_steps", "missing_steps"})
      table.rows.back().push_back(coverage[n].at(key).dump());
  }
  return table;
}

report::Table gaps_by_column(const Experiment& experiment) {
  report::Table table{"Missing readings (% of the steps)", {{"column"}}};
  for (const HomeData& home : experiment.homes()) table.rows[0].push_back(home.name);
  for (const auto& [name, unused] : experiment.homes()[0].frame.columns) {
    table.rows.push_back({name});
    for (const HomeData& home : experiment.homes()) {
      std::string& cell = table.rows.back().emplace_back("-");
      if (!home.frame.has(name)) continue;
      const Column readings = slice(home.frame.column(name), metered_span(home.frame));
      const auto gaps = std::ranges::count_if(readings, [](float reading) { return std::isnan(reading); });
      cell = fmt::format("{:.2f}", 100 * static_cast<double>(gaps) / static_cast<double>(readings.size()));
    }
  }
  return table;
}

}  // namespace

void add_coverage(report::Page& page, const Experiment& experiment, const Json& metrics) {
  page.section("Data");
  for (const std::string& note : experiment.notes()) page.notice(note);
  report::Figure figure{"coverage", "Coverage and split by day", "A day under 24 hours has gaps in the mains."};
  const std::span homes(experiment.homes());
  for (const HomeData& home : homes.first(std::min(homes.size(), kMostHomesDrawn)))
    figure.panels.push_back(parts_by_day(home, homes.size() > 1 ? home.name : ""));
  if (homes.size() > kMostHomesDrawn) figure.caption += fmt::format(" These are the first {} homes.", kMostHomesDrawn);
  figure.columns = homes.size() > 3 ? 2 : 1;
  page.add(std::move(figure));
  page.add(steps_by_part(experiment, metrics.at("data")));
  page.add(gaps_by_column(experiment));
}

}  // namespace wattsplit::experiments
