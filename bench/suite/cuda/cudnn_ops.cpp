#include "bench/suite/cuda/cudnn_ops.h"

#include <algorithm>

#include "bench/suite/cuda/cudnn_graph.h"

namespace wattsplit::bench {
namespace {

constexpr float kOne = 1, kZero = 0;

Image described(const Shape& shape, const Shape& strides, float* data) {
  Image image{shape, strides, data, make(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor)};
  check(cudnnSetTensor4dDescriptorEx(image.form(), CUDNN_DATA_FLOAT, shape.batch, shape.channels, 1, shape.time,
                                     strides.batch, strides.channels, shape.time * strides.time, strides.time));
  return image;
}

Shape channels_last(const Shape& shape) { return {shape.time * shape.channels, shape.channels, 1}; }

std::vector<float> reordered(const std::vector<float>& values, const Shape& shape, const Shape& from, const Shape& to) {
  std::vector<float> moved(values.size());
  for (int row = 0; row < shape.rows(); ++row) {
    for (int c = 0; c < shape.channels; ++c) {
      const auto index = [&](const Shape& strides) {
        return row / shape.time * strides.batch + row % shape.time * strides.time + c * strides.channels;
      };
      moved[index(to)] = values[index(from)];
    }
  }
  return moved;
}

Calls in_turn(const std::vector<Calls>& steps) {
  return [steps] {
    for (const Calls& step : steps) {
      if (step) step();
    }
  };
}

Calls fastest(const std::vector<Calls>& choices) { return choices[fastest_index(choices)]; }

struct Convolution {
  Dual x;
  Dual weights;
  Dual y;
  std::shared_ptr<cudnnFilterStruct> filter;
  std::shared_ptr<cudnnConvolutionStruct> form;
  int dilation;
  bool tensor_cores;
};

using Direction = GraphConvolution::Direction;

struct Workspace {
  void* data;
  std::size_t bytes;
};

/// Each algorithm for which `size_of` gives a workspace's size, with a workspace of its own.
template <class Algorithm, class SizeOf>
std::vector<std::pair<Algorithm, Workspace>> offered(Arena& memory, Algorithm count, const SizeOf& size_of) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 30;
  std::vector<std::pair<Algorithm, Workspace>> found;
  for (int n = 0; n < count; ++n) {
    const auto algorithm = static_cast<Algorithm>(n);
    std::size_t bytes = 0;
    const cudnnStatus_t status = size_of(algorithm, &bytes);
    if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED) continue;
    check(status);
    if (bytes <= kMostBytes) found.push_back({algorithm, {memory.take<std::byte>(bytes), bytes}});
  }
  return found;
}

/// With a bias, each algorithm is tried both in the fused call and before separate ones.
Calls convolve_forward(Arena& memory, const Convolution& c, const Image& bias,
                       const std::shared_ptr<cudnnActivationStruct>& relu) {
  const Image &x = c.x.value, &y = c.y.value;
  const auto size_of = [&](cudnnConvolutionFwdAlgo_t algorithm, std::size_t* bytes) {
    return cudnnGetConvolutionForwardWorkspaceSize(cudnn(), x.form(), c.filter.get(), c.form.get(), y.form(), algorithm,
                                                   bytes);
  };
  std::vector<Calls> choices =
      graph_engines(memory, {Direction::forward, x, c.weights.value, y, c.dilation, c.tensor_cores, bias});
  for (const auto& way : offered(memory, CUDNN_CONVOLUTION_FWD_ALGO_COUNT, size_of)) {
    choices.emplace_back([=] {
      check(cudnnConvolutionForward(cudnn(), &kOne, x.form(), x.data, c.filter.get(), c.weights.value.data,
                                    c.form.get(), way.first, way.second.data, way.second.bytes, &kZero, y.form(),
                                    y.data));
      if (bias.data == nullptr) return;
      check(cudnnAddTensor(cudnn(), &kOne, bias.form(), bias.data, &kOne, y.form(), y.data));
      check(cudnnActivationForward(cudnn(), relu.get(), &kOne, y.form(), y.data, &kZero, y.form(), y.data));
    });
    if (bias.data == nullptr) continue;
    choices.emplace_back([=] {
      check(cudnnConvolutionBiasActivationForward(cudnn(), &kOne, x.form(), x.data, c.filter.get(),
                                                  c.weights.value.data, c.form.get(), way.first, way.second.data,
                                                  way.second.bytes, &kZero, y.form(), y.data, bias.form(), bias.data,
                                                  relu.get(), y.form(), y.data));
    });
  }
  return fastest(choices);
}

Calls convolve_input_gradient(Arena& memory, const Convolution& c, Write write) {
  const Image &dx = c.x.gradient, &dy = c.y.gradient;
  const auto size_of = [&](cudnnConvolutionBwdDataAlgo_t algorithm, std::size_t* bytes) {
    return cudnnGetConvolutionBackwardDataWorkspaceSize(cudnn(), c.filter.get(), dy.form(), c.form.get(), dx.form(),
                                                        algorithm, bytes);
  };
  std::vector<Calls> choices = graph_engines(
      memory, {Direction::input_gradient, dx, c.weights.value, dy, c.dilation, c.tensor_cores, {}, write});
  for (const auto& way : offered(memory, CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT, size_of)) {
    choices.emplace_back([=] {
      check(cudnnConvolutionBackwardData(cudnn(), &kOne, c.filter.get(), c.weights.value.data, dy.form(), dy.data,
                                         c.form.get(), way.first, way.second.data, way.second.bytes,
                                         write == Write::accumulate ? &kOne : &kZero, dx.form(), dx.data));
    });
  }
  return fastest(choices);
}

/// On the side lane.
Calls convolve_weight_gradient(Arena& memory, const Convolution& c) {
  const Image &x = c.x.value, &dy = c.y.gradient;
  const auto size_of = [&](cudnnConvolutionBwdFilterAlgo_t algorithm, std::size_t* bytes) {
    return cudnnGetConvolutionBackwardFilterWorkspaceSize(cudnn(), x.form(), dy.form(), c.form.get(), c.filter.get(),
                                                          algorithm, bytes);
  };
  std::vector<Calls> choices =
      graph_engines(memory, {Direction::weight_gradient, x, c.weights.gradient, dy, c.dilation, c.tensor_cores});
  for (const auto& way : offered(memory, CUDNN_CONVOLUTION_BWD_FILTER_ALGO_COUNT, size_of)) {
    choices.emplace_back([=] {
      check(cudnnConvolutionBackwardFilter(cudnn(Lane::side), &kOne, x.form(), x.data, dy.form(), dy.data, c.form.get(),
                                           way.first, way.second.data, way.second.bytes, &kZero, c.filter.get(),
                                           c.weights.gradient.data));
    });
  }
  std::vector<Calls> joined(choices.size());
  std::ranges::transform(choices, joined.begin(),
                         [](const Calls& calls) { return in_turn({fork_side, calls, join_side}); });
  return choices[fastest_index(joined)];
}

}  // namespace

Image Image::slice(int first, int channels) const {
  return described({shape.batch, shape.time, channels}, strides, data + first * strides.channels);
}

CudnnLayer::CudnnLayer(Problem& problem, const Settings& settings)
    : problem_(&problem),
      settings_(settings),
      gradient_(problem.test.pass == Pass::gradient),
      operands_(problem.operands()),
      relu_(make(cudnnCreateActivationDescriptor, cudnnDestroyActivationDescriptor)) {
  check(cudnnSetActivationDescriptor(relu_.get(), CUDNN_ACTIVATION_RELU, CUDNN_NOT_PROPAGATE_NAN, 0));
}

Image CudnnLayer::image(const Shape& shape) {
  const Shape channels_first{shape.time * shape.channels, 1, shape.time};
  return described(shape, settings_.layout == CUDNN_TENSOR_NHWC ? channels_last(shape) : channels_first,
                   problem_->tape.memory().zeros(shape.size()));
}

Image CudnnLayer::upload(const std::string& name, const Shape& shape, const Shape& our_strides) {
  Image theirs = image(shape);
  const std::vector<float> values = reordered(operands_.at(name).values, shape, our_strides, theirs.strides);
  problem_->device.copy(theirs.data, values.data(), values.size() * sizeof(float));
  return theirs;
}

Image CudnnLayer::expect(const std::string& name, const Shape& shape, const Shape& our_strides) {
  Image theirs = image(shape);
  if (!problem_->outputs.contains(name)) return theirs;
  results_[name] = [=, &device = problem_->device] {
    return reordered(device.download(theirs.data, shape.size()), shape, theirs.strides, our_strides);
  };
  return theirs;
}

Dual CudnnLayer::parameter(const std::string& name, const Shape& shape, const Shape& our_strides) {
  return {upload(name, shape, our_strides), expect("d " + name, shape, our_strides)};
}

Dual CudnnLayer::per_channel(const std::string& name, int channels) {
  return parameter(name, {1, 1, channels}, {0, 0, 1});
}

Dual CudnnLayer::dual(int channels) {
  const Shape shape{problem_->test.input().batch, problem_->test.input().time, channels};
  return {image(shape), image(shape)};
}

Dual CudnnLayer::input() {
  const Shape shape = problem_->test.input();
  return {upload("x", shape, channels_last(shape)), expect("dx", shape, channels_last(shape))};
}

Dual CudnnLayer::output() {
  const Shape shape{problem_->test.input().batch, problem_->test.input().time, problem_->given.columns};
  return {expect("y", shape, channels_last(shape)), upload("given", shape, channels_last(shape))};
}

Calls CudnnLayer::undo_relu(const Dual& y, const Image& to) const {
  return [y, to, relu = relu_] {
    check(cudnnActivationBackward(cudnn(), relu.get(), &kOne, y.value.form(), y.value.data, y.gradient.form(),
                                  y.gradient.data, y.value.form(), y.value.data, &kZero, to.form(), to.data));
  };
}

void CudnnLayer::convolve(const std::string& name, const Dual& x, const Dual& y, Write dx_write, int dilation) {
  const int in = x.value.shape.channels, out = y.value.shape.channels;
  const int taps = static_cast<int>(operands_.at(name + ".weights").shape[0]), padding = (taps - 1) * dilation;
  if (padding % 2 != 0) throw Declined("it pads both ends alike");
  // A filter is laid out as `out` images of `taps` steps. Ours is [taps, in, out].
  Convolution c{x,
                parameter(name + ".weights", {out, taps, in}, {1, in * out, out}),
                y,
                make(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor),
                make(cudnnCreateConvolutionDescriptor, cudnnDestroyConvolutionDescriptor),
                dilation,
                settings_.math != CUDNN_FMA_MATH};
  check(cudnnSetFilter4dDescriptor(c.filter.get(), CUDNN_DATA_FLOAT, settings_.layout, out, in, 1, taps));
  check(cudnnSetConvolution2dDescriptor(c.form.get(), 0, padding / 2, 1, 1, 1, dilation, CUDNN_CROSS_CORRELATION,
                                        CUDNN_DATA_FLOAT));
  check(cudnnSetConvolutionMathType(c.form.get(), settings_.math));
  const Dual bias = operands_.contains(name + ".bias") ? per_channel(name + ".bias", out) : Dual{};
  Arena& memory = problem_->tape.memory();
  const Calls forward = convolve_forward(memory, c, bias.value, relu_);
  if (!gradient_) return record({forward});

  // Backward, what is recorded last comes first: the ReLU, then the weights' gradients beside the input's.
  Calls relu_gradient, bias_gradient;
  if (bias.value.data != nullptr) {
    c.y.gradient = image(y.value.shape);
    relu_gradient = undo_relu(y, c.y.gradient);
    bias_gradient = [dy = c.y.gradient, db = bias.gradient] {
      check(cudnnConvolutionBackwardBias(cudnn(Lane::side), &kOne, dy.form(), dy.data, &kZero, db.form(), db.data));
    };
  }
  record({forward, convolve_input_gradient(memory, c, dx_write)});
  record({{}, relu_gradient, in_turn({convolve_weight_gradient(memory, c), bias_gradient})});
}

OpCalls CudnnLayer::norm_calls(cudnnBatchNormMode_t mode, const Dual& x, const Dual& y, const Dual* residual,
                               const Dual& scale, const Dual& shift) {
  constexpr double kEpsilon = BatchNorm{}.epsilon, kShare = 1 - BatchNorm{}.momentum;
  const bool fused = settings_.fused_norm, adds = fused && residual != nullptr;
  const cudnnBatchNormOps_t ops = adds    ? CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION
                                  : fused ? CUDNN_BATCHNORM_OPS_BN_ACTIVATION
                                          : CUDNN_BATCHNORM_OPS_BN;
  const auto relu = fused ? relu_ : nullptr;
  const Dual z = adds ? *residual : Dual{};
  // Unfused, the ReLU's gradient is a pass of its own, and what it gives is the residual's gradient too.
  const Image dy = fused ? y.gradient : residual != nullptr ? residual->gradient : image(y.value.shape);
  const Image y_again = fused ? y.value : Image{};
  // Everything here has the form of x, or one value for each channel.
  const auto all = x.value.descriptor, each = make(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
  check(cudnnDeriveBNTensorDescriptor(each.get(), all.get(), mode));

  std::size_t forward_bytes = 0, backward_bytes = 0, reserve_bytes = 0;
  check(cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(cudnn(), mode, ops, all.get(), all.get(), all.get(),
                                                                 each.get(), relu.get(), &forward_bytes));
  check(cudnnGetBatchNormalizationBackwardExWorkspaceSize(cudnn(), mode, ops, all.get(), all.get(), all.get(),
                                                          z.gradient.form(), all.get(), each.get(), relu.get(),
                                                          &backward_bytes));
  check(
      cudnnGetBatchNormalizationTrainingExReserveSpaceSize(cudnn(), mode, ops, relu.get(), all.get(), &reserve_bytes));
  Arena& memory = problem_->tape.memory();
  auto* work = memory.take<std::byte>(std::max(forward_bytes, backward_bytes));
  auto* reserve = memory.take<std::byte>(reserve_bytes);
  const auto statistic = [&] { return memory.zeros(x.value.shape.channels); };
  float *running_mean = statistic(), *running_variance = statistic(), *mean = statistic(), *inverse = statistic();

  const Calls forward = [=] {
    check(cudnnBatchNormalizationForwardTrainingEx(
        cudnn(), mode, ops, &kOne, &kZero, all.get(), x.value.data, z.value.form(), z.value.data, all.get(),
        y.value.data, each.get(), scale.value.data, shift.value.data, kShare, running_mean, running_variance, kEpsilon,
        mean, inverse, relu.get(), work, forward_bytes, reserve, reserve_bytes));
  };
  const Calls backward = [=] {
    check(cudnnBatchNormalizationBackwardEx(cudnn(), mode, ops, &kOne, &kZero, &kOne, &kZero, all.get(), x.value.data,
                                            y_again.form(), y_again.data, all.get(), dy.data, z.gradient.form(),
                                            z.gradient.data, all.get(), x.gradient.data, each.get(), scale.value.data,
                                            shift.value.data, scale.gradient.data, shift.gradient.data, kEpsilon, mean,
                                            inverse, relu.get(), work, backward_bytes, reserve, reserve_bytes));
  };
  if (fused) return {forward, backward};
  const Calls rest = [all, to = y.value.data, added = residual != nullptr ? residual->value.data : nullptr,
                      activation = relu_] {
    if (added != nullptr) check(cudnnAddTensor(cudnn(), &kOne, all.get(), added, &kOne, all.get(), to));
    check(cudnnActivationForward(cudnn(), activation.get(), &kOne, all.get(), to, &kZero, all.get(), to));
  };
  return {in_turn({forward, rest}), in_turn({undo_relu(y, dy), backward})};
}

void CudnnLayer::normalise(const std::string& name, const Dual& x, const Dual& y, const Dual* residual) {
  const int channels = x.value.shape.channels;
  const Dual scale = per_channel(name + ".scale", channels), shift = per_channel(name + ".shift", channels);
  // A mode is chosen for both passes at once, since they share its reserve.
  std::vector<OpCalls> modes;
  if (!settings_.fused_norm) modes.push_back(norm_calls(CUDNN_BATCHNORM_SPATIAL, x, y, residual, scale, shift));
  modes.push_back(norm_calls(CUDNN_BATCHNORM_SPATIAL_PERSISTENT, x, y, residual, scale, shift));
  std::vector<Calls> both_passes(modes.size());
  std::ranges::transform(modes, both_passes.begin(),
                         [](const OpCalls& op) { return in_turn({op.forward, op.backward}); });
  record(modes[fastest_index(both_passes)]);
}

Calls CudnnLayer::move(const Image& to, const Image& a, const Image* b) {
  const auto transform = [to](const Image& from, const float* kept) -> Calls {
    return [=] { check(cudnnTransformTensor(cudnn(), &kOne, from.form(), from.data, kept, to.form(), to.data)); };
  };
  if (b == nullptr) return transform(a, &kZero);
  const auto sum = make(cudnnCreateOpTensorDescriptor, cudnnDestroyOpTensorDescriptor);
  check(cudnnSetOpTensorDescriptor(sum.get(), CUDNN_OP_TENSOR_ADD, CUDNN_DATA_FLOAT, CUDNN_NOT_PROPAGATE_NAN));
  const Calls at_once = [=, other = *b] {
    check(cudnnOpTensor(cudnn(), sum.get(), &kOne, a.form(), a.data, &kOne, other.form(), other.data, &kZero, to.form(),
                        to.data));
  };
  return fastest({at_once, in_turn({transform(a, &kZero), transform(*b, &kOne)})});
}

Entry CudnnLayer::entry() const {
  // The weights' gradients either run beside all that follows, or hold it up.
  const auto whole = [&](bool overlap) {
    std::vector<Calls> steps(ops_.size());
    Calls last;
    std::ranges::transform(ops_, steps.begin(), &OpCalls::forward);
    for (auto op = ops_.rbegin(); gradient_ && op != ops_.rend(); ++op) {
      steps.push_back(op->backward);
      if (!op->weight_gradients) continue;
      steps.insert(steps.end(), {fork_side, op->weight_gradients});
      (overlap ? last : steps.emplace_back()) = join_side;
    }
    steps.push_back(last);
    return in_turn(steps);
  };
  Entry entry = replayed(fastest({whole(true), whole(false)}));
  entry.results = [readers = results_] {
    Results results;
    for (const auto& [name, read] : readers) results[name] = read();
    return results;
  };
  return entry;
}

}  // namespace wattsplit::bench
