#include "home/predict/page.h"

#include <algorithm>
#include <cmath>

#include "models/charts.h"

namespace wattsplit::home {
namespace {

using report::Chart;
using report::Series;

/// The last days in full, since a year of minutes would have to be thinned past recognition.
Rows latest_rows_of(const Frame& frame) {
  constexpr std::size_t kStepsShown = 2880;
  const std::size_t days = std::clamp<std::size_t>(kStepsShown / frame.grid.steps_per_day(), 1, 14);
  const std::size_t steps = std::min(frame.span_end - frame.span_begin, days * frame.grid.steps_per_day());
  return {static_cast<int64_t>(frame.span_end - steps), static_cast<int64_t>(frame.span_end)};
}

}  // namespace

LoadsPage::LoadsPage(const Frame& frame, EnergyLabels labels)
    : frame_(frame),
      labels_(std::move(labels)),
      days_(frame.grid.days),
      hours_(24),
      latest_rows_(latest_rows_of(frame)),
      latest_(chart_by_step("", "Power (W)", frame.grid, latest_rows_)) {
  latest_.series.push_back({"mains", slice(frame.column("mains"), latest_rows_), Series::Style::reference});
  for (const std::string& target : labels_.targets) latest_.series.push_back({target});
}

void LoadsPage::add(const Prediction& prediction) {
  const Grid& grid = frame_.grid;
  const auto hour_of = [&](int64_t row) {
    return floor_div(grid.time(row) + frame_.zone.offset_at(grid.time(row)), kHour);
  };
  whole_.add(prediction, frame_);
  const int64_t per_hour = std::max<Seconds>(1, kHour / grid.step);
  for (int64_t first = prediction.rows.begin, end = 0; first < prediction.rows.end; first = end) {
    const int64_t hour = hour_of(first), end_of_day = grid.first_row_of(grid.day(first) + 1);
    end = std::min({first + per_hour, end_of_day, prediction.rows.end});
    while (hour_of(end - 1) != hour) --end;
    days_[grid.day(first) - grid.first_day].add(prediction, frame_, Rows{first, end});
    hours_[floor_mod(hour, 24)].add(prediction, frame_, Rows{first, end});
  }
  for (int64_t row = std::max(prediction.rows.begin, latest_rows_.begin); row < prediction.rows.end; ++row) {
    for (int c = 0; c < prediction.watts.channels; ++c)
      latest_.series[c + 1].values.push_back(prediction.watts.at(row - prediction.rows.begin, c));
  }
}

report::Figure LoadsPage::energy_by_day() const {
  const Grid& grid = frame_.grid;
  const Names& targets = labels_.targets;
  Chart chart = chart_by_day("", "Energy (kWh a day)", grid, {0, static_cast<int64_t>(grid.rows())});
  chart.stacked = true;
  for (const std::string& target : targets) chart.series.push_back({target});
  chart.series.push_back({"unexplained", {}, Series::Style::reference});
  for (const Energy& energy : days_) {
    const bool whole = 10 * (energy.steps - energy.blank_steps) >= 9 * static_cast<int64_t>(grid.steps_per_day());
    for (std::size_t c = 0; c <= targets.size(); ++c) {
      const double kwh = !whole               ? kMissing
                         : c < targets.size() ? energy.load_kwh[c]
                                              : std::max(0.0, energy.unexplained_kwh());
      chart.series[c].values.push_back(static_cast<float>(kwh));
    }
  }
  return {"days", "Day by day", "A day is left out if readings cover less than nine tenths of it.", {chart}};
}

report::Figure LoadsPage::power_by_hour() const {
  const Names& targets = labels_.targets;
  Chart chart{.x_label = "Hour of the clock in " + frame_.zone.name(), .y_label = "Mean power (W)"};
  for (const std::string& target : targets) chart.series.push_back({target});
  for (std::size_t hour = 0; hour < hours_.size(); ++hour) {
    const Energy& energy = hours_[hour];
    const double metered_hours = static_cast<double>((energy.steps - energy.blank_steps) * frame_.grid.step) / kHour;
    chart.x.push_back(static_cast<double>(hour));
    for (std::size_t c = 0; c < targets.size(); ++c)
      chart.series[c].values.push_back(metered_hours > 0 ? 1000 * energy.load_kwh[c] / metered_hours : kMissing);
  }
  return {"hours", "When each load runs", "The mean over all days.", {chart}};
}

report::Page LoadsPage::finish(const std::string& title,
                               const std::vector<std::pair<std::string, std::string>>& facts) const {
  report::Page page("Loads of " + title, energy_span(whole_));
  page.section("Energy");
  report::Table table{
      .title = "Where it goes",
      .rows = energy_table(whole_, labels_),
      .notes = {
          "The loads are a model's estimates, not measurements. It may report a load that the home does not have."}};
  if (labels_.price) table.notes.push_back(fmt::format("The cost is at {} a kWh from the grid.", *labels_.price));
  page.add(table);
  if (frame_.grid.days > 3) page.add(energy_by_day());

  page.section("Power");
  page.add(report::Figure{
      "latest", "The latest readings", "Each load's estimate, step by step, against the mains.", {latest_}});
  if (frame_.grid.step <= kHour) page.add(power_by_hour());

  page.section("How it was made");
  page.facts(facts);
  for (const std::string& note : frame_.notes) page.paragraph(note);
  return page;
}

}  // namespace wattsplit::home
