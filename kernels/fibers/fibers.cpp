#include "kernels/fibers/fibers.h"

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <stdexcept>

#include "kernels/cuda/plan.h"
#include "kernels/fibers/builtins.h"

namespace wattsplit::fibers {
namespace {

namespace context = boost::context;

constexpr int kWarp = 32;
constexpr int kMostSharedBytes = 64 << 10;  // What the oldest GPU that we build for allows.

/// Lets threads through once `expected` of them have arrived. `round` counts how often it has.
struct Barrier {
  int expected = 0;
  int arrived = 0;
  int round = 0;
};

/// One block. A thread runs until it must wait, and a warp runs until all of its threads wait for the block, so a warp
/// gets as far ahead of the others as the barriers allow: a missing barrier shows as a wrong result.
class Block {
 public:
  Block(const cuda::Launch& launch, Index index, context::pooled_fixedsize_stack& stacks)
      : shared_(ceil_div(launch.shared_bytes, sizeof(float)), NAN),
        warps_(ceil_div(launch.threads, kWarp)),
        fibers_(launch.threads) {
    thread_ = {{}, index, {launch.threads, 1, 1}, {launch.grid.x, launch.grid.y, launch.grid.z}, shared_.data()};
    barrier_.expected = launch.threads;
    for (context::fiber& fiber : fibers_) {
      fiber = {std::allocator_arg, stacks, [this, &launch](context::fiber&& scheduler) {
                 scheduler_ = std::move(scheduler);
                 launch.call_on_host(launch.argument.data());
                 ++events_;
                 return std::move(scheduler_);
               }};
    }
  }

  void run(bool reversed) {
    const int threads = static_cast<int>(fibers_.size());
    while (std::ranges::any_of(fibers_, [](const context::fiber& fiber) { return static_cast<bool>(fiber); })) {
      const int64_t before = events_;
      for (int first = 0; first < threads; first += kWarp) {
        for (int64_t seen = -1; seen != events_;) {
          seen = events_;
          for (int n = first; n < std::min(threads, first + kWarp); ++n) resume(reversed ? threads - 1 - n : n);
        }
      }
      if (events_ == before)
        throw std::logic_error("a CUDA kernel deadlocked: not all threads reach a barrier or shuffle");
    }
  }

  const Thread& thread() const { return thread_; }

  bool block_barrier(bool vote) {
    const int slot = barrier_.round % 2;
    votes_[slot] = vote || (barrier_.arrived > 0 && votes_[slot]);
    wait(barrier_);
    return votes_[slot];
  }

  float shuffle(float value, int lane) {
    Warp& warp = warps_[thread_.index.x / kWarp];
    auto& values = warp.values[warp.barrier.round % 2];
    values[thread_.index.x % kWarp] = value;
    wait(warp.barrier);
    return values[lane];
  }

 private:
  struct Warp {
    Barrier barrier{kWarp};
    std::array<std::array<float, kWarp>, 2> values{};
  };

  void resume(int index) {
    if (!fibers_[index]) return;
    thread_.index.x = index;
    fibers_[index] = std::move(fibers_[index]).resume();
  }

  void wait(Barrier& barrier) {
    ++events_;
    const int round = barrier.round;
    if (++barrier.arrived == barrier.expected) barrier = {barrier.expected, 0, round + 1};
    while (barrier.round == round) scheduler_ = std::move(scheduler_).resume();
  }

  Thread thread_;
  std::vector<float> shared_;
  std::vector<Warp> warps_;
  Barrier barrier_;
  std::array<bool, 2> votes_{};
  int64_t events_ = 0;
  context::fiber scheduler_;
  std::vector<context::fiber> fibers_;
};

// CUDA's built-ins are global by nature; this is what they refer to.
thread_local Block* running_block = nullptr;

class FiberDevice : public Device {
 public:
  FiberDevice(int multiprocessors, cuda::Planner planner) : multiprocessors_(multiprocessors), planner_(planner) {}

  std::string description() const override { return "cuda on fibers"; }
  bool defers() const override { return true; }

  Program compile(std::vector<Kernel> kernels) override {
    return [this, plan = std::make_shared<cuda::Plan>(*this, multiprocessors_, kernels, planner_)] {
      const std::vector<cuda::Launch>& launches = plan->launches();
      std::vector<bool> done(launches.size());
      for (const bool aside : {false, true}) {
        for (int n = 0; n < std::ssize(launches); ++n) {
          if (launches[n].aside == aside) run_with_dependencies(launches, n, done);
        }
      }
    };
  }

 private:
  void run_with_dependencies(const std::vector<cuda::Launch>& launches, int index, std::vector<bool>& done) {
    if (index < 0 || done[index]) return;
    done[index] = true;
    const cuda::Launch& launch = launches[index];
    run_with_dependencies(launches, launch.previous, done);
    for (const int end : launch.joins) run_with_dependencies(launches, end, done);

    const cuda::Grid& grid = launch.grid;
    if (launch.threads > 1024 || launch.shared_bytes > kMostSharedBytes || std::max(grid.y, grid.z) > 65535 ||
        std::min({grid.x, grid.y, grid.z}) < 1) {
      throw std::logic_error("a CUDA launch is outside the hardware's limits");
    }
    for (int n = 0; n < grid.x * grid.y * grid.z; ++n) {
      Block block(launch, {n % grid.x, n / grid.x % grid.y, n / grid.x / grid.y}, stacks_);
      running_block = &block;
      block.run(reversed_ = !reversed_);
      running_block = nullptr;
    }
  }

  int multiprocessors_;
  cuda::Planner planner_;
  // The odd size keeps the stacks' tops in different cache sets.
  context::pooled_fixedsize_stack stacks_{(32 << 10) + 64};
  bool reversed_ = false;
};

}  // namespace

const Thread& current() { return running_block->thread(); }
bool block_barrier(bool vote) { return running_block->block_barrier(vote); }
float shuffle(float value, int lane) { return running_block->shuffle(value, lane); }

}  // namespace wattsplit::fibers

namespace wattsplit {

std::unique_ptr<Device> cuda::open_device(int /*index*/, Planner planner) {
  return std::make_unique<fibers::FiberDevice>(kFewMultiprocessors, planner);
}

std::unique_ptr<Device> open_fibers(int multiprocessors) {
  return std::make_unique<fibers::FiberDevice>(multiprocessors, cuda::plan_as_shipped);
}

}  // namespace wattsplit
