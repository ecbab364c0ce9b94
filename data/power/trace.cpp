#include "data/power/trace.h"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

namespace wattsplit::inline data {
namespace {

constexpr std::size_t kLargestBlock = 1 << 22;  // Values.

/// An empty vector with that much room, in huge pages where the system has them. Touching memory for the first time in
/// pages of 4 KiB would take a third of the time of reading a large file.
template <class Value>
std::vector<Value> with_room_for(std::size_t size) {
  std::vector<Value> values;
  values.reserve(size);
#ifdef MADV_HUGEPAGE
  void* start = values.data();
  std::size_t bytes = size * sizeof(Value);
  if (std::align(std::size_t{2} << 20, 1, start, bytes)) madvise(start, bytes, MADV_HUGEPAGE);
#endif
  return values;
}

template <class Value>
std::vector<Value> zeros(std::size_t size) {
  std::vector<Value> values = with_room_for<Value>(size);
  values.resize(size);
  return values;
}

/// Takes runs in order of time.
class Averager {
 public:
  explicit Averager(const Grid& grid)
      : means{zeros<float>(grid.rows()), zeros<std::int32_t>(grid.rows())},
        step_(grid.step),
        start_(grid.time(0)),
        end_(grid.time(grid.rows())),
        row_end_(grid.time(1)) {}

  void add(const Run& run, std::span<const float> watts) {
    if (run.duration == step_ && run.start >= start_ && run.end() <= end_ && (run.start - start_) % step_ == 0) {
      return copy_steps((run.start - start_) / step_, watts);
    }
    for (std::int64_t i = 0; i < run.count; ++i) {
      if (!std::isnan(watts[i])) spread(run.start + i * run.duration, run.start + (i + 1) * run.duration, watts[i]);
    }
  }

  StepMeans means;

 private:
  /// The usual case: each reading is one step of the grid.
  void copy_steps(std::ptrdiff_t first_row, std::span<const float> watts) {
    const auto step = static_cast<std::int32_t>(step_);
    std::ranges::transform(watts, means.watts.begin() + first_row, [](float w) { return std::isnan(w) ? 0 : w; });
    std::ranges::transform(watts, means.seconds.begin() + first_row, [=](float w) { return std::isnan(w) ? 0 : step; });
  }

  void spread(Seconds from, Seconds to, double watts) {
    to = std::min(to, end_);
    for (Seconds time = std::max(from, start_); time < to; time = row_end_) {
      for (; time >= row_end_; row_end_ += step_, ++row_) joules_ = 0;
      const Seconds seconds = std::min(to, row_end_) - time;
      joules_ += watts * static_cast<double>(seconds);
      means.seconds[row_] += static_cast<std::int32_t>(seconds);
      means.watts[row_] = static_cast<float>(joules_ / means.seconds[row_]);
    }
  }

  Seconds step_;
  Seconds start_;
  Seconds end_;
  std::size_t row_ = 0;  ///< The last that `spread` added to.
  Seconds row_end_;
  double joules_ = 0;  ///< Of that row so far.
};

}  // namespace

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
  const auto half = static_cast<std::int32_t>((step + 1) / 2);
  for (std::size_t row = 0; row < watts.size(); ++row) {
    const float mean = watts[row];
    watts[row] = seconds[row] >= half ? mean : kMissing;
  }
  return std::move(watts);
}

// A grid starts at a midnight of standard time, and the zones' offsets are multiples of a quarter of an hour.
PowerTrace::PowerTrace(std::optional<Seconds> step) : bin_(std::gcd(step.value_or(1), 15 * kMinute)) {}

void PowerTrace::Block::add(Run run, std::span<const float> values) {
  if (!runs.empty() && runs.back().duration == run.duration && runs.back().end() == run.start) {
    runs.back().count += run.count;
  } else {
    runs.push_back(run);
  }
  watts.insert(watts.end(), values.begin(), values.end());
}

void PowerTrace::append(std::span<const Run> runs, std::span<const float> watts) {
  // Blocks grow in size, and never move what they hold.
  if (blocks_.empty() || blocks_.back().watts.size() + watts.size() > blocks_.back().watts.capacity()) {
    blocks_.push_back({.watts = with_room_for<float>(watts.size() + std::min(32 * size(), kLargestBlock))});
  }
  Block& block = blocks_.back();
  // The stretch that is being merged. It lies within the bin that ends at `edge`.
  Seconds start = 0;
  Seconds end = 0;
  Seconds edge = 0;
  double joules = 0;
  const auto close = [&](Seconds next) {
    if (end > start)
      block.add({start, end - start, 1}, {{static_cast<float>(joules / static_cast<double>(end - start))}});
    start = end = next;
    joules = 0;
  };
  const auto merge = [&](Seconds from, Seconds to, double power) {
    if (from != end) close(from);
    while (end < to) {
      if (end == start) edge = (floor_div(start, bin_) + 1) * bin_;
      joules += power * static_cast<double>(std::min(to, edge) - end);
      end = std::min(to, edge);
      if (end == edge) close(edge);
    }
  };
  for (const Run& run : runs) {
    if (run.duration >= bin_) {
      close(run.start);
      block.add(run, watts.first(run.count));
    } else {
      for (std::int64_t i = 0; i < run.count; ++i) {
        if (!std::isnan(watts[i])) merge(run.start + i * run.duration, run.start + (i + 1) * run.duration, watts[i]);
      }
    }
    watts = watts.subspan(run.count);
  }
  close(end);
}

std::size_t PowerTrace::size() const {
  std::size_t size = 0;
  for (const Block& block : blocks_) size += block.watts.size();
  return size;
}

StepMeans PowerTrace::means(const Grid& grid) const {
  Averager averager(grid);
  for (const Block& block : blocks_) {
    std::span<const float> watts = block.watts;
    for (const Run& run : block.runs) {
      averager.add(run, watts.first(run.count));
      watts = watts.subspan(run.count);
    }
  }
  return std::move(averager.means);
}

}  // namespace wattsplit::inline data
