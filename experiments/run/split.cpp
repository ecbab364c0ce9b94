#include "experiments/run/split.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/names.h"
#include "support/random.h"

namespace wattsplit::experiments {
namespace {

bool can_be_estimated(const Frame& frame, const Column& mains, int64_t row) {
  return !std::isnan(mains[row]) && !frame.lacks_inputs_at(row);
}

/// The last `share` of the steps that have readings. `by_time` is that share of all the steps, and it stands if it is
/// as good: so that a few lost readings do not move the test part. Nor does a day that the spec excludes.
Rows last_share_of_readings(const HomeData& home, double share, const Rows& by_time) {
  constexpr double kAsGood = 0.001;
  const Frame& frame = home.frame;
  const Column& mains = frame.column("mains");
  std::vector<bool> counts(frame.grid.rows());
  for (int64_t row = 0; row < std::ssize(counts); ++row) counts[row] = can_be_estimated(frame, mains, row);
  for (const Day day : home.spec.exclude)
    std::fill(counts.begin() + frame.grid.first_row_of(day), counts.begin() + frame.grid.first_row_of(day + 1), true);
  double all = 0, within = 0;
  for (auto row = static_cast<int64_t>(frame.span_begin); row < by_time.end; ++row) {
    if (counts[row]) ++all, within += row >= by_time.begin ? 1 : 0;
  }
  if (std::abs(within - share * all) <= kAsGood * all + 0.5) return by_time;
  Rows rows{by_time.end, by_time.end};
  for (int64_t wanted = std::llround(share * all); wanted > 0;) wanted -= counts[--rows.begin] ? 1 : 0;
  return rows;
}

Rows test_rows(const HomeData& home, const Json& test) {
  const auto begin = static_cast<int64_t>(home.frame.span_begin), end = static_cast<int64_t>(home.frame.span_end);
  if (test.is_number()) return {end - std::llround(test.get<double>() * static_cast<double>(end - begin)), end};
  if (test.contains("homes"))
    return std::ranges::count(test.at("homes").get<Names>(), home.name) > 0 ? Rows{begin, end} : Rows{};
  const Day from = parse_date(test.at("from").get<std::string>()), to = parse_date(test.at("to").get<std::string>());
  if (to < from) throw InputError("it ends before it starts");
  const auto row = [&](Day day) { return std::clamp<int64_t>(home.frame.grid.first_row_of(day), begin, end); };
  return {row(from), row(to + 1)};
}

/// A day of one home that has something to learn from.
struct TrainingDay {
  HomeData* home;
  std::size_t day;
};

/// Marks the metered steps as test or training, and lists the training days.
void mark_steps(HomeData& home, const Names& targets, std::vector<TrainingDay>& days) {
  const Column& mains = home.frame.column("mains");
  std::vector<const Column*> loads;
  for (const std::string& target : targets) loads.push_back(&home.frame.column(target));
  home.parts.assign(mains.size(), Part::none);
  for (int64_t row = 0; row < std::ssize(mains); ++row) {
    if (!can_be_estimated(home.frame, mains, row)) continue;
    if (row >= home.test.begin && row < home.test.end) {
      home.parts[row] = Part::test;
    } else if (std::ranges::any_of(loads, [&](const Column* load) { return !std::isnan((*load)[row]); })) {
      home.parts[row] = Part::training;
      const std::size_t day = row / home.frame.grid.steps_per_day();
      if (days.empty() || days.back().home != &home || days.back().day != day) days.push_back({&home, day});
    }
  }
}

bool has_readings(const std::vector<HomeData>& homes, Part part, const std::string& name) {
  for (const HomeData& home : homes) {
    const Column& column = home.frame.column(name);
    for (std::size_t row = 0; row < column.size(); ++row) {
      if (home.parts[row] == part && !std::isnan(column[row])) return true;
    }
  }
  return false;
}

}  // namespace

bool split_homes(std::vector<HomeData>& homes, const Spec& spec) {
  const Json& split = spec.json.at("split");
  const Names targets = spec.targets();
  bool moved = false;
  const Json& test = split.at("test");
  Names names;
  for (const HomeData& home : homes) names.push_back(home.name);
  for (const std::string name : test.contains("homes") ? test.at("homes") : Json::array()) {
    if (std::ranges::count(names, name) > 0) continue;
    throw InputError("split.test.homes: there is no home \"{}\"; did you mean \"{}\"?", name,
                     nearest_name(name, names));
  }
  std::vector<TrainingDay> days;
  for (HomeData& home : homes) {
    home.test = in_context("split.test", [&] { return test_rows(home, test); });
    if (test.is_number() && !spec.by_first_rules) {
      const Rows by_time = std::exchange(home.test, last_share_of_readings(home, test, home.test));
      moved |= home.test.begin != by_time.begin;
    }
    mark_steps(home, targets, days);
  }
  if (test != 0 && !has_readings(homes, Part::test, "mains")) {
    const Frame& frame = homes.front().frame;
    throw InputError("split.test: the test part is empty; the readings run from {} to {}",
                     format_time(frame.grid.time(frame.span_begin)), format_time(frame.grid.time(frame.span_end)));
  }

  if (const double share = split.at("validation"); share > 0 && !days.empty()) {
    if (days.size() == 1)
      throw InputError("split.validation: only one day is left to train on; set this to 0, or give more days");
    Random(split.at("seed")).shuffle(days);
    days.resize(std::clamp<std::size_t>(std::llround(share * static_cast<double>(days.size())), 1, days.size() - 1));
    for (const auto& [home, day] : days) {
      const std::size_t steps = home->frame.grid.steps_per_day();
      std::ranges::replace(std::span(home->parts).subspan(day * steps, steps), Part::training, Part::validation);
    }
  }
  for (const std::string& target : targets) {
    if (!has_readings(homes, Part::training, target)) {
      throw InputError("split: the training part is empty: it has no step with readings of both the mains and \"{}\"",
                       target);
    }
  }
  return moved;
}

}  // namespace wattsplit::experiments
