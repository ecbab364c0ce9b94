#include "data/power/trace.h"

#include <algorithm>
#include <numeric>

#include "support/error.h"

namespace wattsplit {

void StepMeans::add(const StepMeans& other, float sign) {
  for (std::size_t row = 0; row < watts.size(); ++row) {
    watts[row] += sign * other.watts[row];
    seconds[row] = std::min(seconds[row], other.seconds[row]);
  }
}

void StepMeans::join(const StepMeans& other) {
  for (std::size_t row = 0; row < watts.size(); ++row) {
    if (other.seconds[row] == 0) continue;
    const double joules = double(watts[row]) * seconds[row] + double(other.watts[row]) * other.seconds[row];
    seconds[row] += other.seconds[row];
    watts[row] = static_cast<float>(joules / seconds[row]);
  }
}

Column StepMeans::column(Seconds step) && {
  for (std::size_t row = 0; row < watts.size(); ++row) watts[row] = 2 * seconds[row] >= step ? watts[row] : kMissing;
  return std::move(watts);
}

// A grid starts at a midnight of standard time, and the zones' offsets are multiples of a quarter of an hour.
PowerTrace::PowerTrace(std::optional<Seconds> step) : bin_(std::gcd(step.value_or(1), 15 * kMinute)) {}

void PowerTrace::append(std::span<const Piece> pieces) {
  // The stretch that is being merged. It lies within the bin that ends at `edge`.
  Seconds start = 0;
  Seconds end = 0;
  Seconds edge = 0;
  double joules = 0;
  const auto close = [&](Seconds next) {
    if (end > start) store(start, end - start, joules / static_cast<double>(end - start));
    start = end = next;
    joules = 0;
  };
  for (const Piece& piece : pieces) {
    if (piece.duration >= bin_) {
      close(piece.start);
      store(piece.start, piece.duration, piece.watts);
      continue;
    }
    if (piece.start != end) close(piece.start);
    for (const Seconds stop = piece.start + piece.duration; end < stop;) {
      if (end == start) edge = (floor_div(start, bin_) + 1) * bin_;
      joules += piece.watts * static_cast<double>(std::min(stop, edge) - end);
      end = std::min(stop, edge);
      if (end == edge) close(edge);
    }
  }
  close(end);
  if (watts_.size() > kMaxGridRows) {
    throw InputError("past the limit of {} readings at full resolution; set a longer \"step\"", kMaxGridRows);
  }
}

void PowerTrace::store(Seconds start, Seconds duration, double watts) {
  Run* run = runs_.empty() ? nullptr : &runs_.back();
  if (run == nullptr || run->duration != duration || run->start + run->count * duration != start) {
    run = &runs_.emplace_back(Run{start, duration});
  }
  ++run->count;
  watts_.push_back(static_cast<float>(watts));
}

StepMeans PowerTrace::means(const Grid& grid) const {
  StepMeans means{Column(grid.rows()), std::vector<std::int32_t>(grid.rows())};
  const Seconds grid_start = grid.time(0);
  const Seconds grid_end = grid.time(grid.rows());
  std::size_t row = 0;
  Seconds row_end = grid.time(1);
  double joules = 0;  // Of that row so far.
  auto watts = watts_.begin();
  for (const Run& run : runs_) {
    for (Seconds start = run.start; start < run.start + run.count * run.duration; start += run.duration, ++watts) {
      const Seconds stop = std::min(start + run.duration, grid_end);
      for (Seconds time = std::max(start, grid_start); time < stop; time = row_end) {
        for (; time >= row_end; row_end += grid.step, ++row) joules = 0;
        const Seconds seconds = std::min(stop, row_end) - time;
        joules += *watts * static_cast<double>(seconds);
        means.seconds[row] += static_cast<std::int32_t>(seconds);
        means.watts[row] = seconds == grid.step ? *watts : static_cast<float>(joules / means.seconds[row]);
      }
    }
  }
  return means;
}

}  // namespace wattsplit
