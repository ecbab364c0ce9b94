#pragma once

// The differentiable ops. Each checks its shapes and throws std::invalid_argument. Optional tensors may be left empty.

#include "nn/tape.h"

namespace wattsplit {

// elementwise.cpp. Two operands have one shape.

Tensor add(Tape& tape, const Tensor& a, const Tensor& b);
Tensor subtract(Tape& tape, const Tensor& a, const Tensor& b);
Tensor multiply(Tape& tape, const Tensor& a, const Tensor& b);
Tensor scale(Tape& tape, const Tensor& x, float factor);
Tensor activate(Tape& tape, const Tensor& x, Activation activation);

/// For fused ops: turns dy into the gradient before the activation that gave y, in place.
void undo_activation(Tape& tape, Activation activation, const Tensor& y, const View& dy);

/// The same values, through which no gradient flows back.
Tensor stop_gradient(Tape& tape, const Tensor& x);

// along_time.cpp

/// [batch, 1, channels]
Tensor mean_over_time(Tape& tape, const Tensor& x);
/// From [batch, 1, channels] to [batch, steps, channels].
Tensor repeat_over_time(Tape& tape, const Tensor& x, int steps);

// shapes.cpp. Slices and reshapes share their input's memory where they can.

Tensor reshape(Tape& tape, const Tensor& x, const Shape& shape);
Tensor slice_channels(Tape& tape, const Tensor& x, int first, int count);
Tensor concatenate(Tape& tape, const std::vector<Tensor>& parts);

// noise.cpp. Outside training these return x itself.

/// Zeroes a share `rate` of the values, and scales up the rest to keep the mean.
Tensor dropout(Tape& tape, const Tensor& x, float rate);
/// A denoising autoencoder's masking: as dropout, with the rest left as they are.
Tensor mask_noise(Tape& tape, const Tensor& x, float rate);
Tensor gaussian_noise(Tape& tape, const Tensor& x, float deviation);

// conv.cpp

enum class Padding {
  same,    ///< ceil(time / stride) steps come out. An odd amount of padding has the extra step on the right.
  valid,   ///< None.
  causal,  ///< All on the left, so that no output sees the future.
};

struct ConvOptions {
  Activation activation = Activation::none;
  int stride = 1;
  int dilation = 1;
  Padding padding = Padding::same;
  int groups = 1;  ///< Independent convolutions, each over its own share of the channels.

  /// How many steps come out of `time`; less than 1 if the kernel does not fit.
  int output_steps(int time, int taps) const;
};

/// y[b, t, n] = activation(bias[n] + Σ x[b, t · stride + tap · dilation - left padding, c] · weights[tap, c, n])
/// `weights` is [groups × taps, in / groups, out / groups], and `bias` [1, 1, out]. One tap makes a dense layer.
Tensor conv1d(Tape& tape, const Tensor& x, const Tensor& weights, const Tensor& bias, const ConvOptions& options = {});

/// activation(x · weightsᵀ + bias) with `weights` [1, out, in]: the way back through a dense layer, for tied weights.
Tensor dense_transposed(Tape& tape, const Tensor& x, const Tensor& weights, const Tensor& bias, Activation activation);

/// The mean of all values, as [1, 1, 1].
Tensor mean(Tape& tape, const Tensor& x);

// lstm.cpp

struct LstmWeights {
  Tensor input;      ///< [groups, inputs, 4 hidden], with the gates in the order i, f, g, o
  Tensor recurrent;  ///< [groups, hidden, 4 hidden]
  Tensor bias;       ///< [1, groups, 4 hidden]
};

/// Independent LSTMs (kernels/lstm.h), giving [batch, time, groups × hidden]. If x has `inputs` channels they all read
/// it; if it has groups × inputs, each reads its own. `bidirectional` takes two groups, and runs the second backwards.
Tensor lstm(Tape& tape, const Tensor& x, const LstmWeights& weights, bool bidirectional = false);

// batch_norm.cpp

/// Each is [1, 1, channels].
struct NormWeights {
  Tensor scale;
  Tensor shift;
  Tensor running_mean;
  Tensor running_variance;
};

/// relu(normalised x + residual), as in kernels/batch_norm.h. In inference it overwrites an x that nothing else holds.
Tensor batch_norm(Tape& tape, Tensor x, const NormWeights& weights, bool relu, const Tensor& residual = {});

// loss.cpp

struct MeanLoss {
  Tensor mean;
  Tensor count;  ///< Of the targets that are not NaN.
};

/// The mean loss over the elements whose target is not NaN. The target gets no gradient.
MeanLoss masked_loss(Tape& tape, LossKind kind, const Tensor& prediction, const Tensor& target);

}  // namespace wattsplit
