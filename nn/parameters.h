#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "nn/safetensors.h"
#include "nn/tensor.h"
#include "support/random.h"

namespace wattsplit {

/// Where one named array lies in a network's flat buffer. A default Parameter stands for an absent one.
struct Parameter {
  int offset = -1;
  Shape shape;
  bool trained = true;  ///< False for state such as batch norm's running mean.
};

/// A network's weights on the host. Layers add theirs as they are built.
class Parameters {
 public:
  static constexpr int64_t kMostValues = 1 << 28;
  /// The seed of a network whose weights are to be loaded. None are drawn, which takes seconds for a large LSTM, and
  /// there are no values until `load`: so settings that are too large, or do not fit a file, cost no memory.
  static constexpr uint64_t kBlank = -1;

  explicit Parameters(uint64_t seed) : random_(seed), blank_(seed == kBlank) {}

  /// Throws InputError if the network would grow past kMostValues; call it before making a large array.
  void reserve(const Shape& shape) const;
  Parameter add(const std::string& name, const Shape& shape, std::span<const float> values, bool trained = true);
  Parameter add(const std::string& name, const Shape& shape, float value, bool trained = true);
  /// Adds what values(random()) gives, unless the seed was kBlank.
  Parameter draw(const std::string& name, const Shape& shape, const std::function<std::vector<float>(Random&)>& values);
  Random& random() { return random_; }

  /// The trained values and then the state, each array padded to a cache line.
  std::vector<float>& values() { return values_; }
  const std::vector<float>& values() const { return values_; }
  /// Of the values, also before a blank network has any.
  int size() const { return size_; }
  int trained_size() const { return trained_size_; }
  int index(const Parameter& parameter) const { return parameter.offset + (parameter.trained ? 0 : trained_size_); }

  const std::map<std::string, Parameter>& named() const { return named_; }
  Arrays save() const;
  /// Throws InputError unless `arrays` has each of this network's arrays in its shape.
  void load(const Arrays& arrays);

 private:
  Parameter lay_out(const std::string& name, const Shape& shape, bool trained);

  Random random_;
  bool blank_;
  std::vector<float> values_;
  int size_ = 0;
  int trained_size_ = 0;
  std::map<std::string, Parameter> named_;
};

/// A copy of the parameters on a device, in one buffer, with their gradients in another. So the optimiser is one
/// launch.
class Weights {
 public:
  Weights(Device& device, const Parameters& parameters);

  Device& device() const { return *device_; }
  const Parameters& layout() const { return *layout_; }
  float* values() const { return values_; }
  /// Made on first use, so that inference does without.
  float* gradients();
  std::vector<float> download() const { return device_->download(values_, layout_->values().size()); }

 private:
  Device* device_;
  const Parameters* layout_;
  Arena memory_;
  float* values_;
  float* gradients_ = nullptr;
};

}  // namespace wattsplit
