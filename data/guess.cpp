#include "data/guess.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/catalogue.h"
#include "data/formats/houses.h"
#include "data/inspect.h"
#include "data/load.h"
#include "data/text.h"
#include "support/error.h"

namespace wattsplit {
namespace {

/// A column that has readings.
struct Candidate {
  ColumnReport report;
  std::string label;  ///< The format's, if it has one.

  double energy() const { return std::abs(report.energy_kwh.value_or(0)); }
  const std::string& words() const { return label.empty() ? report.header : label; }
};
using Candidates = std::vector<Candidate>;

template <class Test>
Candidates those_that(Candidates all, Test test) {
  std::erase_if(all, std::not_fn(test));
  return all;
}

/// "heat_pump" from "Heat pump power (kW)" or "sensor.heat_pump_energy".
std::string target_name(const Candidate& column) {
  const std::string spaced = spaced_words(column.words());
  std::vector<std::string_view> words = words_of(spaced);
  std::erase_if(words, [](std::string_view word) {
    return unit_in_header(word) || has_word(word, {"sensor", "power", "energy", "active", "apparent"});
  });
  const std::string name = usual_name(fmt::to_string(fmt::join(words, "_")));
  return name.empty() || name == "mains" || name == "time" || name == "home" ? "load" : name;
}

bool is_production(const Candidate& column) {
  return has_word(column.words(), {"export", "exported", "returned", "injectie", "injection", "feed in", "pv",
                                   "generation", "production"}) ||
         (has_word(column.words(), {"solar"}) && !has_word(column.words(), {"pump"}));
}

bool is_import(const Candidate& column) {
  return has_word(column.words(), {"import", "imported", "afname", "offtake", "mains"}) ||
         target_name(column) == "grid" ||
         has_word(column.words(), {"from grid", "grid consumption", "grid l1", "grid l2", "grid l3"});
}

/// True of one tariff's or one phase's share, such as "Import T1".
bool is_share(const Candidate& column) {
  return has_word(column.report.header,
                  {"t1", "t2", "t3", "l1", "l2", "l3", "1", "2", "3", "dag", "nacht", "day", "night"});
}

bool is_labelled_mains(const Candidate& column) { return usual_name(column.label) == "mains"; }

bool is_named_mains(const Candidate& column) {
  return is_import(column) || has_word(column.words(), {"aggregate", "whole house", "whole home"});
}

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

std::vector<std::string> headers_in(const Candidates& columns) {
  std::vector<std::string> headers;
  headers.reserve(columns.size());
  for (const Candidate& column : columns) headers.push_back(column.report.header);
  return headers;
}

Candidates candidates_of(const Inspection& inspection, const Catalogue& catalogue) {
  Candidates all;
  for (const ColumnReport& report : inspection.columns) {
    const std::string& label = catalogue.channels()[catalogue.terms(report.header)[0].channel].label;
    // A sub-meter that covers under a tenth of the rows would leave little to learn from.
    if (10 * report.readings > report.missing) all.push_back({report, label});
  }
  return all;
}

void check_for_power(const Candidates& power, const Source& source, const Inspection& inspection) {
  if (power.empty() || inspection.step == 0) {
    throw InputError("{}: found no column with two or more readings of power or energy{}{}", source.file.string(),
                     inspection.notes.empty() ? "" : ". ", fmt::join(inspection.notes, ". "));
  }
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

/// Keeps those that pass the test, unless none does. Says whether any did.
template <class Test>
bool prefer(Candidates& columns, Test test) {
  Candidates passed = those_that(columns, test);
  if (passed.empty()) return false;
  columns = std::move(passed);
  return true;
}

/// True of "Power (W)" and "Total kWh", which name no load in particular.
bool has_general_name(const Candidate& column) {
  const std::string name = target_name(column);
  return std::ranges::all_of(words_of(name), [](std::string_view word) {
    return has_word(word, {"load", "total", "house", "household", "home", "main", "net", "global", "meter", "site",
                           "consumption", "usage", "demand", "electricity"});
  });
}

/// True of one phase's or one tariff's share, whatever the rest of its name.
bool is_phase_or_tariff(const Candidate& column) {
  const std::string& header = column.report.header;
  return has_word(header, {"l1", "l2", "l3", "t1", "t2", "t3", "phase", "tariff"}) || header.ends_with("(A)") ||
         header.ends_with("(B)") || header.ends_with("(C)");
}

bool holds_power(const Candidate& column) { return !column.report.unit.ends_with('h'); }

/// Narrows the loads down to the mains. False if they stay in doubt.
bool narrow_to_mains(Candidates& loads) {
  if (prefer(loads, is_labelled_mains)) return true;
  const bool named = prefer(loads, is_named_mains);
  const bool general = !named && prefer(loads, has_general_name);
  prefer(loads, [](const Candidate& column) { return column.report.kind == Measure::active; });
  const auto is_part = [&](const Candidate& column) {
    return is_phase_or_tariff(column) || (named && is_share(column));
  };
  if (std::ranges::all_of(loads, is_part)) {
    prefer(loads, holds_power);
    return loads.size() <= 3;
  }
  if (named) prefer(loads, std::not_fn(is_part));
  // A counter of no known unit has no known energy. Beside a mere sub-meter it may yet be the mains.
  prefer(loads, [&](const Candidate& column) {
    return column.energy() > 0 || (!column.report.energy_kwh && !named && !general);
  });
  // One meter may give both its power and its energy.
  if (loads.size() == 2 && holds_power(loads[0]) != holds_power(loads[1]) &&
      std::abs(loads[0].energy() - loads[1].energy()) < 0.2 * loads[0].energy()) {
    prefer(loads, holds_power);
  }
  return loads.size() == 1;
}

std::string list_of(const Candidates& columns, std::string_view separator) {
  constexpr std::size_t kMostShown = 8;
  std::vector<std::string> headers;
  for (const Candidate& column : columns) {
    if (headers.size() < kMostShown) headers.push_back(in_quotes(column.report.header));
  }
  if (columns.size() > kMostShown) headers.push_back(fmt::format("{} more", columns.size() - kMostShown));
  return fmt::to_string(fmt::join(headers, separator));
}

}  // namespace

GuessedMains guess_mains(const Source& source, const std::optional<std::string>& timezone,
                         const std::vector<std::string>& taken) {
  const Catalogue catalogue(source);
  const std::string file = source.file.string();
  GuessedMains guess{.timezone = timezone ? timezone : catalogue.recordings()[0]->local_zone};
  const Inspection inspection = inspect(source, guess.timezone);
  Candidates all = candidates_of(inspection, catalogue);
  std::erase_if(all, [&](const Candidate& column) { return !matching_headers(taken, column.report.header).empty(); });
  const Candidates power =
      those_that(all, [](const Candidate& column) { return column.report.kind <= Measure::apparent; });
  check_for_power(power, source, inspection);
  Candidates mains = those_that(power, std::not_fn(is_production));
  if (mains.empty()) {
    throw InputError(
        "{}: it holds what a home made or exported ({}), and not what it used; if that is the mains all the same, "
        "say so with --column mains=HEADER",
        file, list_of(power, ", "));
  }
  if (!narrow_to_mains(mains)) {
    throw InputError(
        "{}: nothing tells which is the mains, of {}; name it with --column mains=HEADER, and repeat that to sum "
        "several",
        file, list_of(mains, ", "));
  }
  if (!mains[0].report.energy_kwh) {
    throw InputError(
        "{}: {} keeps rising, like a meter's running total, but nothing states its unit; give --unit kWh or Wh", file,
        list_of(mains, ", "));
  }
  guess.headers = headers_in(mains);
  const bool states_unit = source.unit || catalogue.channels()[catalogue.terms(guess.headers[0])[0].channel].unit;
  guess.notes.push_back(fmt::format("{}: took {} for the mains{}", file, list_of(mains, " + "),
                                    states_unit ? "" : ", in W since nothing states its unit"));
  const Candidates made = those_that(power, [&](const Candidate& column) {
    return is_production(column) && 100 * column.energy() > mains[0].energy();
  });
  if (!made.empty()) {
    guess.notes.push_back(
        fmt::format("{}: to judge by {}, the home makes power, and what it uses of that does not pass the meter", file,
                    list_of(made, ", ")));
  }
  return guess;
}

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

}  // namespace wattsplit
