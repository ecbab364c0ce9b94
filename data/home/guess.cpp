// A whole home, for a spec that its user will read and correct. So this guess takes the likeliest mains, even in doubt.

#include "data/home/guess.h"

#include <fmt/format.h>

#include <algorithm>

#include "data/home/candidates.h"
#include "data/load.h"
#include "data/table/text.h"

namespace wattsplit::inline data {
namespace {

using namespace guessing;

/// The columns whose sum is the mains: as the format labels them; else the shares of the import; else the largest, as
/// no part uses more than the whole. Energy is compared by the reading, so that gaps do not count against a column.
Candidates choose_mains(const Candidates& power) {
  Candidates mains = those_that(power, is_labelled_mains);
  if (!mains.empty()) return mains;
  Candidates loads = those_that(power, std::not_fn(is_production));
  if (loads.empty()) loads = power;
  const Candidates named = those_that(loads, is_named_mains);
  mains = those_that(named, is_share);
  const auto is_like_first = [&](const Candidate& column) { return column.report.unit == mains[0].report.unit; };
  if (mains.size() > 1 && mains.size() == named.size()) return those_that(mains, is_like_first);
  const auto size = [](const Candidate& column) {
    return std::pair(column.report.kind == Measure::active,
                     column.energy() / static_cast<double>(column.report.readings));
  };
  return {std::ranges::max(named.empty() ? loads : named, {}, size)};
}

/// Empty unless it is weather that bears on a home's loads.
std::string weather_name(const Candidate& column) {
  const std::string& words = column.words();
  if (has_word(words, {"dew", "dewpoint", "apparent", "direct", "diffuse"})) return {};
  if (has_word(words, {"temp", "temperature"}) || words.find("°C") != std::string::npos) return "temperature";
  if (has_word(words, {"irradiance", "radiation", "ghi"})) return "irradiance";
  return {};
}

/// True of "kettle (active energy)" beside "kettle".
bool is_detail(const Candidate& column, const Candidates& all) {
  return std::ranges::any_of(
      all, [&](const Candidate& other) { return column.report.header.starts_with(other.report.header + " ("); });
}

void add_targets(GuessedHome& guess, const Candidates& power, const Candidates& mains) {
  std::vector<SourceColumn>& columns = guess.home.sources[0].columns;
  for (const Candidate& column : power) {
    if (std::ranges::count(columns[0].headers, column.report.header) > 0) continue;
    // Unless a format names it, apparent power beside an active mains is another view of the same meter.
    const bool is_second_view = column.label.empty() && column.report.kind > mains[0].report.kind;
    if (column.energy() == 0 || is_production(column) || is_import(column) || is_second_view ||
        is_detail(column, power)) {
      guess.notes.push_back(
          fmt::format("left out {}, which is always 0 or is no load of its own", in_quotes(column.report.header)));
      continue;
    }
    std::string name = target_name(column);
    for (int copy = 2; std::ranges::count(guess.targets, name) > 0; ++copy) {
      name = fmt::format("{}_{}", target_name(column), copy);
    }
    columns.push_back({name, {column.report.header}});
    guess.targets.push_back(name);
  }
}

}  // namespace

GuessedHome guess_home(const Source& source, const std::optional<std::string>& timezone) {
  const Catalogue catalogue(source);
  GuessedHome guess;
  guess.home.timezone = timezone ? timezone : catalogue.recordings()[0]->local_zone;
  const Inspection inspection = inspect(source, guess.home.timezone);
  const Candidates all = candidates_of(inspection, catalogue);
  const Candidates power = those_that(
      all, [](const Candidate& column) { return column.report.kind <= Measure::apparent && column.report.energy_kwh; });
  check_for_power(power, source, inspection);
  guess.notes = inspection.notes;
  guess.home.step =
      catalogue.recordings()[0]->shares_times ? step_for_interval(inspection.step) : step_for_meters(inspection.step);

  const Candidates mains = choose_mains(power);
  std::vector<SourceColumn>& columns = guess.home.sources.emplace_back(source).columns;
  columns = {{guess.mains, headers_in(mains)}};
  guess.notes.push_back(fmt::format("took \"{}\" for the mains", fmt::join(columns[0].headers, "\" + \"")));
  add_targets(guess, power, mains);
  for (const Candidate& column : all) {
    const std::string name = column.report.kind == Measure::weather ? weather_name(column) : "";
    if (name.empty() || std::ranges::count(columns, name, &SourceColumn::name) > 0) continue;
    columns.push_back({name, {column.report.header}, {}, Quantity::weather});
    guess.weather.push_back(name);
  }
  return guess;
}

}  // namespace wattsplit::inline data
