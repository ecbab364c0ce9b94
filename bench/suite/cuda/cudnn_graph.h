#pragma once

// A convolution's three products through cuDNN's graph API, which has engines that its older calls lack, and can fuse a
// bias and a ReLU at run time.

#include "bench/suite/cuda/cudnn_ops.h"

namespace wattsplit::bench {

struct GraphConvolution {
  enum class Direction { forward, input_gradient, weight_gradient };

  Direction direction;
  Image x;  ///< Each is the value, or its gradient where the direction reads or writes that.
  Image weights;
  Image y;
  int dilation = 1;
  bool tensor_cores = false;  ///< Whether an engine may round to TF32.
  Image bias;                 ///< If it has data, the forward direction adds it and applies a ReLU.
  Write write = Write::overwrite;
};

/// The first few engines that cuDNN's heuristics offer. The weights' gradient goes on the side lane.
std::vector<Calls> graph_engines(Arena& memory, const GraphConvolution& convolution);

}  // namespace wattsplit::bench
