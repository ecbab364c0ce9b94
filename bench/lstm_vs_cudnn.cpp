// One LSTM layer, forward and backward, beside cuDNN on the same inputs. Each of cuDNN's algorithms is replayed as a
// CUDA graph, in float32 and with TF32 allowed; its results are checked against ours before its time counts.
// Prints a line of JSON for each shape.
//
//   bench_lstm_vs_cudnn BATCH,STEPS,INPUTS,HIDDEN,DIRECTIONS...

#include <cuda_runtime_api.h>
#include <cudnn.h>

#include <cstdio>
#include <numeric>

#include "bench/timing.h"
#include "kernels/device.h"
#include "support/json.h"
#include "support/random.h"

namespace wattsplit {
namespace {

constexpr int kBurst = 20;
constexpr double kSeconds = 0.1;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void check(cudnnStatus_t status) {
  if (status != CUDNN_STATUS_SUCCESS) throw std::runtime_error(cudnnGetErrorString(status));
}

template <class Handle, class Destroy>
std::shared_ptr<Handle> make(cudnnStatus_t (*create)(Handle**), Destroy destroy) {
  Handle* handle = nullptr;
  check(create(&handle));
  return {handle, destroy};
}

View random_matrix(Arena& memory, Random& random, int rows, int columns, double spread) {
  std::vector<float> values(int64_t{rows} * columns);
  for (float& value : values) value = static_cast<float>(random.uniform(-spread, spread));
  return {memory.upload<float>(values), rows, columns, columns};
}

LstmGradient make_problem(Arena& memory, Lstm op) {
  Random random(0);
  const auto matrix = [&](int rows, int columns, double spread = 1) {
    return random_matrix(memory, random, rows, columns, spread);
  };
  const auto like = [&](const View& view) { return Output{matrix(view.rows, view.columns)}; };
  const double spread = 1 / std::sqrt(op.hidden);
  op.x = matrix(op.batch * op.steps, op.inputs);
  op.input_weights = matrix(op.groups * op.inputs, 4 * op.hidden, spread);
  op.recurrent_weights = matrix(op.groups * op.hidden, 4 * op.hidden, spread);
  op.bias = matrix(op.groups, 4 * op.hidden, spread);
  op.y = matrix(op.x.rows, op.groups * op.hidden);
  op.saved = memory.take(op.y.size() * kSavedPerUnit);
  return {
      op, like(op.y), like(op.x), like(op.input_weights), like(op.recurrent_weights), like(op.bias), /*deferred=*/true};
}

/// ‖theirs - ours‖ / ‖ours‖
double relative_error(Device& device, const float* theirs, const View& ours) {
  const std::vector<float> a = device.download(theirs, ours.size()), b = device.download(ours.data, ours.size());
  double difference = 0, size = 0;
  for (std::size_t i = 0; i < a.size(); ++i) difference += std::pow(a[i] - b[i], 2), size += std::pow(b[i], 2);
  return std::sqrt(difference / size);
}

/// cuDNN keeps a matrix for each gate, [hidden, inputs] and then [hidden, hidden], and two biases.
void copy_weights(Device& device, const Lstm& op, cudnnHandle_t handle, cudnnRNNDescriptor_t rnn,
                  std::span<std::byte> space) {
  const auto matrix_form = make(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
  const auto bias_form = make(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
  for (int n = 0; n < 8 * op.groups; ++n) {
    const int group = n / 8, gate = n % 4;
    const bool recurrent = n % 8 >= 4;
    void *matrix = nullptr, *bias = nullptr;
    check(cudnnGetRNNWeightParams(handle, rnn, group, space.size(), space.data(), n % 8, matrix_form.get(), &matrix,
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

/// Throws if cuDNN does not offer this algorithm for the shape, or if its results are not ours.
double time_cudnn(Device& device, const LstmGradient& problem, cudnnHandle_t handle, cudaStream_t stream,
                  cudnnRNNAlgo_t algorithm, cudnnMathType_t math) {
  const Lstm& op = problem.forward;
  Arena memory(device);
  const auto dropout = make(cudnnCreateDropoutDescriptor, cudnnDestroyDropoutDescriptor);
  check(cudnnSetDropoutDescriptor(dropout.get(), handle, 0, nullptr, 0, 0));
  const auto rnn = make(cudnnCreateRNNDescriptor, cudnnDestroyRNNDescriptor);
  check(cudnnSetRNNDescriptor_v8(rnn.get(), algorithm, CUDNN_LSTM, CUDNN_RNN_DOUBLE_BIAS,
                                 op.bidirectional ? CUDNN_BIDIRECTIONAL : CUDNN_UNIDIRECTIONAL, CUDNN_LINEAR_INPUT,
                                 CUDNN_DATA_FLOAT, CUDNN_DATA_FLOAT, math, op.inputs, op.hidden, op.hidden, 1,
                                 dropout.get(), CUDNN_RNN_PADDED_IO_DISABLED));
  const std::vector<int> lengths(op.batch, op.steps);
  const auto sequences = [&](int channels) {
    auto form = make(cudnnCreateRNNDataDescriptor, cudnnDestroyRNNDataDescriptor);
    check(cudnnSetRNNDataDescriptor(form.get(), CUDNN_DATA_FLOAT, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, op.steps,
                                    op.batch, channels, lengths.data(), nullptr));
    return form;
  };
  const auto x_form = sequences(op.inputs), y_form = sequences(op.y.columns);
  const auto state = make(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
  const int sizes[] = {op.groups, op.batch, op.hidden}, strides[] = {op.batch * op.hidden, op.hidden, 1};
  check(cudnnSetTensorNdDescriptor(state.get(), CUDNN_DATA_FLOAT, 3, sizes, strides));

  // cuDNN gets the layout that suits it best, time first. Reordering is not timed.
  const auto time_first = [&](const View& view) {
    const View reordered{memory.take(view.size()), view.rows, view.columns, view.columns};
    const std::size_t row_bytes = view.columns * sizeof(float);
    for (int b = 0; b < op.batch; ++b) {
      check(cudaMemcpy2DAsync(&reordered.at(b, 0), op.batch * row_bytes, &view.at(b * op.steps, 0), row_bytes,
                              row_bytes, op.steps, cudaMemcpyDefault, stream));
    }
    return reordered;
  };
  const View x = time_first(op.x), dy = time_first(problem.dy), our_y = time_first(op.y),
             our_dx = time_first(problem.dx);
  std::size_t weight_bytes = 0, work_bytes = 0, reserve_bytes = 0;
  check(cudnnGetRNNWeightSpaceSize(handle, rnn.get(), &weight_bytes));
  check(
      cudnnGetRNNTempSpaceSizes(handle, rnn.get(), CUDNN_FWD_MODE_TRAINING, x_form.get(), &work_bytes, &reserve_bytes));
  auto *weights = memory.zeros<std::byte>(weight_bytes), *d_weights = memory.zeros<std::byte>(weight_bytes);
  auto *work = memory.take<std::byte>(work_bytes), *reserve = memory.take<std::byte>(reserve_bytes);
  float *y = memory.take(op.y.size()), *dx = memory.take(op.x.size());
  const int* device_lengths = memory.upload<int>(lengths);
  copy_weights(device, op, handle, rnn.get(), {weights, weight_bytes});

  const auto step = [&] {
    check(cudnnRNNForward(handle, rnn.get(), CUDNN_FWD_MODE_TRAINING, device_lengths, x_form.get(), x.data,
                          y_form.get(), y, state.get(), nullptr, nullptr, state.get(), nullptr, nullptr, weight_bytes,
                          weights, work_bytes, work, reserve_bytes, reserve));
    check(cudnnRNNBackwardData_v8(handle, rnn.get(), device_lengths, y_form.get(), y, dy.data, x_form.get(), dx,
                                  state.get(), nullptr, nullptr, nullptr, state.get(), nullptr, nullptr, nullptr,
                                  weight_bytes, weights, work_bytes, work, reserve_bytes, reserve));
    check(cudnnRNNBackwardWeights_v8(handle, rnn.get(), CUDNN_WGRAD_MODE_ADD, device_lengths, x_form.get(), x.data,
                                     state.get(), nullptr, y_form.get(), y, weight_bytes, d_weights, work_bytes, work,
                                     reserve_bytes, reserve));
  };
  step();
  check(cudaStreamSynchronize(stream));
  const double error = relative_error(device, y, our_y) + relative_error(device, dx, our_dx);
  if (!(error < (math == CUDNN_FMA_MATH ? 1e-4 : 1e-2)))
    throw std::logic_error(fmt::format("cuDNN's results differ from ours by {}", error));

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  step();
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&executable, graph, 0));
  const double time = median_microseconds([&] { check(cudaGraphLaunch(executable, stream)); },
                                          [&] { check(cudaStreamSynchronize(stream)); }, kBurst, kSeconds);
  check(cudaGraphExecDestroy(executable));
  check(cudaGraphDestroy(graph));
  return time;
}

Json compare(Device& device, const char* shape, cudnnHandle_t handle, cudaStream_t stream) {
  Lstm op;
  if (std::sscanf(shape, "%d,%d,%d,%d,%d", &op.batch, &op.steps, &op.inputs, &op.hidden, &op.groups) != 5)
    throw InputError("{} is not a shape", shape);
  op.bidirectional = op.groups == 2;
  Arena memory(device);
  const LstmGradient problem = make_problem(memory, op);
  const auto ours = [&](std::vector<Kernel> kernels) {
    return median_microseconds(device.compile(std::move(kernels)), [&] { device.synchronize(); }, kBurst, kSeconds);
  };
  Json row{{"shape", shape}, {"forward_us", ours({problem.forward})}, {"ours_us", ours({problem.forward, problem})}};
  for (const auto& [precision, math] : {std::pair("float32", CUDNN_FMA_MATH), std::pair("tf32", CUDNN_DEFAULT_MATH)}) {
    for (const auto& [name, algorithm] :
         {std::pair("standard", CUDNN_RNN_ALGO_STANDARD), std::pair("persist_static", CUDNN_RNN_ALGO_PERSIST_STATIC),
          std::pair("persist_static_small_h", CUDNN_RNN_ALGO_PERSIST_STATIC_SMALL_H)}) {
      try {
        row["cudnn_us"][precision][name] = time_cudnn(device, problem, handle, stream, algorithm, math);
      } catch (const std::runtime_error& refusal) {
        row["refused"][precision][name] = refusal.what();
      }
    }
  }
  return row;
}

}  // namespace
}  // namespace wattsplit

int main(int argc, char** argv) try {
  using namespace wattsplit;
  const auto device = open_cuda(0);
  const auto handle = make(cudnnCreate, cudnnDestroy);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudnnSetStream(handle.get(), stream));
  for (int n = 1; n < argc; ++n) std::puts(compare(*device, argv[n], handle.get(), stream).dump().c_str());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
