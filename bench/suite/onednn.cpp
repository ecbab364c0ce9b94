// oneDNN as a rival on single layers. It chooses its own layouts, and moving operands into them is not timed.

#include <omp.h>

#include <oneapi/dnnl/dnnl.hpp>

#include "bench/suite/contender.h"

namespace wattsplit::bench {
namespace {

using Form = dnnl::memory::desc;
using Tag = dnnl::memory::format_tag;
using dnnl::prop_kind;

Form laid_out(const dnnl::memory::dims& sizes, Tag tag) { return {sizes, dnnl::memory::data_type::f32, tag}; }
Form any_layout(const Form& ours) { return laid_out(ours.get_dims(), Tag::any); }

/// A list of primitives, and how their memory relates to the problem's.
class Primitives {
 public:
  explicit Primitives(Problem& problem) : problem_(&problem) {}

  bool with_gradient() const { return problem_->test.pass != Pass::infer; }
  prop_kind forward() const { return with_gradient() ? prop_kind::forward_training : prop_kind::forward_inference; }

  /// Memory of the `wanted` form, with the values that lie at `data` in the form `ours`.
  dnnl::memory input(const Form& wanted, const Form& ours, const float* data) {
    dnnl::memory from(ours, engine, const_cast<float*>(data)), to(wanted, engine);
    dnnl::reorder(from, to).execute(stream_, from, to);
    stream_.wait();
    return to;
  }

  /// Zeroed memory of the `wanted` form, which is to be read as the result `name`.
  dnnl::memory output(const Form& wanted, const Form& ours, const std::string& name) {
    const View& view = problem_->outputs.at(name);
    const dnnl::memory memory = input(wanted, ours, std::vector<float>(view.size()).data());
    outputs_.emplace_back(memory, dnnl::memory(ours, engine, view.data));
    return memory;
  }

  void add(const dnnl::primitive_desc_base& chosen, std::unordered_map<int, dnnl::memory> arguments) {
    steps_.emplace_back(dnnl::primitive(chosen.get()), std::move(arguments));
  }

  Entry entry() const {
    return {.run =
                [steps = steps_, stream = stream_] {
                  for (const auto& [primitive, arguments] : steps) primitive.execute(stream, arguments);
                },
            .wait = [stream = stream_]() mutable { stream.wait(); },
            .results =
                [self = *this]() mutable {
                  for (auto& [from, to] : self.outputs_) dnnl::reorder(from, to).execute(self.stream_, from, to);
                  self.stream_.wait();
                  return self.problem_->results();
                }};
  }

  dnnl::engine engine{dnnl::engine::kind::cpu, 0};

 private:
  Problem* problem_;
  dnnl::stream stream_{engine};
  std::vector<std::pair<dnnl::primitive, std::unordered_map<int, dnnl::memory>>> steps_;
  std::vector<std::pair<dnnl::memory, dnnl::memory>> outputs_;
};

Entry onednn_dense(Problem& problem) {
  Primitives list(problem);
  const auto& op = problem.first<Matmul>();
  const auto multiply = [&](const Form& a, const float* a_data, const Form& b, const float* b_data, const char* name) {
    const Form c = laid_out({a.get_dims()[0], b.get_dims()[1]}, Tag::ab);
    // In training the weights change at each step, so there is no packing them beforehand.
    const dnnl::matmul::primitive_desc chosen(list.engine, a, list.with_gradient() ? b : any_layout(b), c);
    list.add(chosen, {{DNNL_ARG_SRC, list.input(a, a, a_data)},
                      {DNNL_ARG_WEIGHTS, list.input(chosen.weights_desc(), b, b_data)},
                      {DNNL_ARG_DST, list.output(c, c, name)}});
  };
  const int m = op.c.rows, n = op.c.columns, k = op.depth();
  multiply(laid_out({m, k}, Tag::ab), op.a.data, laid_out({k, n}, Tag::ab), op.b.data, "y");
  if (list.with_gradient()) {
    const Form dy = laid_out({m, n}, Tag::ab);
    multiply(dy, problem.given.data, laid_out({n, k}, Tag::ba), op.b.data, "dx");
    multiply(laid_out({k, m}, Tag::ba), op.a.data, dy, problem.given.data, "d layer.weights");
  }
  return list.entry();
}

Entry onednn_conv(Problem& problem) {
  Primitives list(problem);
  const auto& op = problem.first<Matmul>();
  const Windows& a = op.a;
  const Form x = laid_out({a.batch, a.channels, a.in_steps}, Tag::nwc);
  const Form y = laid_out({a.batch, op.c.columns, a.out_steps}, Tag::nwc);
  const Form w = laid_out({op.c.columns, a.channels, a.taps}, Tag::wio), bias = laid_out({op.c.columns}, Tag::a);
  const dnnl::memory::dims stride{1}, gap{a.dilation - 1}, left{-a.offset}, right{(a.taps - 1) * a.dilation + a.offset};
  constexpr auto kDirect = dnnl::algorithm::convolution_direct;
  dnnl::post_ops relu;
  relu.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
  dnnl::primitive_attr with_relu;
  with_relu.set_post_ops(relu);

  const dnnl::convolution_forward::primitive_desc forward(list.engine, list.forward(), kDirect, x, any_layout(w), bias,
                                                          y, stride, gap, left, right, with_relu);
  const dnnl::memory source = list.input(x, x, a.data), result = list.output(y, y, "y");
  list.add(forward, {{DNNL_ARG_SRC, source},
                     {DNNL_ARG_WEIGHTS, list.input(forward.weights_desc(), w, op.b.data)},
                     {DNNL_ARG_BIAS, list.input(bias, bias, op.bias)},
                     {DNNL_ARG_DST, result}});
  if (!list.with_gradient()) return list.entry();

  constexpr auto kRelu = dnnl::algorithm::eltwise_relu_use_dst_for_bwd;
  const dnnl::eltwise_forward::primitive_desc hint(list.engine, list.forward(), kRelu, y, y, 0.F);
  const dnnl::memory dy = list.input(y, y, problem.given.data);
  list.add(dnnl::eltwise_backward::primitive_desc(list.engine, kRelu, y, y, y, 0.F, hint),
           {{DNNL_ARG_DST, result}, {DNNL_ARG_DIFF_DST, dy}, {DNNL_ARG_DIFF_SRC, dy}});
  const dnnl::convolution_backward_data::primitive_desc to_input(list.engine, kDirect, x, any_layout(w), y, stride, gap,
                                                                 left, right, forward);
  list.add(to_input, {{DNNL_ARG_DIFF_DST, dy},
                      {DNNL_ARG_WEIGHTS, list.input(to_input.weights_desc(), w, op.b.data)},
                      {DNNL_ARG_DIFF_SRC, list.output(x, x, "dx")}});
  const dnnl::convolution_backward_weights::primitive_desc to_weights(list.engine, kDirect, x, any_layout(w), bias, y,
                                                                      stride, gap, left, right, forward);
  list.add(to_weights, {{DNNL_ARG_SRC, source},
                        {DNNL_ARG_DIFF_DST, dy},
                        {DNNL_ARG_DIFF_WEIGHTS, list.output(to_weights.diff_weights_desc(), w, "d layer.weights")},
                        {DNNL_ARG_DIFF_BIAS, list.output(bias, bias, "d layer.bias")}});
  return list.entry();
}

Entry onednn_lstm(Problem& problem) {
  Primitives list(problem);
  const auto& op = problem.first<Lstm>();
  const Form x = laid_out({op.steps, op.batch, op.inputs}, Tag::ntc), time_first_x = laid_out(x.get_dims(), Tag::tnc);
  const Form y = laid_out({op.steps, op.batch, op.y.columns}, Tag::ntc),
             time_first_y = laid_out(y.get_dims(), Tag::tnc);
  const Form w = laid_out({1, op.groups, op.inputs, 4, op.hidden}, Tag::ldigo);
  const Form r = laid_out({1, op.groups, op.hidden, 4, op.hidden}, Tag::ldigo);
  const Form bias = laid_out({1, op.groups, 4, op.hidden}, Tag::ldgo), none;
  const auto direction =
      op.bidirectional ? dnnl::rnn_direction::bidirectional_concat : dnnl::rnn_direction::unidirectional_left2right;

  // The first state is given as zeros. Left out, as it may be, the recurrent weights' gradient is wrong in
  // version 3.13.
  const Form state = laid_out({1, op.groups, op.batch, op.hidden}, Tag::ldnc);
  const auto zeros = [&] {
    return list.input(state, state, std::vector<float>(state.get_size() / sizeof(float)).data());
  };

  const dnnl::lstm_forward::primitive_desc forward(list.engine, list.forward(), direction, time_first_x, state, state,
                                                   any_layout(w), any_layout(r), bias, time_first_y, none, none);
  std::unordered_map<int, dnnl::memory> arguments{{DNNL_ARG_SRC_LAYER, list.input(time_first_x, x, op.x.data)},
                                                  {DNNL_ARG_SRC_ITER, zeros()},
                                                  {DNNL_ARG_SRC_ITER_C, zeros()},
                                                  {DNNL_ARG_BIAS, list.input(bias, bias, op.bias.data)},
                                                  {DNNL_ARG_DST_LAYER, list.output(time_first_y, y, "y")},
                                                  {DNNL_ARG_WORKSPACE, {forward.workspace_desc(), list.engine}}};
  const auto add_with_weights = [&](const auto& chosen) {
    arguments[DNNL_ARG_WEIGHTS_LAYER] = list.input(chosen.weights_layer_desc(), w, op.input_weights.data);
    arguments[DNNL_ARG_WEIGHTS_ITER] = list.input(chosen.weights_iter_desc(), r, op.recurrent_weights.data);
    list.add(chosen, arguments);
  };
  add_with_weights(forward);
  if (!list.with_gradient()) return list.entry();

  const dnnl::lstm_backward::primitive_desc backward(list.engine, prop_kind::backward, direction, time_first_x, state,
                                                     state, any_layout(w), any_layout(r), bias, time_first_y, none,
                                                     none, time_first_x, state, state, any_layout(w), any_layout(r),
                                                     bias, time_first_y, none, none, forward);
  arguments.insert(
      {{DNNL_ARG_DIFF_DST_LAYER, list.input(time_first_y, y, problem.given.data)},
       {DNNL_ARG_DIFF_SRC_ITER, zeros()},
       {DNNL_ARG_DIFF_SRC_ITER_C, zeros()},
       {DNNL_ARG_DIFF_SRC_LAYER, list.output(time_first_x, x, "dx")},
       {DNNL_ARG_DIFF_WEIGHTS_LAYER, list.output(backward.diff_weights_layer_desc(), w, "d layer.input")},
       {DNNL_ARG_DIFF_WEIGHTS_ITER, list.output(backward.diff_weights_iter_desc(), r, "d layer.recurrent")},
       {DNNL_ARG_DIFF_BIAS, list.output(bias, bias, "d layer.bias")}});
  add_with_weights(backward);
  return list.entry();
}

bool enter_onednn(const std::string& kind, Entry (*prepare)(Problem&)) {
  return enter({.name = fmt::format("oneDNN {}.{}", dnnl::version()->major, dnnl::version()->minor),
                .device = "cpu",
                .takes = [kind](const Case& test) { return test.kind == kind && test.pass != Pass::train; },
                .prepare =
                    [prepare](Problem& problem) {
                      omp_set_num_threads(problem.device.threads());
                      return prepare(problem);
                    }});
}

[[maybe_unused]] const bool kOneDnnEntered =
    enter_onednn("dense", onednn_dense) && enter_onednn("conv", onednn_conv) && enter_onednn("lstm", onednn_lstm);

}  // namespace
}  // namespace wattsplit::bench
