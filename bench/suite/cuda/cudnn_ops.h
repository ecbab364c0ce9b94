#pragma once

// Our convolutional ops as cuDNN's calls. Wherever cuDNN has several ways to do one thing, each is timed at the case's
// own shape, and the fastest is kept.

#include "bench/suite/cuda/cudnn.h"

namespace wattsplit::bench {

/// [batch, steps, channels] in cuDNN's memory, as an image one row high.
struct Image {
  Shape shape;
  Shape strides;
  float* data = nullptr;
  std::shared_ptr<cudnnTensorStruct> descriptor;

  cudnnTensorDescriptor_t form() const { return descriptor.get(); }
  Image slice(int first, int channels) const;
};

/// An op's calls. Those of `weight_gradients` are on the side lane, and may start once `backward` is done.
struct OpCalls {
  Calls forward;
  Calls backward;
  Calls weight_gradients;
};

/// A value, and the gradient with respect to it.
struct Dual {
  Image value;
  Image gradient;
};

/// Records a layer op by op. Each op is told where its gradients go, since nothing here works that out.
class CudnnLayer {
 public:
  struct Settings {
    cudnnTensorFormat_t layout;
    cudnnMathType_t math;
    bool fused_norm = false;  ///< Batch norm, the residual and the ReLU in one call.
  };

  CudnnLayer(Problem& problem, const Settings& settings);

  /// Zeros, with the input's batch and steps.
  Dual dual(int channels);
  /// The case's x, and its y with the given gradient.
  Dual input();
  Dual output();

  /// y = conv(x), and with a bias relu(conv(x) + bias). The weights are ours of this name.
  void convolve(const std::string& name, const Dual& x, const Dual& y, Write dx_write, int dilation = 1);
  /// y = relu(batch_norm(x) + residual). The residual's gradient is overwritten.
  void normalise(const std::string& name, const Dual& x, const Dual& y, const Dual* residual = nullptr);
  /// to = a, or a + b. Any may be a slice.
  Calls move(const Image& to, const Image& a, const Image* b = nullptr);
  void record(const OpCalls& op) { ops_.push_back(op); }

  /// All that was recorded: forward, and in a gradient pass backward too.
  Entry entry() const;

 private:
  Image image(const Shape& shape);
  /// Ours of this name, in an image whose element (b, t, c) is our element b, t and c times `our_strides`.
  Image upload(const std::string& name, const Shape& shape, const Shape& our_strides);
  Image expect(const std::string& name, const Shape& shape, const Shape& our_strides);
  Dual parameter(const std::string& name, const Shape& shape, const Shape& our_strides);
  Dual per_channel(const std::string& name, int channels);
  Calls undo_relu(const Dual& y, const Image& to) const;
  OpCalls norm_calls(cudnnBatchNormMode_t mode, const Dual& x, const Dual& y, const Dual* residual, const Dual& scale,
                     const Dual& shift);

  Problem* problem_;
  Settings settings_;
  bool gradient_;
  Arrays operands_;
  std::shared_ptr<cudnnActivationStruct> relu_;
  std::vector<OpCalls> ops_;
  std::map<std::string, std::function<std::vector<float>()>> results_;
};

}  // namespace wattsplit::bench
