#include "nn/tape.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "support/error.h"

namespace wattsplit {
namespace {

/// The flags of the storage's channels that `tensor` covers.
auto written_flags(const Tensor& tensor) {
  std::vector<bool>& all = tensor.storage()->written;
  const auto first = all.begin() + tensor.first_channel();
  return std::pair(first, tensor.is_whole() ? all.end() : first + tensor.shape().channels);
}

}  // namespace

Tape::Tape(Device& device, const Mode& mode)
    : device_(&device), mode_(mode), pool_(std::make_shared<Pool>(device)), progress_(memory().zeros<Progress>(1)) {}

Tape::Tape(Weights& weights, const Mode& mode) : Tape(weights.device(), mode) { weights_ = &weights; }

Tensor Tape::wrap(const Shape& shape, float* values, bool needs_gradient) {
  auto storage = std::make_shared<Storage>();
  storage->shape = shape;
  storage->values = values;
  storage->needs_gradient = needs_gradient && mode_.gradients;
  storage->written.resize(shape.channels);
  storage->pool = pool_;
  return {storage, shape};
}

Tensor Tape::constant(const Shape& shape, std::span<const float> values) {
  if (std::ssize(values) != shape.size()) throw std::invalid_argument("the values do not fill " + shape.text());
  Tensor tensor = wrap(shape, memory().upload(values), false);
  tensor.storage()->keep = true;
  return tensor;
}

Tensor Tape::variable(const Shape& shape, std::span<const float> values) {
  Tensor tensor = constant(shape, values);
  tensor.storage()->needs_gradient = mode_.gradients;
  return tensor;
}

Tensor Tape::parameter(const Parameter& parameter) {
  if (parameter.offset < 0) return {};
  if (weights_ == nullptr) throw std::invalid_argument("this tape was made without weights");
  const int index = weights_->layout().index(parameter);
  Tensor& tensor = parameters_[index];
  if (!tensor) {
    tensor = wrap(parameter.shape, weights_->values() + index, parameter.trained);
    tensor.storage()->keep = tensor.storage()->is_parameter = true;
    if (tensor.needs_gradient()) tensor.storage()->gradient = weights_->gradients() + index;
  }
  return tensor;
}

Tensor Tape::result(const Shape& shape, std::initializer_list<Tensor> inputs) {
  // Kernels index a tensor with 32 bits.
  if (std::min({shape.batch, shape.time, shape.channels}) < 1 ||
      1.0 * shape.batch * shape.time * shape.channels > 0x1p30) {
    throw InputError("a tensor of {} is outside the limits of 1 to 2^30 values", shape.text());
  }
  return wrap(shape, pool_->take(shape.size()), std::ranges::any_of(inputs, &Tensor::needs_gradient));
}

void Tape::on_backward(const Tensor& result, std::function<void(const View&)> rule) {
  if (result.needs_gradient()) rules_.push_back({result, std::move(rule)});
}

void Tape::backward(const Tensor& loss) {
  if (loss.shape().size() != 1 || !loss.needs_gradient()) {
    throw std::invalid_argument("backward: wants one number that depends on a variable, not " + loss.shape().text());
  }
  run(Elementwise{.a = constant({}, std::vector{1.0F}).view(), .out = gradient(loss)});
  for (; !rules_.empty(); rules_.pop_back()) {  // Dropping a rule frees the tensors that only it still held.
    const Rule& rule = rules_.back();
    if (has_gradient(rule.result)) rule.apply(whole_gradient(rule.result));
  }
  for (const auto& [index, tensor] : parameters_) {
    if (tensor.needs_gradient()) whole_gradient(tensor);
  }
}

bool Tape::has_gradient(const Tensor& tensor) const {
  const auto [first, end] = written_flags(tensor);
  return std::find(first, end, true) != end;
}

// Clears the channels that no rule has written to, which happens where only a slice of a tensor was used.
View Tape::whole_gradient(const Tensor& tensor) {
  Storage& storage = *tensor.storage();
  if (storage.gradient == nullptr) storage.gradient = pool_->take(storage.shape.size());
  const View all{storage.gradient, storage.shape.rows(), storage.shape.channels, storage.shape.channels};
  const auto [first, end] = written_flags(tensor);
  for (auto gap = std::find(first, end, false); gap != end; gap = std::find(gap, end, false)) {
    const auto gap_end = std::find(gap, end, true);
    run(Elementwise{.out = {all.slice(gap - storage.written.begin(), gap_end - gap)}});
    std::fill(gap, gap_end, true);
  }
  return tensor.within(storage.gradient);
}

Output Tape::gradient(const Tensor& input, bool somewhere) {
  if (!input.needs_gradient()) {
    if (!somewhere) return {};
    const Shape& shape = input.shape();
    return {{memory().take(shape.size()), shape.rows(), shape.channels, shape.channels}};
  }
  const bool accumulate = has_gradient(input);
  if (accumulate && input.is_parameter()) run(Join{});  // The first write may have been deferred.
  if (!accumulate) {
    const auto [first, end] = written_flags(input);
    std::fill(first, end, true);
  }
  return {whole_gradient(input), accumulate ? Write::accumulate : Write::overwrite};
}

bool Tape::defer(std::initializer_list<Tensor> weights, std::initializer_list<Tensor> sources) {
  if (!device_->defers()) return false;
  if (!std::ranges::all_of(weights, [](const Tensor& weight) { return !weight || weight.is_parameter(); }))
    return false;
  for (const Tensor& source : sources) source.storage()->keep = true;
  return true;
}

bool Tape::never_changes(std::initializer_list<Tensor> weights) const {
  return mode_.fixed_weights && std::ranges::all_of(weights, &Tensor::is_parameter);
}

std::vector<float> Tape::download(const View& view) {
  const Tensor dense = result({1, view.rows, view.columns});
  run(Join{});
  run(Elementwise{.a = view, .out = {dense.view()}});
  const Program program = compile();
  program();
  return device_->download(dense.view().data, view.size());
}

std::vector<float> Tape::read(const Tensor& tensor) { return download(tensor.view()); }

std::vector<float> Tape::read_gradient(const Tensor& tensor) {
  if (!tensor.needs_gradient()) throw std::invalid_argument("read_gradient: this tensor has none");
  return download(whole_gradient(tensor));
}

}  // namespace wattsplit
