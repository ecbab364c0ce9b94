#include "data/home/mains.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/home/vocabulary.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

using Candidates = std::vector<ChannelReadings*>;

template <class Test>
Candidates those_that(Candidates columns, Test test) {
  std::erase_if(columns, [&](const ChannelReadings* column) { return !test(*column); });
  return columns;
}

/// Keeps those that pass the test, unless none does. Says whether any did.
template <class Test>
bool prefer(Candidates& columns, Test test) {
  Candidates passed = those_that(columns, test);
  if (passed.empty()) return false;
  columns = std::move(passed);
  return true;
}

/// A test of a channel's name, as one of its readings.
auto by_name(bool (*test)(const Channel&), bool wanted = true) {
  return [=](const ChannelReadings& column) { return test(column.channel) == wanted; };
}

bool holds_power(const ChannelReadings& column) { return !is_energy(column.meter->unit()); }

/// Over the time that it has readings, so that gaps do not count against a column. 0 for a counter of no known unit.
double mean_power(const ChannelReadings& column) {
  const Meter& meter = *column.meter;
  const auto seconds = static_cast<double>(meter.history().levels().covered());
  return meter.fault() || seconds == 0 ? 0 : meter.joules() / seconds;
}

bool is_within(double share, double value, double of) { return std::abs(value - of) < share * std::abs(of); }

/// A meter of three phases gives each of them, and their total under any name.
bool narrow_to_total(Candidates& columns) {
  const Candidates shares = those_that(columns, by_name(is_share));
  const Candidates& parts = shares.size() >= 2 ? shares : columns;
  double sum = 0;
  for (const ChannelReadings* part : parts) sum += mean_power(*part);
  const Candidates totals = those_that(columns, [&](const ChannelReadings& column) {
    const bool is_among_them = std::ranges::count(parts, &column) > 0;
    const double others = sum - (is_among_them ? mean_power(column) : 0);
    return !is_share(column.channel) && !names_an_appliance(column.channel) &&
           parts.size() >= (is_among_them ? 4 : 2) && is_within(0.02, others, mean_power(column));
  });
  if (totals.size() == 1) columns = totals;
  return totals.size() == 1;
}

/// False if the columns stay in doubt.
bool narrow_to_mains(Candidates& columns) {
  if (prefer(columns, by_name(is_labelled_mains))) return true;
  const bool named = prefer(columns, by_name(is_named_mains));
  const bool general = !named && prefer(columns, by_name(has_general_name));
  prefer(columns, [](const ChannelReadings& column) { return column.channel.measure == Measure::active; });
  if (Candidates alike = columns; prefer(alike, holds_power) && narrow_to_total(alike)) return (columns = alike), true;
  if (narrow_to_total(columns)) return true;

  Candidates shares = those_that(columns, by_name(is_share));
  const Candidates wholes = those_that(columns, by_name(is_share, false));
  const bool has_only_shares =
      wholes.empty() || (shares.size() >= 2 && those_that(wholes, by_name(names_an_appliance, false)).empty());
  if (has_only_shares && those_that(shares, by_name(names_an_appliance)).empty()) {
    prefer(columns = shares, holds_power);
    return columns.size() <= 3;
  }
  if (named || general) columns = wholes;
  // A counter of no known unit has no known energy. Beside a mere sub-meter it may yet be the mains.
  prefer(columns, [&](const ChannelReadings& column) {
    return mean_power(column) != 0 || (column.meter->fault() && !named && !general);
  });
  prefer(columns, [](const ChannelReadings& column) { return column.meter->history().levels().plateaus != 1; });
  if (general) prefer(columns, by_name(is_net, false));
  // One meter may give both its total and what that gained, and the total's stamps leave no doubt.
  if (columns.size() == 2 && is_within(0.05, mean_power(*columns[1]), mean_power(*columns[0])) &&
      !holds_power(*columns[0]) && !holds_power(*columns[1]))
    prefer(columns, [](const ChannelReadings& column) { return column.meter->is_counter(); });
  // Or both its power and its energy.
  if (columns.size() == 2 && holds_power(*columns[0]) != holds_power(*columns[1]) &&
      is_within(0.2, mean_power(*columns[1]), mean_power(*columns[0]))) {
    prefer(columns, holds_power);
  }
  return columns.size() == 1;
}

bool is_meter(const Channel& channel) { return channel.listed && channel.measure <= Measure::apparent; }
bool is_outflow(const Channel& channel) {
  return !is_labelled_mains(channel) && (is_production(channel) || is_export(channel));
}

[[noreturn]] void refuse_for_lack_of_meters(const Source& source) {
  std::vector<std::string> made;
  for (const Channel& channel : source.open()->channels()) {
    if (is_meter(channel) && is_outflow(channel)) made.push_back(in_quotes(channel.header));
  }
  if (made.empty())
    throw InputError("{}: found no column with two or more readings of power or energy", source.file.string());
  throw InputError(
      "{}: it holds what a home made or exported ({}), and not what it used; if that is the mains all the same, "
      "say so with {}",
      source.file.string(), fmt::join(made, ", "), source.naming("mains", "HEADER"));
}

}  // namespace

std::vector<std::size_t> mains_candidates(const Catalogue& catalogue, std::span<const std::size_t> taken) {
  std::vector<std::size_t> labelled, named, all;
  for (std::size_t i = 0; i < catalogue.channels().size(); ++i) {
    const Channel& channel = catalogue.channels()[i];
    if (!is_meter(channel) || is_outflow(channel) || std::ranges::count(taken, i) > 0) continue;
    all.push_back(i);
    if (is_labelled_mains(channel)) labelled.push_back(i);
    if (is_named_mains(channel) || has_general_name(channel)) named.push_back(i);
  }
  return !labelled.empty() ? labelled : !named.empty() ? named : all;
}

Candidates find_mains(const Source& source, Candidates candidates, InDoubt in_doubt) {
  const std::string file = source.file.string(), naming = source.naming("mains", "HEADER");
  if (candidates.empty()) refuse_for_lack_of_meters(source);
  const Candidates all = candidates;
  if (!prefer(candidates, [](const ChannelReadings& column) { return column.readings() >= 2; })) {
    throw InputError(
        "{}: {} would be the mains, but has fewer than two readings; if another column is, name it with {}", file,
        join_headers(all, ", "), naming);
  }
  // A column with readings in under a tenth of the rows gives way to a full one of its kind, but not to a sub-meter.
  if (has_general_name(all[0]->channel) || is_named_mains(all[0]->channel))
    prefer(candidates, [](const ChannelReadings& column) { return 10 * column.readings() > column.missing; });

  const bool settled = narrow_to_mains(candidates);
  const bool may_be_whole = !those_that(candidates, by_name(names_an_appliance, false)).empty();
  if (!may_be_whole && !is_labelled_mains(candidates[0]->channel) && !is_named_mains(candidates[0]->channel)) {
    throw InputError("{}: no column is the whole of a home's use, to judge by names like {}; if one is, say so with {}",
                     file, join_headers(candidates, ", "), naming);
  }
  if (settled) return candidates;
  if (in_doubt == InDoubt::refuse) {
    throw InputError(
        "{}: nothing tells which is the mains, of {}; name it with {}, {}", file, join_headers(candidates, ", "),
        naming, source.wording == Wording::flags ? "and repeat that to sum several" : "or give a list to sum several");
  }
  prefer(candidates, by_name(names_an_appliance, false));
  return {
      std::ranges::max(candidates, {}, [](const ChannelReadings* column) { return std::abs(mean_power(*column)); })};
}

Candidates find_whole(Candidates columns) {
  std::erase_if(columns, [](const ChannelReadings* column) { return mean_power(*column) == 0; });
  return !columns.empty() && narrow_to_mains(columns) ? columns : Candidates();
}

std::string note_on_mains(const Source& source, std::span<ChannelReadings* const> mains) {
  return fmt::format("{}: took {} for the mains{}", source.file.string(), join_headers(mains, " + "),
                     mains[0]->meter->states_unit() ? "" : ", in W since nothing states its unit");
}

std::string join_headers(std::span<ChannelReadings* const> columns, std::string_view separator) {
  constexpr std::size_t kMostShown = 8;
  std::vector<std::string> headers;
  for (const ChannelReadings* column : columns.first(std::min(columns.size(), kMostShown)))
    headers.push_back(in_quotes(column->channel.header));
  if (columns.size() > kMostShown) headers.push_back(fmt::format("{} more", columns.size() - kMostShown));
  return fmt::to_string(fmt::join(headers, separator));
}

}  // namespace wattsplit::inline data
