#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "home/breakdown/figures.h"
#include "home/breakdown/wording.h"
#include "home/profile/describe.h"

namespace wattsplit::home {
namespace {

using report::Chart;
using report::Series;

template <std::size_t kSize>
Series series_of(const char* name, const std::array<float, kSize>& values) {
  return {name, {values.begin(), values.end()}};
}

report::Figure shapes_figure(const Profile& profile) {
  report::Figure figure{.name = "shape", .title = "The meter by the hour and the weekday", .columns = 2};
  if (profile.has_daily_shape()) {
    Chart day{
        .title = "By the hour",
        .x_label = "Hour of the clock in " + profile.zone.name(),
        .y_label = "Power (W)",
        .x = std::vector<double>(24),
        .series = {series_of("Monday to Friday", profile.workday_watts), series_of("Weekend", profile.weekend_watts)}};
    std::iota(day.x.begin(), day.x.end(), 0);
    figure.panels.push_back(day);
  }
  figure.panels.push_back({.title = "By the weekday",
                           .axis = Chart::Axis::category,
                           .y_label = "Energy (kWh a day)",
                           .categories = {kWeekdayNames.begin(), kWeekdayNames.end()},
                           .series = {series_of("Mains", profile.weekday_kwh)}});
  return figure;
}

report::Figure days_figure(const Profile& profile) {
  Chart chart{.axis = Chart::Axis::time,
              .y_label = "Energy (kWh a day)",
              .series = {{"Mains", profile.daily_kwh, Series::Style::reference}},
              .utc_offset = static_cast<int>(profile.grid.utc_offset)};
  for (std::size_t day = 0; day < profile.grid.days; ++day)
    chart.x.push_back(static_cast<double>(profile.grid.time(day * profile.grid.steps_per_day())));
  const auto add_term = [&](const char* name, double (ChangePointFit::*kwh_at)(double) const) {
    Column& values = chart.series.emplace_back(Series{name, profile.daily_celsius}).values;
    for (float& value : values) value = std::isnan(value) ? kMissing : (*profile.thermal.*kwh_at)(value);
  };
  if (profile.thermal && profile.thermal->heating) add_term("Heating", &ChangePointFit::heating_at);
  if (profile.thermal && profile.thermal->cooling) add_term("Cooling", &ChangePointFit::cooling_at);
  return {"days", "Day by day", "A day is left out if readings cover less than nine tenths of it.", {chart}};
}

report::Figure temperature_figure(const Profile& profile) {
  std::vector<std::pair<float, float>> days;
  for (std::size_t day = 0; day < profile.grid.days; ++day) {
    if (!std::isnan(profile.daily_celsius[day] + profile.daily_kwh[day]))
      days.emplace_back(profile.daily_celsius[day], profile.daily_kwh[day]);
  }
  std::ranges::sort(days);
  Chart chart{.x_label = "Mean outdoor temperature (°C)",
              .y_label = "Energy (kWh a day)",
              .series = {{"Days", {}, Series::Style::points}, {"Fit"}}};
  for (const auto& [celsius, kwh] : days) {
    chart.x.push_back(celsius);
    chart.series[0].values.push_back(kwh);
    chart.series[1].values.push_back(static_cast<float>(profile.thermal->kwh_at(celsius)));
  }
  if (!profile.thermal->is_fitted()) chart.series.pop_back();
  return {"temperature", "Energy against temperature", "Each point is a day.", {chart}};
}

void add_breakdown(report::Page& page, const Breakdown& breakdown, const Profile& profile) {
  page.lead(headline(breakdown));
  page.section("Where it goes");
  report::Table table{.title = "The breakdown", .rows = breakdown_rows(breakdown), .notes = meter_sentences(profile)};
  std::ranges::copy(remarks_on(breakdown), std::back_inserter(table.notes));
  table.notes.emplace_back(
      "These are estimates from one meter. In four homes of five the true figure lies in the interval. The chance is "
      "that of the home having the load at all.");
  for (const std::size_t n : loads_by_size(breakdown)) {
    const LoadTotal& load = breakdown.loads[n];
    table.bars.push_back({label_of(load), load.kwh, load.low, load.high});
  }
  page.add(table);

  const BreakdownFigures figures(breakdown);
  page.section("When");
  if (figures.months) page.add(*figures.months);
  page.add(figures.typical_day);
  page.section("The record");
  for (const report::Figure& figure : figures.record) page.add(figure);
  if (!profile.thermal || profile.thermal->days == 0) return;
  page.section("Weather");
  if (const Names sentences = weather_sentences(profile); !sentences.empty())
    page.paragraph(fmt::to_string(fmt::join(sentences, " ")));
  page.add(temperature_figure(profile));
}

/// In its place, where the readings are too coarse.
void add_daily_energy(report::Page& page, const Profile& profile) {
  page.section("Energy");
  page.add(report::Table{.title = "Where it goes", .rows = energy_rows(profile)});
  page.add(days_figure(profile));

  page.section("Heating and cooling");
  const std::string verdict = fmt::to_string(fmt::join(thermal_sentences(profile), " "));
  const bool answered = profile.thermal && profile.thermal->verdict >= ChangePointFit::Verdict::none;
  answered ? page.paragraph(verdict) : page.notice(verdict);
  if (profile.thermal && profile.thermal->days > 0) page.add(temperature_figure(profile));
}

}  // namespace

report::Page HomeReport::page(const std::string& title) const {
  report::Page page("Profile of " + title, profile_span(profile));
  breakdown.splitter().sees_loads() ? add_breakdown(page, breakdown, profile) : add_daily_energy(page, profile);
  page.section("Shape");
  page.add(shapes_figure(profile));
  if (!profile.notes.empty()) page.section("How the files were read");
  for (const std::string& note : profile.notes) page.paragraph(note);
  page.section("Waves");
  page.add(report::Table{
      .title = "Fourier series regression",
      .rows = wave_rows(profile),
      .notes = {"Each wave is fitted to the days up to each day. These are means over the days with enough history."}});
  return page;
}

}  // namespace wattsplit::home
