#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "kernels/cpu/team.h"
#include "kernels/device.h"

namespace wattsplit::cpu {

/// Working memory that grows to the largest request and is then reused, so that a repeated step allocates nothing.
class Scratch {
 public:
  explicit Scratch(Device& device) : device_(&device) {}

  /// Buffers of the given numbers of floats, each aligned to a cache line. They replace all that were taken before.
  template <class... Counts>
  std::array<float*, sizeof...(Counts)> take(Counts... counts) {
    float* next = reserve((round_up<int64_t>(counts, 16) + ...));
    return {std::exchange(next, next + round_up<int64_t>(counts, 16))...};
  }

 private:
  float* reserve(int64_t count);

  Device* device_;
  std::shared_ptr<void> memory_;
  int64_t capacity_ = 0;
};

/// The threads of one CPU device, and their working memory.
class Workers {
 public:
  Workers(Device& device, int threads) : shared_(device), own_(threads, Scratch(device)) {}

  int threads() const { return static_cast<int>(own_.size()); }
  void resize(Device& device, int threads) { own_.resize(threads, Scratch(device)); }

  /// How many threads are worth waking for a job of about this many cycles on one.
  int threads_for(int64_t cycles) const;

  /// Calls body(task, the thread's own scratch) for each task. A thread takes a run of neighbouring tasks, so that
  /// from one kernel to the next it mostly meets rows that its own cache holds.
  template <class Body>
  void for_each(int tasks, int threads, const Body& body) {
    const int shares = std::max(1, std::min(tasks, threads));
    team_.share_out(shares, [&](int64_t share) {
      const int64_t end = (share + 1) * tasks / shares;
      for (int64_t task = share * tasks / shares; task < end; ++task) body(static_cast<int>(task), own_[share]);
    });
  }

  /// For what the tasks of one kernel share.
  Scratch& shared() { return shared_; }
  /// For a lone task that shares out its own work.
  Team& team() { return team_; }

 private:
  Scratch shared_;
  std::vector<Scratch> own_;
  Team team_;
};

/// Whether the processor has AVX-512 BF16.
bool has_bfloat16();

template <class Op>
void run(Workers& workers, const Op& op);

}  // namespace wattsplit::cpu

/// Defines cpu::run for an op as a call of `function`, compiled for the best instruction set that the processor has.
#define WATTSPLIT_DISPATCH(Op, function)         \
  HWY_EXPORT(function);                          \
  template <>                                    \
  void run(Workers& workers, const Op& op) {     \
    HWY_DYNAMIC_DISPATCH(function)(workers, op); \
  }
