// The ladder of Conv1D with its bias and activation. It turns into a matrix product, and then sheds its extra passes:
//
//     1  direct              the definition's loops, a thread for each output
//     2  unfolded            windows copied into a matrix, the tuned product, then passes for the bias and activation
//     3  fused epilogue      the product adds the bias and activates, while its sums are still in registers
//     4  windows in place    no copy either: ../cuda/operand.cuh
//
// nn/conv.cpp describes a convolution and its two gradients as three products whose A is `Windows`. Here only one
// thing about those matters: find(0, sequence, step, tap) gives a tap's channels, or null in the padding.

#include "kernels/cuda/common.cuh"
#include "kernels/ladders/rungs.h"

namespace wattsplit::cuda {
namespace {

// Rung 1: direct.

/// y[b, t, n] = activation(bias[n] + Σ x[b, t + tap, c] · w[tap, c, n]), over taps and channels.
__global__ void direct_forward_kernel(Matmul op) {
  const Windows &x = op.a, &w = op.b;
  const int row = item_index() / op.c.columns, n = item_index() % op.c.columns;
  await_inputs();
  if (row >= op.c.rows) return;
  float sum = op.bias != nullptr ? op.bias[n] : 0;
  for (int tap = 0; tap < x.taps; ++tap) {
    const float* channels = x.find(0, row / x.out_steps, row % x.out_steps, tap);
    if (channels == nullptr) continue;
    for (int c = 0; c < x.channels; ++c) sum += channels[c] * w.data[(tap * x.channels + c) * w.row_stride + n];
  }
  op.c.put(row, n, activate(op.activation, sum));
}

/// dx[b, t, c] = Σ dy[b, t - tap, n] · w[tap, c, n], over taps and outputs. The thread gathers from the outputs that
/// saw its input. Scattering from each output instead would have several threads add to one place.
__global__ void direct_input_gradient_kernel(Matmul op) {
  const Windows &dy = op.a, &w = op.b;
  const int row = item_index() / op.c.columns, c = item_index() % op.c.columns;
  await_inputs();
  if (row >= op.c.rows) return;
  float sum = 0;
  for (int tap = 0; tap < dy.taps; ++tap) {
    const float* outputs = dy.find(0, row / dy.out_steps, row % dy.out_steps, tap);
    if (outputs == nullptr) continue;
    const float* weights = w.find(0, 0, c, tap);
    for (int n = 0; n < dy.channels; ++n) sum += outputs[n] * weights[n];
  }
  op.c.put(row, c, sum);
}

/// dw[tap, c, n] = Σ x[b, t + tap, c] · dy[b, t, n] and d_bias[n] = Σ dy[b, t, n], over the batch and all steps.
/// There are few weights, so here a few threads each run a very long loop, and most of the GPU is idle.
__global__ void direct_weight_gradient_kernel(Matmul op) {
  const Windows &x = op.a, &dy = op.b;
  const int weight = item_index() / op.c.columns, n = item_index() % op.c.columns;
  const int tap = weight / x.channels, c = weight % x.channels;
  await_inputs();
  if (weight >= op.c.rows) return;
  float sum = 0, bias_sum = 0;
  for (int b = 0; b < x.batch; ++b) {
    for (int t = 0; t < x.out_steps; ++t) {
      const float gradient = dy.data[(b * x.out_steps + t) * dy.row_stride + n];
      if (const float* channels = x.find(0, b, t, tap)) sum += channels[c] * gradient;
      bias_sum += gradient;
    }
  }
  op.c.put(weight, n, sum);
  if (weight == 0 && op.column_sums) op.column_sums.put(0, n, bias_sum);
}

// Rungs 2 and 3: unfolded, which is also called im2col.

struct Unfolding {
  Windows windows;
  View matrix;  ///< [batch × steps, taps × channels]: each input is in it once for each tap.
};

__global__ void unfold_kernel(Unfolding job) {
  const Windows& x = job.windows;
  const int row = item_index() / x.columns(), column = item_index() % x.columns();
  await_inputs();
  if (row >= x.rows()) return;
  const float* channels = x.find(0, row / x.out_steps, row % x.out_steps, column / x.channels);
  job.matrix.at(row, column) = channels != nullptr ? channels[column % x.channels] : 0;
}

Windows unfold(Plan& plan, const Windows& windows) {
  if (windows.plain()) return windows;
  View matrix{nullptr, windows.rows(), windows.columns(), windows.columns()};
  matrix.data = plan.memory().take(matrix.size());
  launch_items<unfold_kernel>(plan, matrix.size(), Unfolding{windows, matrix});
  return Windows::of(matrix);
}

}  // namespace

void conv_direct(Plan& plan, const Matmul& op) {
  if (op.transpose == Transpose::none) launch_items<direct_forward_kernel>(plan, op.c.size(), op);
  if (op.transpose == Transpose::b) launch_items<direct_input_gradient_kernel>(plan, op.c.size(), op);
  if (op.transpose == Transpose::a) launch_items<direct_weight_gradient_kernel>(plan, op.c.size(), op);
}

/// Rung 2, as with a library's product, which knows nothing of biases or activations.
void conv_unfolded(Plan& plan, const Matmul& op) {
  Matmul bare = op;
  bare.bias = nullptr;
  bare.activation = Activation::none;
  conv_fused_epilogue(plan, bare);
  if (op.bias != nullptr) {
    plan.join();  // Or the plan would fuse the two again.
    const View in_every_row{const_cast<float*>(op.bias), op.c.rows, op.c.columns, /*stride=*/0};
    plan_as_shipped(plan, Elementwise{.a = op.c, .b = in_every_row, .out = op.c, .beta = 1});
  }
  if (op.activation != Activation::none) {
    plan.join();
    constexpr auto kActivate = Elementwise::Function::activate;
    plan_as_shipped(plan, Elementwise{.function = kActivate, .a = op.c, .out = op.c, .activation = op.activation});
  }
}

/// Rung 3. BlockProduct::write_tile in ../cuda/block_product.cuh is the epilogue.
void conv_fused_epilogue(Plan& plan, const Matmul& op) {
  Matmul product = op;
  product.a = unfold(plan, op.a);
  product.b = unfold(plan, op.b);
  run(plan, product);
}

}  // namespace wattsplit::cuda
