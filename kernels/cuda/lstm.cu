#include "kernels/lstm.h"

#include "kernels/cuda/lstm_cell.cuh"

namespace wattsplit::cuda {
namespace {

void recur_by_size(Plan& plan, const Recurrence& job, bool backward) {
  (job.op.hidden <= most_resident_units(plan.gpu()) ? recur_resident : recur_stepwise)(plan, job, backward);
}

Windows inputs_of(const Lstm& op) { return Windows::of(op.x.slice(0, op.inputs), op.first_input(1)); }

Windows input_weights_of(const Lstm& op) {
  return Windows::of(op.input_weights.row_range(0, op.inputs), op.inputs * op.input_weights.stride);
}

/// dx = dz Wᵀ. If the groups share x, their gradients add up, which is one product of all their dz and W side by side.
Matmul input_gradient(const LstmGradient& op, const Windows& dz) {
  const Lstm& lstm = op.forward;
  if (!lstm.shared_input) {
    return {.transpose = Transpose::b,
            .a = dz,
            .b = input_weights_of(lstm),
            .c = {op.dx.slice(0, lstm.inputs), op.dx.write},
            .c_group_stride = lstm.inputs,
            .groups = lstm.groups,
            .precision = lstm.precision};
  }
  Windows all_dz = dz;
  all_dz.row_stride = dz.group_stride;
  all_dz.in_steps *= lstm.groups;
  all_dz.taps = all_dz.stride = lstm.groups;
  return {.transpose = Transpose::b,
          .a = all_dz,
          .b = Windows::side_by_side(lstm.input_weights, lstm.groups),
          .c = op.dx,
          .precision = lstm.precision};
}

/// dR = h_{t-1}ᵀ dz for `count` groups that run the same way. h_{t-1} is a window of one tap, a step away.
Matmul recurrent_gradient(const LstmGradient& op, Windows dz, int first, int count) {
  const Lstm& lstm = op.forward;
  Windows previous = Windows::of(lstm.y.slice(first * lstm.hidden, lstm.hidden), lstm.hidden);
  previous.batch = lstm.batch;
  previous.in_steps = previous.out_steps = lstm.steps;
  previous.offset = lstm.time(first, 0) - lstm.time(first, 1);
  dz.data += first * dz.group_stride;
  const Output& out = op.d_recurrent_weights;
  return {.transpose = Transpose::a,
          .a = previous,
          .b = dz,
          .c = {out.row_range(first * lstm.hidden, lstm.hidden), out.write},
          .c_group_stride = lstm.hidden * out.stride,
          .groups = count,
          .deferred = op.deferred,
          .precision = lstm.precision};
}

}  // namespace

Recurrence recurrence_of(Plan& plan, const Lstm& op) {
  Recurrence job{op};
  const int width = op.groups * job.cell_width();
  job.cells = {op.saved != nullptr ? op.saved : plan.memory().take(int64_t{op.y.rows} * width), op.y.rows, width,
               width};
  return job;
}

void plan_forward(Plan& plan, const Lstm& op, Recur recur) {
  const Recurrence job = recurrence_of(plan, op);
  run(plan, Matmul{.a = inputs_of(op),
                   .b = input_weights_of(op),
                   .c = {job.cells.slice(0, 4 * op.hidden)},
                   .c_group_stride = job.cell_width(),
                   .groups = op.groups,
                   .bias = op.bias.data,
                   .precision = op.precision});
  recur(plan, job, false);
}

void plan_backward(Plan& plan, const LstmGradient& op, Recur recur) {
  const Lstm& lstm = op.forward;
  Recurrence job = recurrence_of(plan, lstm);
  job.dy = op.dy;
  plan.fork_deferred();
  recur(plan, job, true);

  const Windows dz = Windows::of(job.cells.slice(0, 4 * lstm.hidden), job.cell_width());
  run(plan, Matmul{.transpose = Transpose::a,
                   .a = inputs_of(lstm),
                   .b = dz,
                   .c = {op.d_input_weights.row_range(0, lstm.inputs), op.d_input_weights.write},
                   .c_group_stride = lstm.inputs * op.d_input_weights.stride,
                   .groups = lstm.groups,
                   .column_sums = op.d_bias,
                   .deferred = op.deferred,
                   .precision = lstm.precision});
  run(plan, recurrent_gradient(op, dz, 0, lstm.bidirectional ? 1 : lstm.groups));
  if (lstm.bidirectional) run(plan, recurrent_gradient(op, dz, 1, 1));
  if (op.dx) run(plan, input_gradient(op, dz));
}

template <>
void run(Plan& plan, const Lstm& op) {
  plan_forward(plan, op, recur_by_size);
}

template <>
void run(Plan& plan, const LstmGradient& op) {
  plan_backward(plan, op, recur_by_size);
}

}  // namespace wattsplit::cuda
