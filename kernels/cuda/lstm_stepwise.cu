// The recurrence for an LSTM too large to keep on chip. Its products are then large enough to repay their launches.

#include "kernels/cuda/lstm_cell.cuh"
#include "kernels/cuda/parts.cuh"

namespace wattsplit::cuda {
namespace {

struct Turn {
  Recurrence job;
  int turn;
  float* carried;   ///< [batch, groups × hidden]: c going forward, dc going backward.
  Parts recurrent;  ///< h R of the turn before, or going backward dz Rᵀ of the turn after. At first it has no parts.

  struct Unit {
    int sequence;
    int group;
    int index;
    int row;
    int column;   ///< Of y.
    float* cell;  ///< Offset to the unit.
  };

  __device__ Unit unit() const {
    const int sequence = item_index() / job.op.y.columns, column = item_index() % job.op.y.columns;
    const int group = column / job.op.hidden, index = column % job.op.hidden;
    return {sequence, group, index, job.row(group, sequence, turn), column, job.cell(group, sequence, turn) + index};
  }
};

/// A thread owns one unit of one sequence, here and below.
__global__ void __launch_bounds__(kItemThreads, 2) advance_kernel(Turn now) {
  const Lstm& op = now.job.op;
  const Turn::Unit unit = now.unit();
  await_inputs();
  if (unit.sequence >= op.batch) return;
  const auto four_gates = [&](const float* z) { return Quad{z[0], z[op.hidden], z[2 * op.hidden], z[3 * op.hidden]}; };
  float c = now.turn > 0 ? now.carried[item_index()] : 0;
  Quad gates = four_gates(unit.cell);
  gates += sum_parts(now.recurrent, unit.group, unit.sequence, unit.index, four_gates);
#pragma unroll
  for (int gate = 0; gate < 4; ++gate) gates.at[gate] = activate_gate(gate, gates.at[gate]);
  const CellStep step = advance_cell(gates.at, c);
  now.carried[item_index()] = c;
  op.y.at(unit.row, unit.column) = step.h;
  if (op.saved == nullptr) return;
#pragma unroll
  for (int n = 0; n < kSavedPerUnit; ++n) unit.cell[n * op.hidden] = step.saved[n];
}

__global__ void __launch_bounds__(kItemThreads, 2) reverse_kernel(Turn now) {
  const Lstm& op = now.job.op;
  const Turn::Unit unit = now.unit();
  await_inputs();
  if (unit.sequence >= op.batch) return;
  // Every load comes before the first store, so that they are in flight together.
  float saved[kSavedPerUnit];
#pragma unroll
  for (int n = 0; n < kSavedPerUnit; ++n) saved[n] = unit.cell[n * op.hidden];
  const float dy = now.job.dy.at(unit.row, unit.column);
  const float carried = now.turn < op.steps - 1 ? now.carried[item_index()] : 0;
  const auto one = [](const float* value) { return Quad{*value}; };
  const float dh = dy + sum_parts(now.recurrent, unit.group, unit.sequence, unit.index, one).at[0];
  const float dc = dh * saved[cell_slope] + carried;
  now.carried[item_index()] = dc * saved[forget_gate];
#pragma unroll
  for (int gate = 0; gate < 4; ++gate) unit.cell[gate * op.hidden] = saved[gate] * (gate < 3 ? dc : dh);
}

/// The first `columns` of each group's `width` in `all`, at one turn: a row for each sequence.
Windows at_turn(const Lstm& op, const View& all, int width, int columns, int turn) {
  const int64_t time_apart = op.time(1, turn) - op.time(0, turn);  // Not zero only between two directions.
  return Windows::of({&all.at(op.time(0, turn), 0), op.batch, columns, op.steps * all.stride},
                     width + time_apart * all.stride);
}

}  // namespace

void recur_stepwise(Plan& plan, const Recurrence& job, bool backward) {
  const Lstm& op = job.op;
  const int units = op.batch * op.y.columns, gates = 4 * op.hidden;
  const Windows weights = Windows::of(op.recurrent_weights.row_range(0, op.hidden), int64_t{op.hidden} * gates);
  Turn now{job, 0, plan.memory().take(units), {.count = 0}};
  for (int done = 0; done < op.steps; ++done) {
    now.turn = backward ? op.steps - 1 - done : done;
    if (done > 0) {
      const Windows last = backward ? at_turn(op, job.cells, job.cell_width(), gates, now.turn + 1)
                                    : at_turn(op, op.y, op.hidden, op.hidden, now.turn - 1);
      now.recurrent = plan.multiply_in_parts({.transpose = backward ? Transpose::b : Transpose::none,
                                              .a = last,
                                              .b = weights,
                                              .c = {{nullptr, op.batch, backward ? op.hidden : gates}},
                                              .groups = op.groups});
    }
    backward ? launch_items<reverse_kernel>(plan, units, now) : launch_items<advance_kernel>(plan, units, now);
    plan.last().describe(backward ? "LSTM step backward" : "LSTM step", std::vector{job.cells, op.y});
  }
}

}  // namespace wattsplit::cuda
