#include "bench/suite/cuda/cudnn_graph.h"

#include <algorithm>
#include <array>

namespace wattsplit::bench {
namespace {

constexpr int kMostEngines = 8;
// Later versions of cuDNN 9 mark these two as deprecated, and the earlier ones have no other way.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
constexpr auto kGraphHandle = CUDNN_ATTR_OPERATIONGRAPH_HANDLE, kPlanHandle = CUDNN_ATTR_EXECUTION_PLAN_HANDLE;

/// One of cuDNN's descriptors, which keeps alive those that it refers to.
class Node {
 public:
  explicit Node(cudnnBackendDescriptorType_t type) {
    cudnnBackendDescriptor_t created = nullptr;
    check(cudnnBackendCreateDescriptor(type, &created));
    descriptor_ = {created, cudnnBackendDestroyDescriptor};
  }

  cudnnBackendDescriptor_t get() const { return descriptor_.get(); }

  template <class T>
  Node& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, const std::vector<T>& values) {
    check(cudnnBackendSetAttribute(get(), name, type, std::ssize(values), static_cast<const void*>(values.data())));
    return *this;
  }
  Node& set(cudnnBackendAttributeName_t name, const std::vector<int64_t>& values) {
    return set(name, CUDNN_TYPE_INT64, values);
  }
  Node& link(cudnnBackendAttributeName_t name, const std::vector<Node>& nodes) {
    parts_.insert(parts_.end(), nodes.begin(), nodes.end());
    return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, descriptors_of(nodes));
  }
  Node finished() const {
    check(cudnnBackendFinalize(get()));
    return *this;
  }

  /// Returns how many of `values` it filled.
  template <class T>
  int64_t read(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, std::vector<T>& values) const {
    int64_t count = 0;
    check(cudnnBackendGetAttribute(get(), name, type, std::ssize(values), &count, static_cast<void*>(values.data())));
    return std::min<int64_t>(count, std::ssize(values));
  }
  std::vector<Node> children(cudnnBackendAttributeName_t name, cudnnBackendDescriptorType_t type, int most) const {
    std::vector<Node> nodes;
    std::generate_n(std::back_inserter(nodes), most, [&] { return Node(type); });
    std::vector descriptors = descriptors_of(nodes);
    nodes.erase(nodes.begin() + read(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, descriptors), nodes.end());
    for (Node& node : nodes) node.parts_.push_back(*this);
    return nodes;
  }

 private:
  static std::vector<cudnnBackendDescriptor_t> descriptors_of(const std::vector<Node>& nodes) {
    std::vector<cudnnBackendDescriptor_t> descriptors(nodes.size());
    std::ranges::transform(nodes, descriptors.begin(), &Node::get);
    return descriptors;
  }

  std::shared_ptr<void> descriptor_;
  std::vector<Node> parts_;
};

/// A graph's operations, and where its tensors lie.
struct Graph {
  std::vector<Node> operations;
  std::vector<int64_t> ids;
  std::vector<void*> addresses;
  int64_t next_id = 1;

  /// A tensor that is not `stored` only passes from one operation to the next.
  Node tensor(const Image& image, bool stored = true) {
    const Shape &shape = image.shape, &strides = image.strides;
    if (stored) ids.push_back(next_id), addresses.push_back(image.data);
    return Node(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
        .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, std::vector{CUDNN_DATA_FLOAT})
        .set(CUDNN_ATTR_TENSOR_DIMENSIONS, {shape.batch, shape.channels, 1, shape.time})
        .set(CUDNN_ATTR_TENSOR_STRIDES, {strides.batch, strides.channels, shape.time * strides.time, strides.time})
        .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, {next_id++})
        .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, {16})
        .set(CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, std::vector{static_cast<char>(!stored)})
        .finished();
  }

  void add_pointwise(cudnnPointwiseMode_t mode, const Node& x, const Node* b, const Node& y) {
    const Node form = Node(CUDNN_BACKEND_POINTWISE_DESCRIPTOR)
                          .set(CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, std::vector{mode})
                          .set(CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, std::vector{CUDNN_DATA_FLOAT})
                          .finished();
    Node operation(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
    operation.link(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, {form})
        .link(CUDNN_ATTR_OPERATION_POINTWISE_XDESC, {x});
    if (b != nullptr) operation.link(CUDNN_ATTR_OPERATION_POINTWISE_BDESC, {*b});
    operations.push_back(operation.link(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, {y}).finished());
  }
};

/// Each direction has its own names for the same attributes.
struct Names {
  cudnnBackendDescriptorType_t operation;
  cudnnBackendAttributeName_t alpha, beta, form, x, weights, y;
};

constexpr std::array kNames{
    Names{CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y},
    Names{CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY},
    Names{CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY}};

Graph graph_of(const GraphConvolution& c) {
  const int64_t padding = (c.weights.shape.time - 1) * c.dilation / 2;
  const Node form =
      Node(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
          .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, std::vector{CUDNN_DATA_FLOAT})
          .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, std::vector{CUDNN_CROSS_CORRELATION})
          .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, {2})
          .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, {0, padding})
          .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, {0, padding})
          .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, {1, c.dilation})
          .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, {1, 1})
          .finished();
  const Names& names = kNames.at(static_cast<int>(c.direction));
  const bool fused = c.bias.data != nullptr;
  Graph graph;
  const Node product = graph.tensor(c.y, /*stored=*/!fused);
  graph.operations.push_back(
      Node(names.operation)
          .set(names.alpha, CUDNN_TYPE_FLOAT, std::vector{1.0F})
          .set(names.beta, CUDNN_TYPE_FLOAT, std::vector{c.write == Write::accumulate ? 1.0F : 0.0F})
          .link(names.form, {form})
          .link(names.x, {graph.tensor(c.x)})
          .link(names.weights, {graph.tensor(c.weights)})
          .link(names.y, {product})
          .finished());
  if (!fused) return graph;
  const Node bias = graph.tensor(c.bias), sum = graph.tensor(c.y, /*stored=*/false);
  graph.add_pointwise(CUDNN_POINTWISE_ADD, product, &bias, sum);
  graph.add_pointwise(CUDNN_POINTWISE_RELU_FWD, sum, nullptr, graph.tensor(c.y));
  return graph;
}

bool rounds_inputs(const Node& configuration) {
  const Node engine = configuration.children(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1).at(0);
  std::vector<cudnnBackendNumericalNote_t> notes(CUDNN_NUMERICAL_NOTE_TYPE_COUNT);
  notes.resize(engine.read(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE, notes));
  return std::ranges::any_of(notes, [](cudnnBackendNumericalNote_t note) {
    return note == CUDNN_NUMERICAL_NOTE_TENSOR_CORE || note == CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS;
  });
}

Calls calls_of(Arena& memory, cudnnHandle_t handle, const Graph& graph, const Node& configuration) {
  const Node plan = Node(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)
                        .set(kPlanHandle, CUDNN_TYPE_HANDLE, std::vector{handle})
                        .link(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, {configuration})
                        .finished();
  std::vector<int64_t> bytes(1);
  plan.read(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, bytes);
  const Node operands = Node(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
                            .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, graph.ids)
                            .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, graph.addresses)
                            .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR,
                                 std::vector<void*>{memory.take<std::byte>(bytes[0] + 1)})
                            .finished();
  return [=] { check(cudnnBackendExecute(handle, plan.get(), operands.get())); };
}

}  // namespace

std::vector<Calls> graph_engines(Arena& memory, const GraphConvolution& convolution) try {
  cudnnHandle_t handle =
      cudnn(convolution.direction == GraphConvolution::Direction::weight_gradient ? Lane::side : Lane::main);
  const Graph graph = graph_of(convolution);
  const Node operations = Node(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
                              .set(kGraphHandle, CUDNN_TYPE_HANDLE, std::vector{handle})
                              .link(CUDNN_ATTR_OPERATIONGRAPH_OPS, graph.operations)
                              .finished();
  const Node heuristics = Node(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
                              .link(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, {operations})
                              .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, std::vector{CUDNN_HEUR_MODE_A})
                              .finished();
  std::vector<Calls> engines;
  for (const Node& configuration :
       heuristics.children(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, 64)) {
    if (std::ssize(engines) == kMostEngines) break;
    if (!convolution.tensor_cores && rounds_inputs(configuration)) continue;
    try {
      engines.push_back(calls_of(memory, handle, graph, configuration));
    } catch (const Declined&) {  // The heuristics also offer engines that then refuse the shape.
      continue;
    }
  }
  return engines;
} catch (const Declined&) {
  return {};
}

}  // namespace wattsplit::bench
