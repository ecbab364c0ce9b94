#pragma once

// The .cu files here launch nothing themselves. They add launches to a plan, which graph.cpp turns into a CUDA graph
// and ../fibers runs on the host.

#include <cstddef>
#include <vector>

#include "kernels/device.h"

namespace wattsplit::cuda {

struct Grid {
  int x = 1;
  int y = 1;
  int z = 1;
};

struct Launch {
  const void* function;
  void (*call_on_host)(const void* argument);  ///< Only in the fiber build.
  Grid grid;
  int threads;
  int shared_bytes;
  std::vector<std::byte> argument;  ///< Every kernel takes one struct.
  int previous = -1;                ///< The launch that this one follows.
  std::vector<int> joins;           ///< The ends of branches that it also waits for.
  bool aside = false;               ///< On a branch, off the step's critical path.
};

class Plan;

/// Adds a kernel's launches to a plan. The lower rungs of ../ladders each have their own.
using Planner = void (*)(Plan& plan, const Kernel& kernel);
void plan_as_shipped(Plan& plan, const Kernel& kernel);

/// GPU `index`, or in the fiber build the host.
std::unique_ptr<Device> open_device(int index, Planner planner);

class Plan {
 public:
  Plan(Device& device, int multiprocessors, const std::vector<Kernel>& kernels, Planner planner);

  const std::vector<Launch>& launches() const { return launches_; }

  /// For sizing grids. Fixed for a kind of GPU, so the order of sums is too.
  int multiprocessors() const { return multiprocessors_; }

  void add(Launch launch);

  /// If `deferred`, what `body` adds forms a branch that runs beside what is added afterwards. An LSTM's recurrence
  /// leaves half of a large GPU idle, and the weight gradients of the layer above fill it.
  template <class Body>
  void branch(bool deferred, const Body& body) {
    if (!deferred) return body();
    const int fork = last_;
    aside_ = true;
    body();
    aside_ = false;
    branch_ends_.push_back(last_);
    last_ = fork;
  }

  void join();

  /// Device memory that lasts as long as the plan.
  Arena& memory() { return memory_; }

  /// Device memory for the next launch to pass to the one after it.
  float* temporary(std::size_t count);

 private:
  Arena memory_;
  int multiprocessors_;
  std::vector<Launch> launches_;
  int last_ = -1;
  bool aside_ = false;
  std::vector<int> branch_ends_;
  std::vector<int> to_join_;
  std::span<float> temporary_;
};

template <class Op>
void run(Plan& plan, const Op& op);

template <>
void run(Plan& plan, const Matmul& op);

}  // namespace wattsplit::cuda
