#include "data/home/columns.h"

#include <algorithm>
#include <cmath>

#include "data/home/vocabulary.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

/// Each step that shares some time with one of the stretches becomes missing.
void blank(const Unsound& unsound, const Grid& grid, Column& watts) {
  for (const Stretch& stretch : unsound.stretches)
    grid.for_each_overlap(stretch.start, stretch.end,
                          [&](std::size_t row, Seconds /*seconds*/) { watts[row] = kMissing; });
}

/// Keeps the books for counters, which know what was used while their readings were missing. On the steps that such a
/// gap touches, it sums the energy that the meters vouch for, and at the end takes off what the column shows there.
class GapAccount {
 public:
  GapAccount(std::span<const MeterSum> sums, const Grid& grid) : grid_(grid) {
    for (const MeterSum& sum : sums) {
      for (const auto& [meter, sign] : sum.addends) {
        for (const GapGain& gain : meter->gap_gains()) add(gain, sign);
      }
    }
    add_gains_between_files(sums);
  }

  void add_means(const StepMeans& means, float sign) {
    for_each_touched_row(
        [&](std::size_t row, double& joules) { joules += sign * double{means.watts[row]} * means.seconds[row]; });
  }

  UnplacedEnergy unplaced(const Column& column) && {
    for_each_touched_row([&](std::size_t row, double& joules) {
      if (!std::isnan(column[row])) joules -= double{column[row]} * static_cast<double>(grid_.step);
    });
    UnplacedEnergy energy;
    for (const auto& [last_row, gap] : merged_) energy[last_row] = {gap.joules / kJoulesPerKwh, gap.gained < 0};
    return energy;
  }

 private:
  struct Gap {
    std::size_t first_row = 0;
    double gained = 0;  ///< By the counters, within the gap itself.
    double joules = gained;
  };

  /// One that reaches outside the grid is left out, as nothing tells how much of it belongs within.
  void add(const GapGain& gain, float sign) {
    if (gain.start < grid_.time(0) || gain.end > grid_.time(grid_.rows()) || gain.length() <= 0) return;
    Gap gap{grid_.row_at(gain.start), sign * gain.joules};
    std::size_t last_row = grid_.row_at(gain.end - 1);
    for (auto other = merged_.lower_bound(gap.first_row); other != merged_.end() && other->second.first_row <= last_row;
         other = merged_.erase(other)) {
      gap = {std::min(gap.first_row, other->second.first_row), gap.gained + other->second.gained};
      last_row = std::max(last_row, other->first);
    }
    merged_[last_row] = gap;
  }

  /// A counter runs on from the last row of one month's file to the first row of the next.
  void add_gains_between_files(std::span<const MeterSum> sums) {
    std::map<std::string, std::map<Seconds, MeterSum::Addend>> by_header;
    for (const MeterSum& sum : sums) {
      for (const MeterSum::Addend& addend : sum.addends) {
        if (addend.meter->span()) by_header[addend.meter->channel().header][addend.meter->span()->first] = addend;
      }
    }
    for (const auto& [header, in_order] : by_header) {
      const Meter* before = nullptr;
      for (const auto& [time, addend] : in_order) {
        if (const auto gain = before != nullptr ? addend.meter->gain_since(*before) : std::nullopt)
          add(*gain, addend.sign);
        if (before == nullptr || addend.meter->span()->last > before->span()->last) before = addend.meter;
      }
    }
  }

  template <class Visit>
  void for_each_touched_row(Visit visit) {
    for (auto& [last_row, gap] : merged_) {
      for (std::size_t row = gap.first_row; row <= last_row; ++row) visit(row, gap.joules);
    }
  }

  const Grid& grid_;
  std::map<std::size_t, Gap> merged_;  ///< By their last rows. No two share a row.
};

StepMeans means_of(const MeterSum& sum, const Grid& grid, GapAccount& gaps) {
  std::optional<StepMeans> total;
  for (const auto& [meter, sign] : sum.addends) {
    StepMeans means = meter->means(grid);
    gaps.add_means(means, sign);
    if (total) {
      total->add(means, sign);
      continue;
    }
    if (sign < 0) std::ranges::transform(means.watts, means.watts.begin(), std::negate());
    total = std::move(means);
  }
  return std::move(*total);
}

/// Exports of one meter may overlap, and then they agree, but for rounding and the odd revised reading.
void check_same_meter(const StepMeans& so_far, const StepMeans& next, const MeterSum& sum, const Grid& grid) {
  std::size_t shared = 0, differing = 0, first = 0;
  for (std::size_t row = 0; row < next.watts.size(); ++row) {
    if (2 * (Seconds{so_far.seconds[row]} + next.seconds[row]) <= 3 * grid.step) continue;
    const float a = so_far.watts[row], b = next.watts[row];
    shared += a != 0 || b != 0 ? 1 : 0;
    if (std::abs(a - b) > 0.05F * std::max(std::abs(a), std::abs(b)) + 1 && differing++ == 0) first = row;
  }
  if (differing < kSteadyRun || 4 * differing < shared) return;
  throw InputError(
      "{} differs from another file at {} of the {} steps that both have, from {} on, so they are not of one meter; {}",
      sum.place(), differing, shared, format_time(grid.time(first)),
      sum.source->wording == Wording::flags
          ? "give one meter's files at a time, or put homes in a folder for --homes"
          : R"(give each meter a name of its own, and sum them under "derived" if need be)");
}

/// An inverter's column may have any name. Beside a grid meter, it shows by reading 0 all night and never below.
bool is_own_power(const MeterSum::Addend& addend, const MeterSum& sum) {
  const Channel& channel = addend.meter->channel();
  if (is_production(channel)) return true;
  const auto exports = [&](const MeterSum::Addend& other) {
    return &other != &addend &&
           (other.sign < 0 || other.meter->history().levels().negative > 0 || is_import(other.meter->channel()));
  };
  const Levels& levels = addend.meter->history().levels();
  return addend.sign > 0 && !is_named_mains(channel) && !is_share(channel) && !has_general_name(channel) &&
         !names_an_appliance(channel) && levels.negative == 0 && 4 * levels.zero > levels.covered() &&
         std::ranges::any_of(sum.addends, exports);
}

}  // namespace

Metered power_column(std::span<const MeterSum> sums, const Grid& grid, std::span<const Unsound> unsound) {
  GapAccount gaps(sums, grid);
  StepMeans means = means_of(sums[0], grid, gaps);
  for (const MeterSum& sum : sums.subspan(1)) {
    const StepMeans next = means_of(sum, grid, gaps);
    check_same_meter(means, next, sum, grid);
    means.join(next);
  }
  Metered metered{std::move(means).column(grid.step)};
  for (const Unsound& one : unsound) blank(one, grid, metered.watts);
  for (const MeterSum& sum : sums) {
    for (const auto& [meter, sign] : sum.addends) blank(meter->stalls(), grid, metered.watts);
  }
  metered.unplaced = std::move(gaps).unplaced(metered.watts);
  return metered;
}

std::optional<GridFlows> grid_flows(std::span<const MeterSum> mains, const Grid& grid,
                                    std::span<const Unsound> unsound) {
  std::vector<MeterSum> inward, outward;
  bool differs = false;
  for (const MeterSum& sum : mains) {
    MeterSum in{sum.source}, out{sum.source};
    for (const MeterSum::Addend& addend : sum.addends) {
      if (is_export(addend.meter->channel())) {
        out.addends.push_back({addend.meter, -addend.sign});
      } else if (!is_own_power(addend, sum)) {
        in.addends.push_back(addend);
      }
    }
    if (in.addends.empty()) return std::nullopt;
    differs |= in.addends.size() < sum.addends.size();
    inward.push_back(in);
    if (!out.addends.empty()) outward.push_back(out);
  }
  if (!differs) return std::nullopt;
  return GridFlows{power_column(inward, grid, unsound),
                   outward.empty() ? Metered() : power_column(outward, grid, unsound)};
}

WeatherSeries weather_readings(std::span<const GaugeSum> sums) {
  if (sums.size() == 1 && sums[0].addends.size() == 1 && sums[0].addends[0].second > 0)
    return std::move(sums[0].addends[0].first->series());
  Table all{.columns = {{}}};
  for (const GaugeSum& sum : sums) {
    std::map<Seconds, std::pair<double, std::size_t>> terms;  // A sum counts only at the times that all its terms have.
    for (const auto& [gauge, sign] : sum.addends) {
      gauge->series().for_each([&, factor = sign](Seconds time, float value) {
        terms[time].first += factor * value;
        ++terms[time].second;
      });
    }
    for (const auto& [time, term] : terms) {
      if (term.second < sum.addends.size()) continue;
      all.times.push_back(time);
      all.columns[0].push_back(term.first);
    }
  }
  Clashes averaged;
  sort_rows(all, averaged);
  WeatherSeries series;
  for (std::size_t row = 0; row < all.times.size(); ++row)
    series.add(all.times[row], static_cast<float>(all.columns[0][row]));
  return series;
}

}  // namespace wattsplit::inline data
