// The recurrence for an LSTM too large to keep on chip. Its products are then large enough to repay their launches.

#include "kernels/cuda/lstm_cell.cuh"

namespace wattsplit::cuda {
namespace {

struct Turn {
  Recurrence job;
  int turn;
  float* carried;    ///< [batch, groups × hidden]: c going forward, dc going backward.
  float* recurrent;  ///< Likewise, going backward: dz Rᵀ of the following turn.

  struct Unit {
    int sequence;
    int column;  ///< Of y.
    int row;
    float* cell;  ///< Offset to the unit.
  };

  __device__ Unit unit() const {
    const int sequence = item_index() / job.op.y.columns, column = item_index() % job.op.y.columns;
    const int group = column / job.op.hidden;
    return {sequence, column, job.row(group, sequence, turn), job.cell(group, sequence, turn) + column % job.op.hidden};
  }
};

/// A thread owns one unit of one sequence, here and below.
__global__ void advance_kernel(Turn now) {
  const Lstm& op = now.job.op;
  const Turn::Unit unit = now.unit();
  await_inputs();
  if (unit.sequence >= op.batch) return;
  float gates[4];
#pragma unroll
  for (int gate = 0; gate < 4; ++gate) gates[gate] = activate_gate(gate, unit.cell[gate * op.hidden]);
  float c = now.turn > 0 ? now.carried[item_index()] : 0;
  const CellStep step = advance_cell(gates, c);
  now.carried[item_index()] = c;
  op.y.at(unit.row, unit.column) = step.h;
  if (op.saved == nullptr) return;
#pragma unroll
  for (int n = 0; n < kSavedPerUnit; ++n) unit.cell[n * op.hidden] = step.saved[n];
}

__global__ void reverse_kernel(Turn now) {
  const Lstm& op = now.job.op;
  const Turn::Unit unit = now.unit();
  await_inputs();
  if (unit.sequence >= op.batch) return;
  const bool last = now.turn == op.steps - 1;
  const float dh = now.job.dy.at(unit.row, unit.column) + (last ? 0 : now.recurrent[item_index()]);
  const float dc = dh * unit.cell[cell_slope * op.hidden] + (last ? 0 : now.carried[item_index()]);
  now.carried[item_index()] = dc * unit.cell[forget_gate * op.hidden];
#pragma unroll
  for (int gate = 0; gate < 4; ++gate) unit.cell[gate * op.hidden] *= gate < 3 ? dc : dh;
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
  Turn now{job, 0, plan.memory().take(units), plan.memory().take(units)};
  for (int done = 0; done < op.steps; ++done) {
    now.turn = backward ? op.steps - 1 - done : done;
    if (done > 0 && backward) {
      run(plan, Matmul{.transpose = Transpose::b,
                       .a = at_turn(op, job.cells, job.cell_width(), gates, now.turn + 1),
                       .b = weights,
                       .c = {{now.recurrent, op.batch, op.hidden, op.y.columns}},
                       .c_group_stride = op.hidden,
                       .groups = op.groups});
    } else if (done > 0) {
      const Windows z = at_turn(op, job.cells, job.cell_width(), gates, now.turn);
      run(plan, Matmul{.a = at_turn(op, op.y, op.hidden, op.hidden, now.turn - 1),
                       .b = weights,
                       .c = {{job.cell(0, 0, now.turn), op.batch, gates, z.row_stride}, Write::accumulate},
                       .c_group_stride = z.group_stride,
                       .groups = op.groups});
    }
    backward ? launch_items<reverse_kernel>(plan, units, now) : launch_items<advance_kernel>(plan, units, now);
  }
}

}  // namespace wattsplit::cuda
