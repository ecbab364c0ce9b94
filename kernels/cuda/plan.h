#pragma once

// The files here launch nothing themselves. They add launches to a plan, which graph.cpp turns into a CUDA graph and
// ../fibers runs on the host.

#include <cstddef>
#include <vector>

#include "kernels/cuda/fusion.h"
#include "kernels/device.h"

namespace wattsplit::cuda {

struct Grid {
  int x = 1;
  int y = 1;
  int z = 1;
  int cluster = 1;  ///< This many neighbours along x run together, and can reach each other's shared memory.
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
  bool aside = false;               ///< On a branch, off the step's main chain.

  std::string name;                         ///< For profiles.
  std::set<std::string> variants;           ///< See Device::variants_of.
  std::optional<std::vector<View>> writes;  ///< If they are known.
  double useful_multiply_adds = 0;          ///< Of its products.
  double tiled_multiply_adds = 0;

  /// For a kernel that has one path through its code.
  void describe(const std::string& text, std::optional<std::vector<View>> written = {}) {
    name = text;
    variants = {text};
    writes = std::move(written);
  }
};

class Plan;

/// Adds a kernel's launches to a plan. The rungs of ../ladders each have their own.
using Planner = void (*)(Plan& plan, const Kernel& kernel);
void plan_as_shipped(Plan& plan, const Kernel& kernel);

class Plan {
 public:
  Plan(Device& device, const GpuTraits& gpu, const std::vector<Kernel>& kernels, Planner planner);

  const std::vector<Launch>& launches() const { return launches_; }
  const GpuTraits& gpu() const { return gpu_; }

  /// A launch of its own, after all that was added so far.
  void add(Launch launch);
  /// The launch just added, to say more about it.
  Launch& last() { return launches_.back(); }

  /// These wait to see whether they can share a launch with their neighbours.
  void add(const PlannedStage& stage);
  void add(const Matmul& op);

  /// From now on, float32 products are made like this where there are tensor cores. Split products are not the default,
  /// since no GPU has yet shown them to be faster.
  void make_float32_by(Arithmetic arithmetic) { for_float32_ = arithmetic; }

  /// Leaves the product in parts for the next launch to add up, and writes nothing to `op.c`, which only gives the
  /// shape.
  Parts multiply_in_parts(const Matmul& op);

  /// Whether the next launch has to wait for the one before it before it reads `view`.
  bool is_being_written(const View& view);

  /// Starts the deferred products so far on a branch beside what follows. An LSTM's recurrence leaves much of a large
  /// GPU idle, and the weight gradients of the layers above fill it.
  void fork_deferred();
  /// Makes what follows wait for the branches, and for the deferred products that are on none.
  void join();

  /// Device memory that lasts as long as the plan.
  Arena& memory() { return memory_; }

 private:
  Arithmetic arithmetic_for(Precision precision) const;
  void add_scalar(const PlannedStage& stage);
  void launch_waiting();
  void launch_deferred();
  /// Device memory for the next launch to pass to the one after it.
  float* temporary(std::size_t count);

  Arena memory_;
  GpuTraits gpu_;
  Arithmetic for_float32_ = Arithmetic::plain;
  std::vector<Launch> launches_;
  std::vector<PlannedPass> waiting_;
  std::vector<std::pair<Matmul, Arithmetic>> deferred_;
  int last_ = -1;
  bool aside_ = false;
  std::vector<int> branch_ends_;
  std::vector<int> to_join_;
  std::span<float> temporary_;
};

// In pass_launch.cpp. Each lays out the tables of one pass, and adds its launch.
void launch_planned(Plan& plan, PlannedPass pass);
void launch_side_by_side(Plan& plan, const std::vector<PlannedProduct>& products);

/// Where the sum of the values' squares will be (stages.cpp).
float* sum_squares(Plan& plan, const float* values, int count);

/// A GPU, or the host that stands in for one.
class PlannedDevice : public Device {
 public:
  PlannedDevice(const GpuTraits& gpu, Planner planner) : gpu_(gpu), planner_(planner) {}

  bool defers() const override { return true; }
  bool offers(Precision precision) const override { return precision == Precision::float32 || gpu_.has_tensor_cores(); }
  std::set<std::string> variants_of(const std::vector<Kernel>& kernels) const override;
  Program compile(std::vector<Kernel> kernels) override;

  std::shared_ptr<Plan> plan(const std::vector<Kernel>& kernels) {
    return std::make_shared<Plan>(*this, gpu_, kernels, planner_);
  }
  /// Some launches of a plan that outlives the program.
  virtual Program replay(std::vector<Launch> launches) = 0;

 protected:
  const GpuTraits& gpu() const { return gpu_; }

 private:
  GpuTraits gpu_;
  Planner planner_;
};

/// GPU `index`, or in the fiber build the host.
std::unique_ptr<PlannedDevice> open_device(int index, Planner planner);

/// The launches that the kernels would take, only to be looked at. It needs no GPU.
std::vector<Launch> launches_of(const GpuTraits& gpu, const std::vector<Kernel>& kernels, Planner planner);

template <class Op>
void run(Plan& plan, const Op& op);

template <>
void run(Plan& plan, const Matmul& op);

}  // namespace wattsplit::cuda
