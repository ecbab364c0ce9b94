#pragma once

#include "kernels/precision.h"
#include "kernels/view.h"

namespace wattsplit {

/// `groups` independent LSTMs over whole sequences, from a zero state:
///
///     [i f g o] = [σ σ tanh σ](x_t W + h_{t-1} R + bias)
///     c_t = f c_{t-1} + i g
///     h_t = o tanh c_t
struct Lstm {
  int batch = 0;
  int steps = 0;
  int inputs = 0;
  int hidden = 0;
  int groups = 1;
  bool shared_input = true;    ///< All groups read all of x; otherwise group n reads its n-th `inputs` columns.
  bool bidirectional = false;  ///< There are two groups, and the second runs from the last step to the first.

  View x;                  ///< [batch × steps, inputs or groups × inputs]
  View input_weights;      ///< W: [groups × inputs, 4 hidden], contiguous
  View recurrent_weights;  ///< R: [groups × hidden, 4 hidden], contiguous
  View bias;               ///< [groups, 4 hidden], contiguous
  View y;                  ///< h: [batch × steps, groups × hidden]

  /// What the backward pass needs, kSavedPerUnit values for each element of y, in an order of the back end's choosing.
  /// Null when no backward pass follows.
  float* saved = nullptr;
  bool fixed_weights = false;  ///< As `fixed_b` in Matmul.
  Precision precision = Precision::float32;

  /// The time step that `group` visits `turn`-th.
  WATTSPLIT_PORTABLE int time(int group, int turn) const {
    return bidirectional && group == 1 ? steps - 1 - turn : turn;
  }
  WATTSPLIT_PORTABLE int first_input(int group) const { return shared_input ? 0 : group * inputs; }
};

/// The tuned kernels save a cell's slopes, not its gates, which leaves the backward pass a few multiplications:
///
///     dh = dy_t + d[i f g o]_{t+1} Rᵀ
///     dc = dh · cell_slope + dc_{t+1} · forget_{t+1}
///     d[i f g o] = [dc dc dc dh] · gate_slopes                          (gradients before the activations)
///
///     gate_slopes = [g i(1-i),  c_{t-1} f(1-f),  i (1-g²),  tanh c · o(1-o)]
///     cell_slope = o (1 - tanh² c)
enum LstmSaved : int { gate_slopes = 0, forget_gate = 4, cell_slope = 5 };
constexpr int kSavedPerUnit = 6;

/// Backpropagation through time. It may overwrite `forward.saved`.
struct LstmGradient {
  Lstm forward;
  View dy;
  Output dx;  ///< optional
  Output d_input_weights;
  Output d_recurrent_weights;
  Output d_bias;
  bool deferred = false;  ///< As in Matmul, for the three weight gradients.
};

}  // namespace wattsplit
