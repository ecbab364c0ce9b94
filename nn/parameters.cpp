#include "nn/parameters.h"

#include <algorithm>

#include "support/error.h"

namespace wattsplit {
namespace {

std::vector<int64_t> axes_of(const Shape& shape) { return {shape.batch, shape.time, shape.channels}; }

}  // namespace

void Parameters::reserve(const Shape& shape) const {
  if (static_cast<double>(shape.batch) * shape.time * shape.channels + size_ > kMostValues) {
    throw InputError("a layer of {} weights takes the network past the limit of {} in all", shape.text(), kMostValues);
  }
}

Parameter Parameters::lay_out(const std::string& name, const Shape& shape, bool trained) {
  reserve(shape);
  const Parameter parameter{trained ? trained_size_ : size_ - trained_size_, shape, trained};
  if (!named_.emplace(name, parameter).second) throw std::invalid_argument("two parameters are named " + name);
  const int padded = round_up(static_cast<int>(shape.size()), 16);
  size_ += padded;
  if (trained) trained_size_ += padded;
  return parameter;
}

Parameter Parameters::add(const std::string& name, const Shape& shape, std::span<const float> values, bool trained) {
  if (std::ssize(values) != shape.size()) throw std::invalid_argument(name + ": the values do not fill the shape");
  const Parameter parameter = lay_out(name, shape, trained);
  if (!blank_)
    std::ranges::copy(values, values_.insert(values_.begin() + index(parameter), size_ - values_.size(), 0.0F));
  return parameter;
}

Parameter Parameters::add(const std::string& name, const Shape& shape, float value, bool trained) {
  reserve(shape);
  return blank_ ? lay_out(name, shape, trained) : add(name, shape, std::vector<float>(shape.size(), value), trained);
}

Parameter Parameters::draw(const std::string& name, const Shape& shape,
                           const std::function<std::vector<float>(Random&)>& values) {
  reserve(shape);
  return blank_ ? lay_out(name, shape, true) : add(name, shape, values(random_));
}

Arrays Parameters::save() const {
  if (std::ssize(values_) != size_) throw std::logic_error("a blank network has no weights to save");
  Arrays arrays;
  for (const auto& [name, parameter] : named_) {
    const auto first = values_.begin() + index(parameter);
    arrays[name] = {axes_of(parameter.shape), {first, first + parameter.shape.size()}};
  }
  return arrays;
}

void Parameters::load(const Arrays& arrays) {
  for (const auto& [name, parameter] : named_) find_finite(arrays, name, axes_of(parameter.shape));
  values_.resize(size_);
  for (const auto& [name, parameter] : named_)
    std::ranges::copy(arrays.at(name).values, values_.begin() + index(parameter));
}

Weights::Weights(Device& device, const Parameters& parameters)
    : device_(&device), layout_(&parameters), memory_(device), values_(memory_.take(parameters.size())) {
  if (!parameters.values().empty())
    device.copy(values_, parameters.values().data(), parameters.values().size() * sizeof(float));
}

float* Weights::gradients() {
  if (gradients_ == nullptr) gradients_ = memory_.zeros(layout_->trained_size());
  return gradients_;
}

}  // namespace wattsplit
