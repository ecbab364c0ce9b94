// The mains of a file that a model is applied to. Nobody checks this guess, so it gives up where there is doubt.

#include <fmt/format.h>

#include <algorithm>

#include "data/home/candidates.h"
#include "data/home/guess.h"
#include "data/table/layout.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

using namespace guessing;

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
  const bool states_unit = source.unit || catalogue.channel(guess.headers[0]).unit;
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

}  // namespace wattsplit::inline data
