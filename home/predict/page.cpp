#include <algorithm>
#include <cmath>

#include "home/predict/energy.h"
#include "models/charts.h"

namespace wattsplit::home {
namespace {

using report::Chart;
using report::Series;

Rows rows_of_days(const Prediction& prediction, std::size_t first_day, std::size_t days) {
  const auto row = [&](std::size_t day) {
    return std::clamp<int64_t>(day * prediction.grid.steps_per_day(), prediction.rows.begin, prediction.rows.end);
  };
  return {row(first_day), row(first_day + days)};
}

/// For each of the grid's days.
std::vector<Energy> daily_energy(const Prediction& prediction, const Frame& frame) {
  std::vector<Energy> days(frame.grid.days);
  for (std::size_t day = 0; day < days.size(); ++day)
    days[day].add(prediction, frame, rows_of_days(prediction, day, 1));
  return days;
}

report::Figure energy_by_day(const std::vector<Energy>& days, const Grid& grid, const Names& targets) {
  Chart chart = chart_by_day("", "Energy (kWh a day)", grid, {0, static_cast<int64_t>(grid.rows())});
  chart.stacked = true;
  for (const std::string& target : targets) chart.series.push_back({target});
  chart.series.push_back({"unexplained", {}, Series::Style::reference});
  for (const Energy& energy : days) {
    const bool whole = 10 * (energy.steps - energy.blank_steps) >= 9 * static_cast<int64_t>(grid.steps_per_day());
    for (std::size_t c = 0; c <= targets.size(); ++c) {
      const double kwh = c < targets.size() ? energy.load_kwh[c] : std::max(0.0, energy.unexplained_kwh());
      chart.series[c].values.push_back(whole ? static_cast<float>(kwh) : kMissing);
    }
  }
  return {"days", "Day by day", "A day is left out if readings cover less than nine tenths of it.", {chart}};
}

report::Figure power_by_hour(const Prediction& prediction, const Frame& frame, const Names& targets) {
  std::vector<Energy> hours(24);
  for (int64_t row = prediction.rows.begin; row < prediction.rows.end; ++row) {
    const Seconds time = frame.grid.time(row);
    hours[floor_mod(time + frame.zone.offset_at(time), kDay) / kHour].add(prediction, frame, Rows{row, row + 1});
  }
  Chart chart{.x_label = "Hour of the clock in " + frame.zone.name(), .y_label = "Mean power (W)"};
  for (const std::string& target : targets) chart.series.push_back({target});
  for (std::size_t hour = 0; hour < hours.size(); ++hour) {
    const Energy& energy = hours[hour];
    const double metered_hours = static_cast<double>((energy.steps - energy.blank_steps) * frame.grid.step) / kHour;
    chart.x.push_back(static_cast<double>(hour));
    for (std::size_t c = 0; c < targets.size(); ++c)
      chart.series[c].values.push_back(metered_hours > 0 ? 1000 * energy.load_kwh[c] / metered_hours : kMissing);
  }
  return {"hours", "When each load runs", "The mean over all days.", {chart}};
}

/// The last days in full, since a year of minutes would have to be thinned past recognition.
report::Figure latest_steps(const Prediction& prediction, const Frame& frame, const Names& targets) {
  constexpr std::size_t kStepsShown = 2880;
  const std::size_t days = std::clamp<std::size_t>(kStepsShown / frame.grid.steps_per_day(), 1, 14);
  const Rows rows{std::max<int64_t>(prediction.rows.begin, prediction.rows.end - days * frame.grid.steps_per_day()),
                  prediction.rows.end};
  Chart chart = chart_by_step("", "Power (W)", frame.grid, rows);
  chart.series.push_back({"mains", slice(frame.column("mains"), rows), Series::Style::reference});
  for (const std::string& target : targets) chart.series.push_back({target});
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    for (int c = 0; c < prediction.watts.channels; ++c)
      chart.series[c + 1].values.push_back(prediction.watts.at(row - prediction.rows.begin, c));
  }
  return {"latest", "The latest readings", "Each load's estimate, step by step, against the mains.", {chart}};
}

}  // namespace

report::Page prediction_page(const Prediction& prediction, const Frame& frame, const EnergyLabels& labels,
                             const std::string& title, const std::vector<std::pair<std::string, std::string>>& facts) {
  Energy energy;
  energy.add(prediction, frame);
  report::Page page("Loads of " + title, energy_span(energy));
  page.section("Energy");
  report::Table table{
      .title = "Where it goes",
      .rows = energy_table(energy, labels),
      .notes = {
          "The loads are a model's estimates, not measurements. It may report a load that the home does not have."}};
  if (labels.price) table.notes.push_back(fmt::format("The cost is at {} a kWh.", *labels.price));
  page.add(table);
  if (frame.grid.days > 3) page.add(energy_by_day(daily_energy(prediction, frame), frame.grid, labels.targets));

  page.section("Power");
  page.add(latest_steps(prediction, frame, labels.targets));
  if (frame.grid.step <= kHour) page.add(power_by_hour(prediction, frame, labels.targets));

  page.section("How it was made");
  page.facts(facts);
  for (const std::string& note : frame.notes) page.paragraph(note);
  return page;
}

}  // namespace wattsplit::home
