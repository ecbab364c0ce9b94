// The ladder of the LSTM (kernels/lstm.h has the equations). Its steps must follow each other, so each rung takes
// something out of a step:
//
//     1  launch per step     a step does everything: x W, h R and the gates
//     2  matrix products     x W is one product for all steps, and h R a tiled product: ../cuda/lstm_stepwise.cu
//     3  persistent          one launch for all steps, with a barrier between them, and h and c on chip
//     4  resident weights    R is on chip too: ../cuda/lstm_resident.cu
//
// Going backward, the rungs differ only in the recurrence, which leaves the gates' gradients dz in the cells. The
// gradients of W, R and x are then products over all steps, made by plan_backward() in ../cuda/lstm.cu.

#include "kernels/cuda/lstm_cell.cuh"
#include "kernels/ladders/rungs.h"

namespace wattsplit::cuda {
namespace {

/// One unit of one sequence at one turn, which is a step in the order that its direction takes them.
struct Unit {
  int group;
  int sequence;
  int turn;
  int index;
};

/// From the gates' sums z: moves c on, writes h to y and keeps what the backward pass needs. Returns h.
__device__ float step_forward(const Recurrence& job, const Unit& unit, const float (&z)[4], float& c) {
  const Lstm& op = job.op;
  const float gates[4] = {sigmoid(z[0]), sigmoid(z[1]), fast_tanh(z[2]), sigmoid(z[3])};
  const CellStep step = advance_cell(gates, c);
  op.y.at(job.row(unit.group, unit.sequence, unit.turn), unit.group * op.hidden + unit.index) = step.h;
  if (op.saved != nullptr) {
    float* cell = job.cell(unit.group, unit.sequence, unit.turn);
    for (int n = 0; n < kSavedPerUnit; ++n) cell[n * op.hidden + unit.index] = step.saved[n];
  }
  return step.h;
}

/// From what the next turn sends back, dz Rᵀ and dc · f: turns the cell's slopes into dz, and moves `carried` on.
__device__ void step_backward(const Recurrence& job, const Unit& unit, float from_next, float& carried) {
  const int hidden = job.op.hidden;
  float* cell = job.cell(unit.group, unit.sequence, unit.turn) + unit.index;
  const float dy = job.dy.at(job.row(unit.group, unit.sequence, unit.turn), unit.group * hidden + unit.index);
  const float dh = dy + from_next;
  const float dc = dh * cell[cell_slope * hidden] + carried;
  carried = dc * cell[forget_gate * hidden];
  for (int gate = 0; gate < 4; ++gate) cell[gate * hidden] *= gate < 3 ? dc : dh;
}

// Rung 1: launch per step. A thread owns one unit of one sequence. It needs all of the last step's h, which other
// blocks wrote, and only the end of a launch makes blocks wait for each other.

struct Step {
  Recurrence job;
  int turn;
  float* carried;  ///< For each thread, between launches: c going forward, dc · f going backward.

  __device__ Unit unit() const {
    const int column = item_index() % job.op.y.columns;
    return {column / job.op.hidden, item_index() / job.op.y.columns, turn, column % job.op.hidden};
  }
};

/// Adds `vector` times the unit's four columns of a group's weights, which have `depth` rows.
__device__ void add_to_gates(float (&z)[4], const float* vector, const View& weights, int depth, const Unit& unit) {
  const int hidden = weights.columns / 4;
  for (int k = 0; k < depth; ++k) {
    for (int gate = 0; gate < 4; ++gate)
      z[gate] += vector[k] * weights.at(unit.group * depth + k, gate * hidden + unit.index);
  }
}

__global__ void step_forward_kernel(Step now) {
  const Recurrence& job = now.job;
  const Lstm& op = job.op;
  const Unit unit = now.unit();
  await_inputs();
  if (unit.sequence >= op.batch) return;
  float z[4];
  for (int gate = 0; gate < 4; ++gate) z[gate] = op.bias.data[(4 * unit.group + gate) * op.hidden + unit.index];
  const float* x = &op.x.at(job.row(unit.group, unit.sequence, now.turn), op.first_input(unit.group));
  add_to_gates(z, x, op.input_weights, op.inputs, unit);
  float c = 0;
  if (now.turn > 0) {
    const float* h = &op.y.at(job.row(unit.group, unit.sequence, now.turn - 1), unit.group * op.hidden);
    add_to_gates(z, h, op.recurrent_weights, op.hidden, unit);
    c = now.carried[item_index()];
  }
  step_forward(job, unit, z, c);
  now.carried[item_index()] = c;
}

__global__ void step_backward_kernel(Step now) {
  const Lstm& op = now.job.op;
  const Unit unit = now.unit();
  await_inputs();
  if (unit.sequence >= op.batch) return;
  float from_next = 0, carried = 0;
  if (now.turn < op.steps - 1) {
    const float* dz = now.job.cell(unit.group, unit.sequence, now.turn + 1);
    const float* weights = &op.recurrent_weights.at(unit.group * op.hidden + unit.index, 0);
    for (int j = 0; j < 4 * op.hidden; ++j) from_next += dz[j] * weights[j];
    carried = now.carried[item_index()];
  }
  step_backward(now.job, unit, from_next, carried);
  now.carried[item_index()] = carried;
}

void recur_by_launches(Plan& plan, const Recurrence& job, bool backward) {
  const int units = job.op.batch * job.op.y.columns, steps = job.op.steps;
  float* carried = plan.memory().take(units);
  for (int done = 0; done < steps; ++done) {
    if (backward) {
      launch_items<step_backward_kernel>(plan, units, Step{job, steps - 1 - done, carried});
    } else {
      launch_items<step_forward_kernel>(plan, units, Step{job, done, carried});
    }
  }
}

// Rung 3: persistent. Sequences do not depend on each other, so a block can own one for all of its steps, and then a
// step needs only the block's barrier. R is read from the caches again at every step.

constexpr int kPersistentThreads = 512;

/// For the product, a thread owns a column of R, so that a warp's loads lie side by side. For the gates it owns a unit.
__global__ void __launch_bounds__(kPersistentThreads, 1) persistent_forward_kernel(Recurrence job) {
  const int sequence = blockIdx.x, group = blockIdx.y, hidden = job.op.hidden;
  float* h = shared_memory<float>();  // [hidden]
  float* c = h + hidden;              // [hidden]
  float* z = c + hidden;              // [4 hidden]
  for (int u = threadIdx.x; u < hidden; u += kPersistentThreads) h[u] = c[u] = 0;
  await_inputs(/*start_next=*/false);
  for (int turn = 0; turn < job.op.steps; ++turn) {
    __syncthreads();  // h is whole, and the last z has been read.
    for (int j = threadIdx.x; j < 4 * hidden; j += kPersistentThreads) {
      float sum = job.cell(group, sequence, turn)[j];  // x W + bias
#pragma unroll 16
      for (int k = 0; k < hidden; ++k) sum += h[k] * job.op.recurrent_weights.at(group * hidden + k, j);
      z[j] = sum;
    }
    __syncthreads();  // z is whole, and h has been read.
    for (int u = threadIdx.x; u < hidden; u += kPersistentThreads) {
      const float sums[4] = {z[u], z[hidden + u], z[2 * hidden + u], z[3 * hidden + u]};
      h[u] = step_forward(job, {group, sequence, turn, u}, sums, c[u]);
    }
  }
}

/// Leaves the sum of the warp's 32 values in every lane: each round adds the lane whose number differs in one bit.
__device__ float sum_over_warp(float value) {
  for (int bit = 1; bit < kWarp; bit *= 2) value += __shfl_xor_sync(kWholeWarp, value, bit);
  return value;
}

/// A unit now needs a row of R. With a thread for each, a warp's loads would lie far apart, so a warp shares one row.
__global__ void __launch_bounds__(kPersistentThreads, 1) persistent_backward_kernel(Recurrence job) {
  const int sequence = blockIdx.x, group = blockIdx.y, hidden = job.op.hidden;
  const int warp = threadIdx.x / kWarp, lane = threadIdx.x % kWarp;
  float* from_next = shared_memory<float>();  // [hidden]
  float* carried = from_next + hidden;        // [hidden]
  for (int u = threadIdx.x; u < hidden; u += kPersistentThreads) from_next[u] = carried[u] = 0;
  await_inputs(/*start_next=*/false);
  for (int turn = job.op.steps - 1; turn >= 0; --turn) {
    for (int u = threadIdx.x; u < hidden; u += kPersistentThreads)
      step_backward(job, {group, sequence, turn, u}, from_next[u], carried[u]);
    __syncthreads();  // dz is whole. A barrier orders a block's writes to global memory too.
    const float* dz = job.cell(group, sequence, turn);
    for (int u = warp; u < hidden; u += kPersistentThreads / kWarp) {
      const float* weights = &job.op.recurrent_weights.at(group * hidden + u, 0);
      float sum = 0;
      for (int j = lane; j < 4 * hidden; j += kWarp) sum += dz[j] * weights[j];
      sum = sum_over_warp(sum);
      if (lane == 0) from_next[u] = sum;
    }
    __syncthreads();  // from_next is whole.
  }
}

void recur_persistent(Plan& plan, const Recurrence& job, bool backward) {
  const Grid grid{job.op.batch, job.op.groups};
  const int vector_bytes = job.op.hidden * sizeof(float);
  if (backward) {
    launch<persistent_backward_kernel>(plan, grid, kPersistentThreads, 2 * vector_bytes, job);
  } else {
    launch<persistent_forward_kernel>(plan, grid, kPersistentThreads, 6 * vector_bytes, job);
  }
}

void plan_with(Recur recur, Plan& plan, const Kernel& kernel) {
  if (const auto* op = std::get_if<Lstm>(&kernel)) return plan_forward(plan, *op, recur);
  if (const auto* op = std::get_if<LstmGradient>(&kernel)) return plan_backward(plan, *op, recur);
  plan_as_shipped(plan, kernel);
}

}  // namespace

void lstm_launch_per_step(Plan& plan, const Kernel& kernel) {
  // Its forward steps make x W themselves.
  if (const auto* op = std::get_if<Lstm>(&kernel)) return recur_by_launches(plan, recurrence_of(plan, *op), false);
  plan_with(recur_by_launches, plan, kernel);
}

void lstm_matrix_products(Plan& plan, const Kernel& kernel) { plan_with(recur_stepwise, plan, kernel); }

void lstm_persistent(Plan& plan, const Kernel& kernel) { plan_with(recur_persistent, plan, kernel); }

}  // namespace wattsplit::cuda
