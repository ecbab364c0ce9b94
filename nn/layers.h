#pragma once

// A layer is an op with weights of its own. Building one adds them, initialised, to a network's parameters.

#include "nn/network.h"

namespace wattsplit {

Layer dropout_layer(float rate);

/// Regroups each window's values into `steps` steps; 1 flattens it.
Layer reshape_layer(int steps);

class Conv1d {
 public:
  /// `inputs` and `outputs` count the channels of all groups. Before batch norm, a bias would do nothing.
  Conv1d(Parameters& parameters, const std::string& name, int inputs, int outputs, int taps,
         const ConvOptions& options = {}, bool with_bias = true);
  Tensor operator()(Tape& tape, const Tensor& x) const;

  const Parameter& weights() const { return weights_; }

 private:
  ConvOptions options_;
  Parameter weights_;
  Parameter bias_;
};

/// Acts on the channels of each step.
class Dense : public Conv1d {
 public:
  Dense(Parameters& parameters, const std::string& name, int inputs, int outputs,
        Activation activation = Activation::none, int groups = 1)
      : Conv1d(parameters, name, inputs, outputs, 1, {.activation = activation, .groups = groups}) {}
};

/// The way back through `other`, with the same weights and a bias of its own.
class TiedDense {
 public:
  TiedDense(Parameters& parameters, const std::string& name, const Dense& other, Activation activation);
  Tensor operator()(Tape& tape, const Tensor& x) const;

 private:
  Activation activation_;
  Parameter weights_;
  Parameter bias_;
};

/// `groups` independent LSTMs of `inputs` channels each, in one call.
class LstmLayer {
 public:
  LstmLayer(Parameters& parameters, const std::string& name, int inputs, int hidden, int groups = 1,
            bool bidirectional = false);
  Tensor operator()(Tape& tape, const Tensor& x) const;

 private:
  bool bidirectional_;
  Parameter input_;
  Parameter recurrent_;
  Parameter bias_;
};

/// Gives 2 × hidden channels: the forward direction's, then the backward one's.
class BiLstm : public LstmLayer {
 public:
  BiLstm(Parameters& parameters, const std::string& name, int inputs, int hidden)
      : LstmLayer(parameters, name, inputs, hidden, 2, true) {}
};

class BatchNormLayer {
 public:
  BatchNormLayer(Parameters& parameters, const std::string& name, int channels, bool relu);
  Tensor operator()(Tape& tape, Tensor x, const Tensor& residual = {}) const;

 private:
  bool relu_;
  Parameter scale_;
  Parameter shift_;
  Parameter running_mean_;
  Parameter running_variance_;
};

/// relu(batch_norm(conv(x)) + residual)
class ConvBlock {
 public:
  ConvBlock(Parameters& parameters, const std::string& name, int inputs, int outputs, int taps, int dilation = 1,
            int groups = 1);
  Tensor operator()(Tape& tape, const Tensor& x, const Tensor& residual = {}) const;

 private:
  Conv1d conv_;
  BatchNormLayer norm_;
};

/// Paper 3's multiscale residual module. The input is widened to three groups of channels, which see 1, 3 and 7 steps
/// (the third takes in the second's result); they are fused, and join the input.
class MultiscaleResidual {
 public:
  MultiscaleResidual(Parameters& parameters, const std::string& name, int width);
  Tensor operator()(Tape& tape, const Tensor& x) const;

 private:
  ConvBlock split_;
  ConvBlock near_;
  ConvBlock far_;
  ConvBlock fuse_;
};

}  // namespace wattsplit
