// An LSTM layer by each of cuDNN's algorithms. It gets the layout that suits it best, time first, and neither that
// reordering nor the clearing of its weight gradients is timed.

#include "bench/suite/cuda/cudnn.h"

namespace wattsplit::bench {
namespace {

/// [outer, inner, columns] becomes [inner, outer, columns].
std::vector<float> swap_leading_axes(const std::vector<float>& values, int outer, int inner) {
  const int64_t columns = std::ssize(values) / outer / inner;
  std::vector<float> swapped(values.size());
  for (int row = 0; row < outer * inner; ++row)
    std::copy_n(&values[row * columns], columns, &swapped[(row % inner * outer + row / inner) * columns]);
  return swapped;
}

/// cuDNN keeps a matrix for each gate, [hidden, inputs] and then [hidden, hidden], and a bias for the first, or for
/// both.
void copy_lstm_weights(Device& device, const Lstm& op, cudnnRNNDescriptor_t rnn, std::span<std::byte> space) {
  const auto matrix_form = make(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
  const auto bias_form = make(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
  for (int n = 0; n < 8 * op.groups; ++n) {
    const int group = n / 8, gate = n % 4;
    const bool recurrent = n % 8 >= 4;
    void *matrix = nullptr, *bias = nullptr;
    check(cudnnGetRNNWeightParams(cudnn(), rnn, group, space.size(), space.data(), n % 8, matrix_form.get(), &matrix,
                                  bias_form.get(), &bias));
    const int depth = recurrent ? op.hidden : op.inputs;
    const View ours = (recurrent ? op.recurrent_weights : op.input_weights).row_range(group * depth, depth);
    const std::vector<float> values = device.download(ours.data, ours.size());
    std::vector<float> transposed(op.hidden * depth);
    for (int i = 0; i < op.hidden * depth; ++i)
      transposed[i] = values[i % depth * ours.stride + gate * op.hidden + i / depth];
    device.copy(matrix, transposed.data(), transposed.size() * sizeof(float));
    if (!recurrent) device.copy(bias, &op.bias.at(group, gate * op.hidden), op.hidden * sizeof(float));
  }
}

std::shared_ptr<cudnnRNNDataStruct> describe_sequences(const std::vector<int>& lengths, int channels) {
  auto form = make(cudnnCreateRNNDataDescriptor, cudnnDestroyRNNDataDescriptor);
  check(cudnnSetRNNDataDescriptor(form.get(), CUDNN_DATA_FLOAT, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, lengths[0],
                                  static_cast<int>(lengths.size()), channels, lengths.data(), nullptr));
  return form;
}

Entry cudnn_lstm(Problem& problem, cudnnRNNAlgo_t algorithm, cudnnMathType_t math, cudnnRNNBiasMode_t biases) {
  const Lstm op = problem.first<Lstm>();
  const bool gradient = problem.test.pass == Pass::gradient;
  const cudnnForwardMode_t mode = gradient ? CUDNN_FWD_MODE_TRAINING : CUDNN_FWD_MODE_INFERENCE;
  Device& device = problem.device;
  Arena& memory = problem.tape.memory();

  const auto dropout = make(cudnnCreateDropoutDescriptor, cudnnDestroyDropoutDescriptor);
  check(cudnnSetDropoutDescriptor(dropout.get(), cudnn(), 0, nullptr, 0, 0));
  const auto rnn = make(cudnnCreateRNNDescriptor, cudnnDestroyRNNDescriptor);
  check(cudnnSetRNNDescriptor_v8(rnn.get(), algorithm, CUDNN_LSTM, biases,
                                 op.bidirectional ? CUDNN_BIDIRECTIONAL : CUDNN_UNIDIRECTIONAL, CUDNN_LINEAR_INPUT,
                                 CUDNN_DATA_FLOAT, CUDNN_DATA_FLOAT, math, op.inputs, op.hidden, op.hidden, 1,
                                 dropout.get(), CUDNN_RNN_PADDED_IO_DISABLED));
  if (algorithm == CUDNN_RNN_ALGO_PERSIST_DYNAMIC) check(cudnnBuildRNNDynamic(cudnn(), rnn.get(), op.batch));
  const std::vector<int> lengths(op.batch, op.steps);
  const auto x_form = describe_sequences(lengths, op.inputs), y_form = describe_sequences(lengths, op.y.columns);
  const auto state = make(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
  const int sizes[] = {op.groups, op.batch, op.hidden}, strides[] = {op.batch * op.hidden, op.hidden, 1};
  check(cudnnSetTensorNdDescriptor(state.get(), CUDNN_DATA_FLOAT, 3, sizes, strides));

  const auto time_first = [&](const View& view) {
    return memory.upload<float>(swap_leading_axes(device.download(view.data, view.size()), op.batch, op.steps));
  };
  const float *x = time_first(problem.x), *dy = time_first(problem.given);
  std::size_t weight_bytes = 0, work_bytes = 0, reserve_bytes = 0;
  check(cudnnGetRNNWeightSpaceSize(cudnn(), rnn.get(), &weight_bytes));
  check(cudnnGetRNNTempSpaceSizes(cudnn(), rnn.get(), mode, x_form.get(), &work_bytes, &reserve_bytes));
  auto *weights = memory.zeros<std::byte>(weight_bytes), *d_weights = memory.zeros<std::byte>(weight_bytes);
  auto *work = memory.take<std::byte>(work_bytes),
       *reserve = gradient ? memory.take<std::byte>(reserve_bytes) : nullptr;
  float *y = memory.zeros(op.y.size()), *dx = memory.zeros(op.x.size());
  const int* device_lengths = memory.upload<int>(lengths);
  copy_lstm_weights(device, op, rnn.get(), {weights, weight_bytes});

  Entry entry = replayed([=, owned = dropout] {
    check(cudnnRNNForward(cudnn(), rnn.get(), mode, device_lengths, x_form.get(), x, y_form.get(), y, state.get(),
                          nullptr, nullptr, state.get(), nullptr, nullptr, weight_bytes, weights, work_bytes, work,
                          reserve_bytes, reserve));
    if (!gradient) return;
    check(cudnnRNNBackwardData_v8(cudnn(), rnn.get(), device_lengths, y_form.get(), y, dy, x_form.get(), dx,
                                  state.get(), nullptr, nullptr, nullptr, state.get(), nullptr, nullptr, nullptr,
                                  weight_bytes, weights, work_bytes, work, reserve_bytes, reserve));
    check(cudnnRNNBackwardWeights_v8(cudnn(), rnn.get(), CUDNN_WGRAD_MODE_ADD, device_lengths, x_form.get(), x,
                                     state.get(), nullptr, y_form.get(), y, weight_bytes, d_weights, work_bytes, work,
                                     reserve_bytes, reserve));
  });
  entry.results = [=, &device] {
    Results results{{"y", swap_leading_axes(device.download(y, op.y.size()), op.steps, op.batch)}};
    if (gradient) results["dx"] = swap_leading_axes(device.download(dx, op.x.size()), op.steps, op.batch);
    return results;
  };
  return entry;
}

/// We have one bias, and so has cuDNN for equal work. An algorithm that insists on two gets them.
Entry cudnn_lstm(Problem& problem, cudnnRNNAlgo_t algorithm, cudnnMathType_t math) try {
  return cudnn_lstm(problem, algorithm, math, CUDNN_RNN_SINGLE_INP_BIAS);
} catch (const Declined&) {
  return cudnn_lstm(problem, algorithm, math, CUDNN_RNN_DOUBLE_BIAS);
}

[[maybe_unused]] const bool kCudnnLstmEntered = [] {
  for (const auto& precision : kCudnnPrecisions) {
    for (const auto& algorithm : {std::pair("cuDNN: standard", CUDNN_RNN_ALGO_STANDARD),
                                  std::pair("cuDNN: persist_static", CUDNN_RNN_ALGO_PERSIST_STATIC),
                                  std::pair("cuDNN: persist_static_small_h", CUDNN_RNN_ALGO_PERSIST_STATIC_SMALL_H),
                                  std::pair("cuDNN: persist_dynamic", CUDNN_RNN_ALGO_PERSIST_DYNAMIC)}) {
      enter({.name = algorithm.first,
             .device = "cuda",
             .precision = precision.first,
             .takes = [](const Case& test) { return test.kind == "lstm" && test.pass != Pass::train; },
             .prepare = [=](Problem& problem) { return cudnn_lstm(problem, algorithm.second, precision.second); }});
    }
  }
  return true;
}();

}  // namespace
}  // namespace wattsplit::bench
