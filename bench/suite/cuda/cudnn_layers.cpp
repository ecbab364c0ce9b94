// Conv1D with its bias and ReLU, batch norm, and the multiscale residual module, as cuDNN's calls for the same work.

#include "bench/suite/cuda/cudnn_ops.h"

namespace wattsplit::bench {
namespace {

/// ConvBlock of nn/layers.h.
void record_block(CudnnLayer& layer, const std::string& name, const Dual& x, const Dual& y,
                  Write dx_write = Write::overwrite, const Dual* residual = nullptr) {
  const Dual convolved = layer.dual(y.value.shape.channels);
  layer.convolve(name, x, convolved, dx_write);
  layer.normalise(name, convolved, y, residual);
}

/// MultiscaleResidual of nn/layers.h. cuDNN's fast algorithms want packed tensors, so groups are copied in and out.
void record_multiscale(CudnnLayer& layer, const Dual& x, const Dual& y) {
  const int width = x.value.shape.channels;
  const auto group = [&](const Image& image, int n) { return image.slice(n * width, width); };
  const Dual middle = layer.dual(width), near = layer.dual(width), sum = layer.dual(width), far = layer.dual(width);
  const Dual joined = layer.dual(3 * width);
  // The first group passes straight through, so `wide` takes over joined's gradient, and the other two are replaced.
  const Dual wide{layer.dual(3 * width).value, joined.gradient};

  record_block(layer, "layer.split", x, wide, Write::accumulate);  // The residual's gradient is there already.
  layer.record({layer.move(middle.value, group(wide.value, 1)), layer.move(group(wide.gradient, 1), middle.gradient)});
  record_block(layer, "layer.near", middle, near);
  layer.record(
      {layer.move(sum.value, group(wide.value, 2), &near.value), layer.move(group(wide.gradient, 2), sum.gradient)});
  layer.record({layer.move(group(joined.value, 1), near.value),
                layer.move(near.gradient, group(joined.gradient, 1), &sum.gradient)});
  record_block(layer, "layer.far", sum, far);
  layer.record({layer.move(group(joined.value, 2), far.value), layer.move(far.gradient, group(joined.gradient, 2))});
  layer.record({layer.move(group(joined.value, 0), group(wide.value, 0))});
  record_block(layer, "layer.fuse", joined, y, Write::overwrite, &x);
}

Entry cudnn_layer(Problem& problem, const CudnnLayer::Settings& settings) {
  CudnnLayer layer(problem, settings);
  const Case& test = problem.test;
  const Dual x = layer.input(), y = layer.output();
  if (test.kind == "conv") layer.convolve("layer", x, y, Write::overwrite, test.integer("dilation"));
  if (test.kind == "batch_norm") layer.normalise("layer", x, y);
  if (test.kind == "multiscale") record_multiscale(layer, x, y);
  return layer.entry();
}

void enter_cudnn_layers(const char* name, const char* precision, const CudnnLayer::Settings& settings) {
  const auto takes = [settings](const Case& test) {
    // In inference a rival would fold each batch norm into its convolution, as bench/rivals.py does.
    if (test.kind == "batch_norm" || test.kind == "multiscale") return test.pass == Pass::gradient;
    return test.kind == "conv" && test.pass != Pass::train && !settings.fused_norm;
  };
  enter({.name = name, .device = "cuda", .precision = precision, .takes = takes, .prepare = [=](Problem& problem) {
           return cudnn_layer(problem, settings);
         }});
}

[[maybe_unused]] const bool kCudnnLayersEntered = [] {
  for (const auto& [precision, math] : kCudnnPrecisions) {
    enter_cudnn_layers("cuDNN: NCHW", precision, {CUDNN_TENSOR_NCHW, math});
    enter_cudnn_layers("cuDNN: NHWC", precision, {CUDNN_TENSOR_NHWC, math});
    enter_cudnn_layers("cuDNN: NHWC, fused norm", precision, {CUDNN_TENSOR_NHWC, math, /*fused_norm=*/true});
  }
  return true;
}();

}  // namespace
}  // namespace wattsplit::bench
