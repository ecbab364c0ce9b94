#include "home/breakdown/breakdown.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/home/totals.h"
#include "data/power/units.h"
#include "data/table/layout.h"
#include "support/error.h"

namespace wattsplit::home {
namespace {

using household::kSolar;
using household::Load;

/// For each part, over the whole record.
struct PartSums {
  std::array<double, kParts> kwh{};
  std::array<double, kParts> imported_kwh{};

  explicit PartSums(const Splitter& splitter) {
    const Frame& frame = splitter.frame();
    const Column& mains = frame.column("mains");
    const double kwh_per_watt = static_cast<double>(frame.grid.step) / kJoulesPerKwh;
    for (std::size_t day = 0, row = 0; day < frame.grid.days; ++day) {
      const StepMatrix watts = splitter.split_day(day);
      for (int64_t step = 0; step < watts.steps; ++step, ++row) {
        const float use = splitter.use()[row];
        if (std::isnan(use)) continue;
        // Own solar power is free, and each load gets its share of it.
        const double imported = use > 0 ? imported_share(frame, row) * std::max(mains[row], 0.0F) / use : 0;
        for (std::size_t part = 0; part < kParts; ++part) {
          const double energy = watts.at(step, static_cast<int>(part)) * kwh_per_watt;
          kwh[part] += energy;
          imported_kwh[part] += energy * imported;
        }
      }
    }
  }
};

/// A load's energy is 0 if the home lacks it, so the interval reaches down to 0 unless that has less than a tenth's
/// chance, and is 0 alone if it has over nine tenths.
LoadTotal total_of(Load load, double kwh, const Finding& finding, const household::Calibration& calibration) {
  LoadTotal total{.part = load, .kwh = kwh, .present = finding.chance, .evidence = finding.evidence};
  household::Evidence& evidence = total.evidence;
  if (finding.counts() && evidence.kwh > 0) evidence = {evidence.logit, kwh, evidence.doubt_kwh * kwh / evidence.kwh};
  const double spread = household::Calibration::spread_kwh(evidence);
  if (finding.chance > 0.9) total.low = std::clamp(evidence.kwh + calibration.interval[0] * spread, 0.0, kwh);
  if (finding.chance > 0.1) total.high = std::max(evidence.kwh + calibration.interval[1] * spread, kwh);
  return total;
}

/// What the named loads have too much, `other` has too little. Their errors are taken to be independent.
void set_interval_of_other(LoadTotal& other, std::span<const LoadTotal> named, const LoadTotal& solar) {
  double below = std::pow(solar.kwh - solar.low, 2), above = std::pow(solar.high - solar.kwh, 2);
  for (const LoadTotal& load : named)
    below += std::pow(load.high - load.kwh, 2), above += std::pow(load.kwh - load.low, 2);
  other.low = std::max(other.kwh - std::sqrt(below), 0.0);
  other.high = other.kwh + std::sqrt(above);
}

Names notes_on(const Splitter& splitter, const Totals& totals) {
  const Frame& frame = splitter.frame();
  const Column& mains = frame.column("mains");
  Names notes;
  if (frame.counts_coarsely && frame.grid.step <= kHour) {
    notes.push_back(fmt::format("The meter counts in such large units that {} cannot be told.",
                                splitter.sees_loads() ? "appliances" : "loads"));
  }
  const auto zeros = static_cast<double>(std::ranges::count(mains, 0.0F) * frame.grid.step) / kHour;
  const auto metered =
      static_cast<double>(std::ranges::count_if(mains, [](float watts) { return !std::isnan(watts); }) *
                          frame.grid.step) /
      kHour;
  if (splitter.meters_solar()) return notes;
  if (splitter.finding(kSolar).counts() && totals.exported_kwh == 0) {
    notes.emplace_back(
        "The readings look like those of a home with solar panels whose meter counts only imports. What "
        "the panels made is then mostly unseen, and a column of exports would tell it far better.");
  } else if (splitter.sees_loads() && !splitter.finding(kSolar).counts() && zeros > metered / 100 &&
             !frame.counts_coarsely) {
    notes.push_back(
        fmt::format("The mains is exactly 0 for {:.0f} hours, and no solar panels show. A battery would do "
                    "that. If the meter was down instead, give --missing 0.",
                    zeros));
  }
  if (splitter.sees_loads() && !place_of(frame.zone)) {
    notes.emplace_back(
        "Without a named time zone, such as Europe/London, the stamps are taken for local time in the "
        "northern hemisphere. Giving the zone helps to tell heating, cooling and solar power.");
  }
  return notes;
}

}  // namespace

void BreakdownOptions::set_without(const Names& loads, std::string_view setting) {
  const Names known(household::kLoadNames.begin(), household::kLoadNames.end());
  for (const std::string& name : loads) {
    const std::vector<std::size_t> found = matching_headers(known, name == "car" ? "ev" : name);
    if (found.empty())
      throw InputError("{} {}: there is no such load; did you mean {}? They are {}", setting, name,
                       nearest_name(name, known), fmt::join(known, ", "));
    without.set(found[0]);
  }
}

Breakdown::Breakdown(const Frame& frame, const household::HouseholdModels& models, const BreakdownOptions& options,
                     const Hardware& hardware)
    : splitter_(frame, models, options.without, hardware) {
  PartSums sums(splitter_);
  Totals totals;
  totals.add(frame, 0, frame.grid.rows());
  // What a counter gained across a gap was used, but at no known step and by no known load.
  double placed_imports = 0;
  for (const auto& [row, gap] : frame.unplaced) sums.kwh[kOther] += gap.runs_backwards ? 0 : gap.kwh;
  for (std::size_t part = 0; part < kParts; ++part) placed_imports += part == kSolar ? 0 : sums.imported_kwh[part];
  sums.imported_kwh[kOther] += totals.imported_kwh - placed_imports;

  const auto total = [&](Load load) {
    return total_of(load, sums.kwh[load], splitter_.finding(load), models.calibration(load));
  };
  solar = total(kSolar);
  if (splitter_.meters_solar()) solar.low = solar.high = solar.kwh;
  if (splitter_.sees_loads()) {
    const double kwh = sums.kwh[kAlwaysOn];
    loads.push_back({kAlwaysOn, kwh, kwh * splitter_.always_on_range()[0], kwh * splitter_.always_on_range()[1]});
  }
  for (std::size_t load = 0; load < household::kLoads; ++load) {
    if (load != kSolar && splitter_.finding(Load(load)).shows) loads.push_back(total(Load(load)));
  }
  LoadTotal other{kOther, sums.kwh[kOther]};
  set_interval_of_other(other, loads, solar);
  loads.push_back(other);

  const double price = options.price.value_or(kMissing);
  for (LoadTotal& load : loads) consumed_kwh += load.kwh, load.cost = price * sums.imported_kwh[load.part];
  for (LoadTotal& load : loads) load.high = load.part == kOther ? load.high : std::min(load.high, consumed_kwh);
  cost = price * totals.imported_kwh;
  // Solar power's cost is below 0: it is what the part that the home used would have cost.
  solar.cost = price * std::min(totals.imported_kwh - consumed_kwh, 0.0);
  notes = notes_on(splitter_, totals);
}

Names Breakdown::columns() const {
  Names names;
  for (const LoadTotal& load : loads) names.emplace_back(load.name());
  names.emplace_back(solar.name());
  return names;
}

void Breakdown::for_each_day(const std::function<void(const Prediction&)>& use) const {
  const Frame& frame = splitter_.frame();
  const std::size_t steps = frame.grid.steps_per_day();
  for (std::size_t day = frame.span_begin / steps; day * steps < frame.span_end; ++day) {
    const StepMatrix all = splitter_.split_day(day);
    const Rows rows{static_cast<int64_t>(std::max(day * steps, frame.span_begin)),
                    static_cast<int64_t>(std::min((day + 1) * steps, frame.span_end))};
    Prediction piece{"", frame.grid, rows, {rows.size(), static_cast<int>(loads.size()) + 1}};
    float* out = piece.watts.values.data();
    for (auto step = static_cast<int64_t>(rows.begin - day * steps), end = step + rows.size(); step < end; ++step) {
      for (const LoadTotal& load : loads) *out++ = all.at(step, static_cast<int>(load.part));
      *out++ = all.at(step, kSolar);
    }
    use(piece);
  }
}

void Breakdown::write_steps(const std::function<void(std::string_view)>& write) const {
  const Names names = columns();
  std::string text;
  bool is_first = true;
  for_each_day([&](const Prediction& day) {
    write_predictions({&day, 1}, names, [&](std::string_view rows) { text += rows; }, std::exchange(is_first, false));
    if (text.size() > 1 << 18) write(text), text.clear();
  });
  write(text);
}

}  // namespace wattsplit::home
