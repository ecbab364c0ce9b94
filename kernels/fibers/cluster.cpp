#include "kernels/fibers/cluster.h"

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <stdexcept>

#include "kernels/fibers/builtins.h"
#include "kernels/fibers/tensor_core.h"

namespace wattsplit::fibers {
namespace {

namespace context = boost::context;
using cuda::kWarp;

/// Lets threads through once `expected` of them have arrived. `round` counts how often it has.
struct Barrier {
  int expected = 0;
  int arrived = 0;
  int round = 0;

  /// Returns the round to wait out.
  int arrive() {
    const int mine = round;
    if (++arrived == expected) arrived = 0, ++round;
    return mine;
  }
};

// What is exchanged at a barrier has two buffers, since a thread may reach the next round before another has left this.

struct Warp {
  Barrier barrier{kWarp};
  std::array<std::array<float, kWarp>, 2> values;
  std::array<Fragments, 2> fragments;
};

struct Block {
  std::vector<float> shared;
  Barrier barrier;
  std::array<bool, 2> votes{};
};

struct PendingCopy {
  float* to;
  float value;
  int batch;
};

struct Fiber {
  Thread thread;
  Block* block = nullptr;
  Warp* warp = nullptr;
  context::fiber self;
  const Barrier* awaited = nullptr;
  int awaited_round = 0;
  int cluster_round = 0;
  std::vector<PendingCopy> copies;
  int closed_batches = 0;
};

struct Cluster {
  std::vector<Block> blocks;
  std::vector<Warp> warps;
  std::vector<Fiber> fibers;
  Barrier barrier;
  context::fiber scheduler;
};

// CUDA's built-ins are global by nature; this is what they refer to.
thread_local Cluster* cluster = nullptr;
thread_local Fiber* running = nullptr;

void wait_out(const Barrier& barrier, int round) {
  if (barrier.round != round) return;
  running->awaited = &barrier;
  running->awaited_round = round;
  cluster->scheduler = std::move(cluster->scheduler).resume();
}

/// False if it has ended, or still has to wait.
bool resume(Fiber& fiber) {
  if (!fiber.self || (fiber.awaited != nullptr && fiber.awaited->round == fiber.awaited_round)) return false;
  running = &fiber;
  fiber.self = std::move(fiber.self).resume();
  return true;
}

void schedule(std::vector<Fiber>& fibers, bool reversed) {
  const int count = static_cast<int>(fibers.size());
  for (bool any_ran = true; any_ran;) {
    any_ran = false;
    for (int first = 0; first < count; first += kWarp) {
      for (bool ran = true; ran; any_ran = any_ran || ran) {
        ran = false;
        for (int n = first; n < std::min(count, first + kWarp); ++n)
          ran = resume(fibers[reversed ? count - 1 - n : n]) || ran;
      }
    }
  }
  if (std::ranges::any_of(fibers, [](const Fiber& fiber) { return static_cast<bool>(fiber.self); }))
    throw std::logic_error("a CUDA kernel deadlocked: not all threads reach a barrier or shuffle");
}

}  // namespace

void run_cluster(const cuda::Launch& launch, int first_block, bool reversed, context::pooled_fixedsize_stack& stacks) {
  const cuda::Grid& grid = launch.grid;
  const int warps = ceil_div(launch.threads, kWarp);
  Cluster own{std::vector(grid.cluster, Block{std::vector(ceil_div(launch.shared_bytes, 4), NAN), {launch.threads}}),
              std::vector<Warp>(grid.cluster * warps),
              std::vector<Fiber>(grid.cluster * launch.threads),
              {grid.cluster * launch.threads}};
  cluster = &own;
  for (int n = 0; Fiber& fiber : own.fibers) {
    const int rank = n / launch.threads, index = n++ % launch.threads, block = first_block + rank;
    fiber.block = &own.blocks[rank];
    fiber.warp = &own.warps[rank * warps + index / kWarp];
    fiber.thread = {{index},
                    {block % grid.x, block / grid.x % grid.y, block / grid.x / grid.y},
                    {launch.threads, 1, 1},
                    {grid.x, grid.y, grid.z},
                    fiber.block->shared.data()};
    fiber.self = {std::allocator_arg, stacks, [&launch](context::fiber&& scheduler) {
                    cluster->scheduler = std::move(scheduler);
                    launch.call_on_host(launch.argument.data());
                    return std::move(cluster->scheduler);
                  }};
  }
  schedule(own.fibers, reversed);
  cluster = nullptr;
}

const Thread& current() { return running->thread; }

bool block_barrier(bool vote) {
  Block& block = *running->block;
  bool& votes = block.votes[block.barrier.round % 2];
  votes = vote || (block.barrier.arrived > 0 && votes);
  wait_out(block.barrier, block.barrier.arrive());
  return votes;
}

float shuffle(float value, int lane) {
  Warp& warp = *running->warp;
  auto& values = warp.values[warp.barrier.round % 2];
  values[running->thread.index.x % kWarp] = value;
  wait_out(warp.barrier, warp.barrier.arrive());
  return values[lane];
}

void multiply_in_warp(Precision precision, std::span<float, 4> c, std::span<const uint32_t> a,
                      std::span<const uint32_t> b) {
  Warp& warp = *running->warp;
  Fragments& all = warp.fragments[warp.barrier.round % 2];
  const int lane = running->thread.index.x % kWarp;
  std::ranges::copy(a, all.a[lane]);
  std::ranges::copy(b, all.b[lane]);
  std::ranges::copy(c, all.c[lane]);
  if (warp.barrier.arrived == kWarp - 1)
    multiply_fragments(precision, precision == Precision::bfloat16 && b.size() == 2 ? 16 : 8, all);
  wait_out(warp.barrier, warp.barrier.arrive());
  std::ranges::copy(all.c[lane], c.begin());
}

void start_copy(float* to, float value) {
  running->copies.push_back({to, value, running->closed_batches});
  *to = NAN;
}

void close_copies() { ++running->closed_batches; }

void await_copies(int open) {
  std::erase_if(running->copies, [&](const PendingCopy& copy) {
    const bool due = copy.batch < running->closed_batches - open;
    if (due) *copy.to = copy.value;
    return due;
  });
}

float* in_block(int block, float* place) {
  return cluster->blocks.at(block).shared.data() + (place - running->block->shared.data());
}

void arrive_in_cluster() { running->cluster_round = cluster->barrier.arrive(); }
void await_cluster() { wait_out(cluster->barrier, running->cluster_round); }

}  // namespace wattsplit::fibers
