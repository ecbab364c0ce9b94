#pragma once

// An LSTM written out from the basic ops, with the tape finding its gradient. It is the plain twin of the fused op in
// nn/lstm.cpp: slow, but each line is one of the equations, and the tests hold the fused kernels to it.

#include "nn/ops.h"

namespace wattsplit {

/// Slab `index` of a tensor that is cut along its first axis into slabs of the shape `slab`.
inline Tensor slab_of(Tape& tape, const Tensor& whole, const Shape& slab, int index) {
  const int size = static_cast<int>(slab.size());
  const Tensor flat = reshape(tape, whole, {1, 1, static_cast<int>(whole.shape().size())});
  return reshape(tape, slice_channels(tape, flat, index * size, size), slab);
}

/// One LSTM. x is [batch, time, inputs]; w, r and bias are one group's weights.
inline Tensor unrolled_direction(Tape& tape, const Tensor& x, const Tensor& w, const Tensor& r, const Tensor& bias,
                                 bool reversed) {
  const auto [batch, steps, inputs] = x.shape();
  const int hidden = r.shape().time;
  const Tensor all_steps = reshape(tape, x, {batch, 1, steps * inputs});
  Tensor h = tape.constant({batch, 1, hidden}, std::vector<float>(batch * hidden));
  Tensor c = h;
  std::vector<Tensor> outputs(steps);
  for (int turn = 0; turn < steps; ++turn) {
    const int t = reversed ? steps - 1 - turn : turn;
    const Tensor x_t = slice_channels(tape, all_steps, t * inputs, inputs);
    const Tensor z = add(tape, conv1d(tape, x_t, w, bias), conv1d(tape, h, r, {}));
    const auto gate = [&](int n, Activation activation) {
      return activate(tape, slice_channels(tape, z, n * hidden, hidden), activation);
    };
    const Tensor i = gate(0, Activation::sigmoid);
    const Tensor f = gate(1, Activation::sigmoid);
    const Tensor g = gate(2, Activation::tanh);
    const Tensor o = gate(3, Activation::sigmoid);
    c = add(tape, multiply(tape, f, c), multiply(tape, i, g));
    outputs[t] = h = multiply(tape, o, activate(tape, c, Activation::tanh));
  }
  return reshape(tape, concatenate(tape, outputs), {batch, steps, hidden});
}

/// Takes the same arguments as lstm(), and gives the same result.
inline Tensor unrolled_lstm(Tape& tape, const Tensor& x, const LstmWeights& weights, bool bidirectional) {
  const auto [groups, inputs, gates] = weights.input.shape();
  std::vector<Tensor> outputs(groups);
  for (int group = 0; group < groups; ++group) {
    outputs[group] =
        unrolled_direction(tape, x.shape().channels == inputs ? x : slice_channels(tape, x, group * inputs, inputs),
                           slab_of(tape, weights.input, {1, inputs, gates}, group),
                           slab_of(tape, weights.recurrent, {1, gates / 4, gates}, group),
                           slab_of(tape, weights.bias, {1, 1, gates}, group), bidirectional && group == 1);
  }
  return concatenate(tape, outputs);
}

}  // namespace wattsplit
