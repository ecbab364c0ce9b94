#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "kernels/device.h"

namespace wattsplit {

/// Every tensor has three axes, the last contiguous. Weights use the same type: a convolution's is [taps, in, out].
struct Shape {
  int batch = 1;
  int time = 1;
  int channels = 1;

  int rows() const { return batch * time; }
  int64_t size() const { return int64_t{batch} * time * channels; }
  bool operator==(const Shape&) const = default;
  std::string text() const;
};

/// Buffers for a tape's tensors. One that is given back goes to the next tensor of its size, which keeps a step's
/// working set small. That is safe because kernels run in the order in which they were recorded.
class Pool {
 public:
  explicit Pool(Device& device) : arena_(device), fuses_(device.defers()) {}

  float* take(int64_t size);
  void give_back(float* buffer, int64_t size) { free_.emplace(size, buffer); }
  /// For what must never share its memory, such as a constant.
  Arena& arena() { return arena_; }

 private:
  Arena arena_;
  bool fuses_;
  std::multimap<int64_t, float*> free_;
};

/// The memory behind a tensor and its slices, and the state of its gradient.
struct Storage {
  Shape shape;
  float* values = nullptr;
  float* gradient = nullptr;  ///< Taken when first written.
  bool needs_gradient = false;
  bool is_parameter = false;
  bool keep = false;          ///< Never give the buffers back.
  std::vector<bool> written;  ///< For each channel, whether the gradient holds anything yet.
  std::shared_ptr<Pool> pool;

  Storage() = default;
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();
};

/// A handle to float32 values on a device; copies share them. A default Tensor stands for an absent optional argument.
class Tensor {
 public:
  Tensor() = default;
  Tensor(std::shared_ptr<Storage> storage, Shape shape, int first_channel = 0)
      : storage_(std::move(storage)), shape_(shape), first_channel_(first_channel) {}

  explicit operator bool() const { return storage_ != nullptr; }
  const Shape& shape() const { return shape_; }
  bool needs_gradient() const { return storage_ && storage_->needs_gradient; }
  bool is_parameter() const { return storage_ && storage_->is_parameter; }

  /// The values as [batch × time, channels]; empty for an absent tensor.
  View view() const { return storage_ ? within(storage_->values) : View{}; }

  /// A tensor is either all of its storage, in any shape, or a slice of the storage's own channels.
  bool is_whole() const { return shape_.size() == storage_->shape.size(); }
  /// Whether this handle is the only way to reach its values, so that an op may overwrite them.
  bool is_sole_owner() const { return storage_.use_count() == 1 && !storage_->keep && is_whole(); }
  int first_channel() const { return first_channel_; }
  const std::shared_ptr<Storage>& storage() const { return storage_; }

  /// This tensor's part of a buffer that is laid out like its storage.
  View within(float* buffer) const {
    return {buffer + first_channel_, shape_.rows(), shape_.channels, (is_whole() ? shape_ : storage_->shape).channels};
  }

 private:
  std::shared_ptr<Storage> storage_;
  Shape shape_;
  int first_channel_ = 0;
};

}  // namespace wattsplit
