// The recurrence with its weights on chip. A block owns one sequence of one group for all of its steps, so blocks never
// communicate. Each step is a matrix-vector product: R stays in the block's registers, and the vector (h going
// forward, dz going backward) passes through shared memory. That vector has two buffers, so a step needs one barrier:
// it publishes the new vector, and frees the old one's buffer for the next step.

#include "kernels/cuda/lstm_cell.cuh"

namespace wattsplit::cuda {
namespace {

/// `Lanes` neighbouring threads serve each unit, and each holds four rows of weights, 4 × `Quads` long.
/// Register arrays need constant indices, hence a template; a smaller LSTM is padded with zeros.
template <int Lanes, int Quads>
struct Layout {
  static constexpr int kLanes = Lanes;
  static constexpr int kQuads = Quads;
  static constexpr int kUnits = 4 * Quads * Lanes;
  static constexpr int kThreads = (kUnits * Lanes + kWarp - 1) / kWarp * kWarp;
  static constexpr int kGates = 4 / Lanes;  ///< How many of its unit's gates a thread looks after.
  /// At 128 units R is as large as the register file, so a thread's quads past these go to shared memory.
  static constexpr int kHeld = 4 * Quads < 49 ? 4 * Quads : 49;
  /// How many steps ahead a thread loads from global memory. A large LSTM's own product covers the latency.
  static constexpr int kAhead = Lanes == 4 ? 4 : 0;

  static constexpr int shared_bytes(int vector_size) {
    return 2 * vector_size * sizeof(float) + (4 * Quads - kHeld) * kThreads * sizeof(Quad);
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
      const Quad quad = weight(n % 4, 4 * (n / 4 * Slices + threadIdx.x % Slices));
      if (n < kHeld) {
        held_[n] = quad;
      } else {
        overflow_[(n - kHeld) * L::kThreads] = quad;
      }
    }
  }

  __device__ void multiply(const float* vector, float (&sums)[4]) const {
    const Quad* mine = reinterpret_cast<const Quad*>(vector) + threadIdx.x % Slices;
#pragma unroll
    for (int q = 0; q < L::kQuads; ++q) {
      const Quad values = mine[q * Slices];
#pragma unroll
      for (int row = 0; row < 4; ++row) {
        const int n = 4 * q + row;
        const Quad weights = n < kHeld ? held_[n] : overflow_[(n - kHeld) * L::kThreads];
#pragma unroll
        for (int i = 0; i < 4; ++i) sums[row] += weights.at[i] * values.at[i];
      }
    }
  }

 private:
  static constexpr int kHeld = L::kHeld;
  Quad held_[kHeld];
  Quad* overflow_;
};

/// Calls step(turn, what load() gave for that turn) for each turn, with the loads `Ahead` turns early.
template <int Ahead, class Load, class Step>
__device__ void pipeline(int turns, const Load& load, const Step& step) {
  if constexpr (Ahead == 0) {
    for (int turn = 0; turn < turns; ++turn) step(turn, load(turn));
  } else {
    decltype(load(0)) loaded[Ahead];
#pragma unroll
    for (int n = 0; n < Ahead; ++n) loaded[n] = load(min(n, turns - 1));
    for (int first = 0; first < turns; first += Ahead) {
#pragma unroll
      for (int n = 0; n < Ahead; ++n) {
        if (first + n >= turns) break;
        const auto now = loaded[n];
        if (first + n + Ahead < turns) loaded[n] = load(first + n + Ahead);
        step(first + n, now);
      }
    }
  }
}

__device__ void clear(float* values, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) values[i] = 0;
  __syncthreads();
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
template <class L>
__global__ void __launch_bounds__(L::kThreads, 1) forward_kernel(Recurrence job) {
  const Lstm& op = job.op;
  const int sequence = blockIdx.x, group = blockIdx.y, hidden = op.hidden;
  const int unit = threadIdx.x / L::kLanes, lane = threadIdx.x % L::kLanes;
  const bool active = unit < hidden;
  float* h = shared_memory<float>();  // [2, kUnits]

  // The kernel before this one only makes x W, so R can be loaded while it runs.
  const Weights<L, L::kLanes> weights(reinterpret_cast<Quad*>(h + 2 * L::kUnits), [&](int row, int k) {
    const float* column = &op.recurrent_weights.at(group * hidden, (row ^ lane * L::kGates) * hidden + unit);
    Quad quad;
#pragma unroll
    for (int i = 0; i < 4; ++i) quad.at[i] = active && k + i < hidden ? column[(k + i) * 4 * hidden] : 0;
    return quad;
  });
  clear(h, 2 * L::kUnits);
  await_inputs(false);

  const int direction = op.time(group, 1) - op.time(group, 0);
  const int cell_step = direction * static_cast<int>(job.cells.stride),
            y_step = direction * static_cast<int>(op.y.stride);
  float* const cell = job.cell(group, sequence, 0) + unit;
  float* const y = &op.y.at(job.row(group, sequence, 0), group * hidden + unit);
  struct Loaded {
    float z[L::kGates];
  };
  const auto load = [&](int turn) {
    Loaded loaded{};
#pragma unroll
    for (int n = 0; n < L::kGates; ++n) {
      if (active) loaded.z[n] = cell[turn * cell_step + (lane * L::kGates + n) * hidden];
    }
    return loaded;
  };
  float c = 0;
  pipeline<L::kAhead>(op.steps, load, [&](int turn, const Loaded& loaded) {
    float sums[4] = {};
    weights.multiply(h + turn % 2 * L::kUnits, sums);
#pragma unroll
    for (int n = 0; n < L::kGates; ++n) sums[n] += loaded.z[n];
#pragma unroll
    for (int row = L::kGates; row < 4; ++row)
      sums[row % L::kGates] += __shfl_xor_sync(kWholeWarp, sums[row], row / L::kGates);
#pragma unroll
    for (int n = 0; n < L::kGates; ++n) sums[n] = activate_gate(lane * L::kGates + n, sums[n]);
    float gates[4];
#pragma unroll
    for (int gate = 0; gate < 4; ++gate)
      gates[gate] = __shfl_sync(kWholeWarp, sums[gate % L::kGates], gate / L::kGates, L::kLanes);
    const CellStep step = advance_cell(gates, c);
    if (active && lane == 0) h[(turn + 1) % 2 * L::kUnits + unit] = step.h;
    __syncthreads();

    if (active && lane == L::kLanes - 1) y[turn * y_step] = step.h;
    if (!active || op.saved == nullptr) return;
    float* const saved = cell + turn * cell_step;
#pragma unroll
    for (int n = 0; n < L::kGates; ++n)
      saved[(lane * L::kGates + n) * hidden] = select(step.saved, n, L::kGates, L::kLanes, lane);
    if (lane < 2) saved[(forget_gate + lane) * hidden] = select(step.saved, forget_gate, 1, 2, lane);
  });
}

/// Now the vector is four times as long and the result a quarter, so a thread's four rows are four units, for its slice
/// of dz. As above, one round of shuffles leaves each thread with one unit; another adds up that unit's lanes.
template <class L>
__global__ void __launch_bounds__(L::kThreads, 1) backward_kernel(Recurrence job) {
  constexpr int kSlices = 4 * L::kLanes, kVector = 4 * L::kUnits;
  const Lstm& op = job.op;
  const int sequence = blockIdx.x, group = blockIdx.y, hidden = op.hidden;
  const int unit = threadIdx.x / kSlices * 4 + threadIdx.x % 4, lane = threadIdx.x % kSlices / 4;
  const bool active = unit < hidden;
  float* dz = shared_memory<float>();  // [2, kVector]

  const Weights<L, kSlices> weights(reinterpret_cast<Quad*>(dz + 2 * kVector), [&](int row, int k) {
    const bool inside = (unit ^ row) < hidden && k < 4 * hidden;
    return load_quad(&op.recurrent_weights.at(group * hidden + (unit ^ row), k), inside ? 4 : 0);
  });
  clear(dz, 2 * kVector);
  await_inputs(false);

  const int direction = op.time(group, 0) - op.time(group, 1);
  const int cell_step = direction * static_cast<int>(job.cells.stride),
            dy_step = direction * static_cast<int>(job.dy.stride);
  float* const cell = job.cell(group, sequence, op.steps - 1) + unit;
  const float* const dy = &job.dy.at(job.row(group, sequence, op.steps - 1), group * hidden + unit);
  struct Loaded {
    float dy, forget, cell_slope, slopes[L::kGates];
  };
  const auto load = [&](int done) {
    if (!active) return Loaded{};
    const float* saved = cell + done * cell_step;
    Loaded loaded{dy[done * dy_step], saved[forget_gate * hidden], saved[cell_slope * hidden]};
#pragma unroll
    for (int n = 0; n < L::kGates; ++n) loaded.slopes[n] = saved[(lane * L::kGates + n) * hidden];
    return loaded;
  };
  float carried = 0;
  pipeline<L::kAhead>(op.steps, load, [&](int done, const Loaded& loaded) {
    float sums[4] = {};
    weights.multiply(dz + done % 2 * kVector, sums);
#pragma unroll
    for (int row = 1; row < 4; ++row) sums[0] += __shfl_xor_sync(kWholeWarp, sums[row], row);
    float dh = sums[0] + loaded.dy;
#pragma unroll
    for (int other = 1; other < L::kLanes; ++other) dh += __shfl_xor_sync(kWholeWarp, sums[0], 4 * other);
    const float dc = dh * loaded.cell_slope + carried;
    carried = dc * loaded.forget;
#pragma unroll
    for (int n = 0; n < L::kGates; ++n) {
      const int gate = lane * L::kGates + n;
      const float gradient = (gate < 3 ? dc : dh) * loaded.slopes[n];
      if (active)
        cell[done * cell_step + gate * hidden] = dz[(done + 1) % 2 * kVector + gate * hidden + unit] = gradient;
    }
    __syncthreads();
  });
}

/// Launches the first of the layouts that is large enough.
template <class L, class... Larger>
void launch_smallest(Plan& plan, const Recurrence& job, bool backward) {
  if constexpr (sizeof...(Larger) > 0) {
    if (job.op.hidden > L::kUnits) return launch_smallest<Larger...>(plan, job, backward);
  }
  const Grid grid{job.op.batch, job.op.groups};
  const int threads = round_up(round_up(job.op.hidden, 4) * L::kLanes, kWarp);
  if (backward) {
    launch<backward_kernel<L>>(plan, grid, threads, L::shared_bytes(4 * L::kUnits), job);
  } else {
    launch<forward_kernel<L>>(plan, grid, threads, L::shared_bytes(L::kUnits), job);
  }
}

}  // namespace

void recur_resident(Plan& plan, const Recurrence& job, bool backward) {
  launch_smallest<Layout<4, 2>, Layout<4, 3>, Layout<4, 4>, Layout<4, 5>, Layout<4, 6>, Layout<2, 14>, Layout<2, 15>,
                  Layout<2, 16>>(plan, job, backward);
}

}  // namespace wattsplit::cuda
