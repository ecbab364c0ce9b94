// The recurrence with its weights on chip. A block owns one sequence of one group for all of its steps, so blocks never
// communicate. Each step is a matrix-vector product: R stays in the block's registers, and the vector (h going
// forward, dz going backward) passes through shared memory. That vector has two buffers, so a step needs one barrier:
// it publishes the new vector, and frees the old one's buffer for the next step.
//
// Past 128 units a cluster of blocks owns the sequence. Each has a share of the units, and a copy of the whole vector.

#include "kernels/cuda/lstm_cell.cuh"

namespace wattsplit::cuda {
namespace {

/// `Lanes` neighbouring threads serve each unit, and each holds four rows of weights, 4 × `Quads` long.
/// Register arrays need constant indices, hence a template; a smaller LSTM's vector is padded with zeros, and
/// its weights with repeats.
template <int Lanes, int Quads, int Blocks = 1>
struct Layout {
  static constexpr int kBlocks = Blocks;
  static constexpr int kLanes = Lanes;
  static constexpr int kQuads = Quads;
  static constexpr int kUnits = 4 * Quads * Lanes;
  static constexpr int kBlockUnits = kUnits / Blocks;
  static constexpr int kThreads = (kBlockUnits * Lanes + kWarp - 1) / kWarp * kWarp;
  /// Promising 512 threads holds a thread to 128 registers, so that small LSTMs can share a multiprocessor.
  static constexpr int kBound = kUnits <= 64 ? 512 : kThreads;
  static constexpr int kGates = 4 / Lanes;  ///< How many of its unit's gates a thread looks after.
  /// At 128 units R is as large as the register file, so a thread's quads past 49 go to shared memory. They are taken
  /// from its first row, which spreads their loads among the multiply-adds.
  static constexpr int kOverflow = std::max(0, 4 * Quads - 49);
  /// How many steps ahead a thread loads from global memory. A large LSTM's own product covers the latency.
  static constexpr int kAhead = Blocks == 1 && kUnits <= 96 ? 4 : 0;

  static constexpr int shared_bytes(int vector_size) {
    return 2 * vector_size * sizeof(float) + kOverflow * kThreads * sizeof(Quad);
  }
};

/// A thread's four rows of weights. Every value that it loads of the vector then feeds four multiply-adds.
/// The `Slices` threads that share those rows take the vector's quads in turn, so their loads meet no bank conflict.
template <class L, int Slices>
class Weights {
 public:
  /// weight(row, position in the vector); `overflow` is the block's shared memory for what registers cannot hold.
  template <class Weight>
  __device__ Weights(Quad* overflow, const Weight& weight) : overflow_(overflow + threadIdx.x) {
#pragma unroll
    for (int n = 0; n < 4 * L::kQuads; ++n) {
      const int q = n / 4, row = n % 4;
      const Quad quad = weight(row, 4 * (q * Slices + threadIdx.x % Slices));
      if (overflows(q, row)) {
        overflow_[q * L::kThreads] = quad;
      } else {
        held_[q][row] = quad;
      }
      // With all the loads in one stretch, the compiler works out so many addresses ahead that registers spill.
      if (L::kOverflow > 0 && n % 16 == 15) __syncwarp();
    }
  }

  __device__ void multiply(const float* vector, float (&sums)[4]) const {
    const Quad* mine = reinterpret_cast<const Quad*>(vector) + threadIdx.x % Slices;
#pragma unroll
    for (int q = 0; q < L::kQuads; ++q) {
      const Quad values = mine[q * Slices];
#pragma unroll
      for (int row = 0; row < 4; ++row) {
        const Quad weights = overflows(q, row) ? overflow_[q * L::kThreads] : held_[q][row];
#pragma unroll
        for (int i = 0; i < 4; ++i) sums[row] += weights.at[i] * values.at[i];
      }
    }
  }

 private:
  __device__ static constexpr bool overflows(int q, int row) { return row == 0 && q < L::kOverflow; }

  Quad held_[L::kQuads][4];
  Quad* overflow_;
};

/// The address and the value are made whatever the condition, so this is one predicated store and no branch.
__device__ void store_if(bool condition, float& to, float value) {
  if (condition) to = value;
}

/// How the vector gets from one step to the next. In a cluster, a thread says that its values are there as soon as they
/// are, and stores to global memory while the others catch up.
template <class L>
struct Exchange {
  /// To the copy of the cluster's `block`-th.
  __device__ static void put(bool active, int block, float& place, float value) {
    if constexpr (L::kBlocks == 1) return store_if(active && block == 0, place, value);
    if (active) store_in_block(block, &place, value);
  }
  /// In a cluster a step's loads follow that announcement, so a thread must not repeat those of the last unit.
  __device__ static bool loads(bool active) { return L::kBlocks == 1 || active; }
  __device__ static void announce() {
    if constexpr (L::kBlocks > 1) arrive_in_cluster();
  }
  __device__ static void await() { L::kBlocks > 1 ? await_cluster() : __syncthreads(); }
  /// A block's shared memory must outlast the others' stores to it.
  __device__ static void close() {
    if constexpr (L::kBlocks > 1) await_cluster();
  }
};

/// Calls step(turn, its inputs) for each turn, after a barrier. load(n) gives the inputs of the n-th turn from now.
/// A thread cannot wait for one load without waiting for all that it has issued, so the next `Ahead` turns are loaded
/// together. Loads come before a barrier, which keeps the compiler from moving them down to where they are used.
template <class L, int Ahead, class Load, class Step>
__device__ void pipeline(int turns, const Load& load, const Step& step) {
  using Inputs = decltype(load(0));
  Exchange<L>::announce();
  if constexpr (Ahead == 0) {
#pragma unroll 1
    for (int turn = 0; turn < turns; ++turn) {
      const Inputs inputs = load(0);
      Exchange<L>::await();
      step(turn, inputs);
    }
    Exchange<L>::close();
  } else {
    Inputs next[Ahead] = {};
#pragma unroll
    for (int n = 0; n < Ahead; ++n) {
      if (n < turns) next[n] = load(n);
    }
#pragma unroll 1
    for (int first = 0; first < turns; first += Ahead) {
      Inputs now[Ahead];
#pragma unroll
      for (int n = 0; n < Ahead; ++n) now[n] = next[n];
#pragma unroll
      for (int n = 0; n < Ahead; ++n) {
        if (first + Ahead + n < turns) next[n] = load(Ahead + n);
      }
#pragma unroll
      for (int n = 0; n < Ahead; ++n) {
        if (first + n >= turns) return;
        __syncthreads();
        step(first + n, now[n]);
      }
    }
  }
}

/// Walks down a column of a matrix, a time step at a time. A 32-bit index costs one register, and two instructions an
/// address. It is enough: y has at most 2³⁰ values, and the cells four times as many.
class Walk {
 public:
  __device__ Walk(const View& view, int row, int column, int direction)
      : data_(view.data), step_(direction * view.stride), index_(row * view.stride + column) {}

  __device__ float& at(int offset, int ahead = 0) const { return data_[index_ + ahead * step_ + offset]; }
  __device__ void advance() { index_ += step_; }

 private:
  float* data_;
  unsigned step_;
  unsigned index_;
};

__device__ void clear(float* values, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) values[i] = 0;
}

/// values[first + choice · stride], for a choice that differs between lanes, without moving the array out of registers.
template <int Count>
__device__ float select(const float (&values)[Count], int first, int stride, int choices, int choice) {
  float chosen = values[first];
#pragma unroll
  for (int n = 1; n < choices; ++n) chosen = choice == n ? values[first + n * stride] : chosen;
  return chosen;
}

/// A thread's four rows are its unit's four gates, for its slice of h. They are ordered so that row r of lane l is
/// wanted by lane l ^ r: one round of shuffles then leaves each lane with the whole sums of its own gates.
/// Threads past the last unit repeat its loads, and store nothing.
template <class L>
__global__ void __launch_bounds__(L::kBound, 1) forward_kernel(Recurrence job) {
  const Lstm& op = job.op;
  const int sequence = blockIdx.x / L::kBlocks, group = blockIdx.y, hidden = op.hidden, thread = threadIdx.x;
  const int place = blockIdx.x % L::kBlocks * L::kBlockUnits + thread / L::kLanes;
  const bool active = place < hidden;
  const int unit = min(place, hidden - 1), lane = thread % L::kLanes, first_gate = lane * L::kGates;
  float* h = shared_memory<float>();  // [2, kUnits]

  if (!job.early_weights) await_inputs(false);
  const float* const column = held(&op.recurrent_weights.at(group * hidden, unit));
  const Weights<L, L::kLanes> weights(reinterpret_cast<Quad*>(h + 2 * L::kUnits), [&](int row, int k) {
    Quad quad;
#pragma unroll
    for (int i = 0; i < 4; ++i) quad.at[i] = column[(4 * min(k + i, hidden - 1) + (row ^ first_gate)) * hidden];
    return quad;
  });
  clear(h, 2 * L::kUnits);
  await_inputs(false);

  const int direction = op.time(group, 1) - op.time(group, 0);
  const int first_row = job.row(group, sequence, 0);
  Walk cells(job.cells, first_row, group * job.cell_width() + first_gate * hidden + unit, direction);
  Walk y(op.y, first_row, group * hidden + unit, direction);
  const auto load = [&](int ahead) {
    Floats<L::kGates> z{};
    if (!Exchange<L>::loads(active)) return z;
#pragma unroll
    for (int n = 0; n < L::kGates; ++n) z.at[n] = cells.at(n * hidden, ahead);
    return z;
  };
  const bool saves = active && op.saved != nullptr;
  const int to_last_two = (forget_gate + lane - first_gate) * hidden;
  float c = 0;
  pipeline<L, L::kAhead>(op.steps, load, [&](int turn, const Floats<L::kGates>& z) {
    float sums[4] = {};
    weights.multiply(h + turn % 2 * L::kUnits, sums);
#pragma unroll
    for (int n = 0; n < L::kGates; ++n) sums[n] += z.at[n];
#pragma unroll
    for (int row = L::kGates; row < 4; ++row)
      sums[row % L::kGates] += __shfl_xor_sync(kWholeWarp, sums[row], row / L::kGates);
#pragma unroll
    for (int n = 0; n < L::kGates; ++n) sums[n] = activate_gate(first_gate + n, sums[n]);
    float gates[4];
#pragma unroll
    for (int gate = 0; gate < 4; ++gate)
      gates[gate] = __shfl_sync(kWholeWarp, sums[gate % L::kGates], gate / L::kGates, L::kLanes);
    const CellStep step = advance_cell(gates, c);

    Exchange<L>::put(active, lane, h[(turn + 1) % 2 * L::kUnits + unit], step.h);
    Exchange<L>::announce();
    store_if(active && lane == 0, y.at(0), step.h);
#pragma unroll
    for (int n = 0; n < L::kGates; ++n)
      store_if(saves, cells.at(n * hidden), select(step.saved, n, L::kGates, L::kLanes, lane));
    store_if(saves && lane < 2, cells.at(to_last_two), select(step.saved, forget_gate, 1, 2, lane));
    cells.advance();
    y.advance();
  });
}

/// Now the vector is four times as long and the result a quarter, so a thread's four rows are four units, for its slice
/// of dz. As above, one round of shuffles leaves each thread with one unit; another adds up that unit's lanes.
template <class L>
__global__ void __launch_bounds__(L::kBound, 1) backward_kernel(Recurrence job) {
  constexpr int kSlices = 4 * L::kLanes, kVector = 4 * L::kUnits;
  const Lstm& op = job.op;
  const int sequence = blockIdx.x / L::kBlocks, group = blockIdx.y, hidden = op.hidden, thread = threadIdx.x;
  const int place = blockIdx.x % L::kBlocks * L::kBlockUnits + thread / kSlices * 4 + thread % 4;
  const bool active = place < hidden;
  const int unit = min(place, hidden - 1), lane = thread % kSlices / 4, first_gate = lane * L::kGates;
  float* dz = shared_memory<float>();  // [2, kVector]

  if (!job.early_weights) await_inputs(false);
  // A row of R is `hidden` quads.
  const Quad* const all_rows = held(reinterpret_cast<const Quad*>(&op.recurrent_weights.at(group * hidden, 0)));
  const Weights<L, kSlices> weights(reinterpret_cast<Quad*>(dz + 2 * kVector), [&](int row, int k) {
    return all_rows[min(place ^ row, hidden - 1) * hidden + min(k / 4, hidden - 1)];
  });
  clear(dz, 2 * kVector);
  await_inputs(false);

  const int direction = op.time(group, 0) - op.time(group, 1);
  const int last_row = job.row(group, sequence, op.steps - 1);
  const int first_slope = first_gate * hidden + unit, to_forget_gate = (forget_gate - first_gate) * hidden;
  Walk cells(job.cells, last_row, group * job.cell_width() + first_slope, direction);
  Walk dy(job.dy, last_row, group * hidden + unit, direction);
  struct Loaded {
    float dy, forget, cell_slope, slopes[L::kGates];
  };
  const auto load = [&](int ahead) {
    if (!Exchange<L>::loads(active)) return Loaded{};
    Loaded loaded{dy.at(0, ahead), cells.at(to_forget_gate, ahead), cells.at(to_forget_gate + hidden, ahead)};
#pragma unroll
    for (int n = 0; n < L::kGates; ++n) loaded.slopes[n] = cells.at(n * hidden, ahead);
    return loaded;
  };
  float carried = 0;
  pipeline<L, L::kAhead>(op.steps, load, [&](int done, const Loaded& loaded) {
    float sums[4] = {};
    weights.multiply(dz + done % 2 * kVector, sums);
#pragma unroll
    for (int row = 1; row < 4; ++row) sums[0] += __shfl_xor_sync(kWholeWarp, sums[row], row);
    float dh = sums[0] + loaded.dy;
#pragma unroll
    for (int other = 1; other < L::kLanes; ++other) dh += __shfl_xor_sync(kWholeWarp, sums[0], 4 * other);
    const float dc = dh * loaded.cell_slope + carried;
    carried = dc * loaded.forget;
    float gradients[L::kGates];
#pragma unroll
    for (int n = 0; n < L::kGates; ++n) {
      gradients[n] = (first_gate + n < 3 ? dc : dh) * loaded.slopes[n];
#pragma unroll
      for (int block = 0; block < L::kBlocks; ++block)
        Exchange<L>::put(active, block, dz[(done + 1) % 2 * kVector + first_slope + n * hidden], gradients[n]);
    }
    Exchange<L>::announce();
#pragma unroll
    for (int n = 0; n < L::kGates; ++n) store_if(active, cells.at(n * hidden), gradients[n]);
    cells.advance();
    dy.advance();
  });
}

/// Launches the first of the layouts that is large enough.
template <class L, class... Larger>
void launch_smallest(Plan& plan, Recurrence job, bool backward) {
  if constexpr (sizeof...(Larger) > 0) {
    if (job.op.hidden > L::kUnits) return launch_smallest<Larger...>(plan, job, backward);
  }
  job.early_weights = !plan.is_being_written(job.op.recurrent_weights);
  const Grid grid{job.op.batch * L::kBlocks, job.op.groups, 1, L::kBlocks};
  const int threads = std::min(L::kThreads, round_up(round_up(job.op.hidden, 4) * L::kLanes, kWarp));
  if (backward) {
    launch<backward_kernel<L>>(plan, grid, threads, L::shared_bytes(4 * L::kUnits), job);
  } else {
    launch<forward_kernel<L>>(plan, grid, threads, L::shared_bytes(L::kUnits), job);
  }
  plan.last().describe("recurrence of " + std::to_string(L::kUnits) + (backward ? " backward" : ""),
                       std::vector{job.cells, job.op.y});
}

}  // namespace

void recur_resident(Plan& plan, const Recurrence& job, bool backward) {
  launch_smallest<Layout<4, 2>, Layout<4, 3>, Layout<4, 4>, Layout<4, 5>, Layout<4, 6>, Layout<2, 14>, Layout<2, 15>,
                  Layout<2, 16>, Layout<4, 12, 4>, Layout<4, 16, 4>>(plan, job, backward);
}

}  // namespace wattsplit::cuda
