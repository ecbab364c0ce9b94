#include "data/home/totals.h"

#include <cmath>

#include "data/power/units.h"

namespace wattsplit::inline data {
namespace {

struct Flows {
  double forward = 0;
  double backward = 0;
  double unplaced = 0;
};

/// In kWh.
Flows flows_of(const Column& watts, const UnplacedEnergy& unplaced, Seconds step, std::size_t begin, std::size_t end) {
  Flows flows;
  if (watts.empty()) return flows;
  for (std::size_t row = begin; row < end; ++row) {
    flows.forward += watts[row] > 0 ? watts[row] : 0;
    flows.backward -= watts[row] < 0 ? watts[row] : 0;
  }
  const double kwh_per_watt = static_cast<double>(step) / kJoulesPerKwh;
  flows = {flows.forward * kwh_per_watt, flows.backward * kwh_per_watt};
  for (auto gap = unplaced.lower_bound(begin); gap != unplaced.end() && gap->first < end; ++gap) {
    (gap->second.runs_backwards ? flows.backward : flows.forward) +=
        gap->second.runs_backwards ? -gap->second.kwh : gap->second.kwh;
    flows.unplaced += gap->second.kwh;
  }
  return flows;
}

}  // namespace

void Totals::add(const Frame& frame, std::size_t begin, std::size_t end) {
  const Seconds step = frame.grid.step;
  const Flows mains = flows_of(frame.column("mains"), frame.unplaced, step, begin, end);
  used_kwh += mains.forward;
  net_kwh += mains.forward - mains.backward;
  unplaced_kwh += mains.unplaced;
  const std::optional<GridFlows>& grid = frame.grid_flows;
  const Flows in = grid ? flows_of(grid->in.watts, grid->in.unplaced, step, begin, end) : mains;
  const Flows out = grid ? flows_of(grid->out.watts, grid->out.unplaced, step, begin, end) : Flows();
  imported_kwh += in.forward;
  exported_kwh += in.backward + out.forward;
}

float imported_share(const Frame& frame, std::size_t row) {
  if (!frame.grid_flows) return 1;
  const float used = frame.column("mains")[row];
  return used > 0 ? std::clamp(frame.grid_flows->in.watts[row] / used, 0.0F, 1.0F) : 0;
}

}  // namespace wattsplit::inline data
