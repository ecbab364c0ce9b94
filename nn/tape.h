#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <utility>

#include "nn/parameters.h"
#include "nn/tensor.h"

namespace wattsplit {

/// Reverse-mode automatic differentiation, defined by running. An op does two things to the tape: it queues the
/// kernels that make its result, and it leaves a rule that will queue the kernels for its inputs' gradients.
/// backward() calls the rules, last first.
///
/// Nothing is computed until a value is read, or the queue is compiled into a program. Training records one step and
/// replays that program, so the tape costs nothing in the loop. A tape must outlive its programs.
class Tape {
 public:
  struct Mode {
    bool gradients = true;
    bool training = true;  ///< Dropout drops, and batch norm uses the batch's statistics.
    uint64_t seed = 0;
    bool fixed_weights = false;                ///< Nothing changes the weights while this tape's programs are in use.
    Precision precision = Precision::float32;  ///< Of the products of convolutions, dense layers and LSTMs.
  };
  static constexpr Mode kInference{false, false, 0, false, Precision::float32};
  static constexpr Mode kPrediction{false, false, 0, true, Precision::float32};

  Tape(Device& device, const Mode& mode);
  Tape(Weights& weights, const Mode& mode);
  Tape(const Tape&) = delete;  // Its rules refer to it.
  Tape& operator=(const Tape&) = delete;

  Tensor constant(const Shape& shape, std::span<const float> values);
  /// Like a constant, but it gets a gradient.
  Tensor variable(const Shape& shape, std::span<const float> values);
  Tensor parameter(const Parameter& parameter);

  /// Queues the gradient of the single number `loss` with respect to every variable and parameter used.
  void backward(const Tensor& loss);

  /// These run what is queued, and wait for it. A gradient can be read for variables and parameters.
  std::vector<float> read(const Tensor& tensor);
  std::vector<float> read_gradient(const Tensor& tensor);

  /// Takes what is queued as a program, without running it.
  Program compile() { return device_->compile(take_kernels()); }
  std::vector<Kernel> take_kernels() { return std::exchange(queue_, {}); }

  // What follows is for writing ops.

  /// A new tensor, which needs a gradient if any of `inputs` does.
  Tensor result(const Shape& shape, std::initializer_list<Tensor> inputs = {});
  void run(const Kernel& kernel) { queue_.push_back(kernel); }

  /// Leaves a rule that gets the gradient of `result`, and may overwrite it. It is called only if the loss depends on
  /// `result`. It must capture each tensor that it reads, or that tensor's memory goes to another.
  void on_backward(const Tensor& result, std::function<void(const View& dy)> rule);

  /// Where a rule is to write the gradient of `input`, and whether to add to it. Empty if none is wanted, unless the
  /// kernel has to write `somewhere`.
  Output gradient(const Tensor& input, bool somewhere = false);

  /// Whether the gradients of `weights` may be deferred (see Matmul). If so, the memory of what they are made from is
  /// never reused, since the kernel may still be reading it at any later point of the step.
  bool defer(std::initializer_list<Tensor> weights, std::initializer_list<Tensor> sources);

  /// Whether `weights` are the same at every run of this tape's programs.
  bool never_changes(std::initializer_list<Tensor> weights) const;

  const Mode& mode() const { return mode_; }
  Device& device() const { return *device_; }
  Arena& memory() { return pool_->arena(); }
  /// The counters that Advance moves on, on the device.
  Progress* progress() const { return progress_; }
  uint32_t next_noise_stream() { return noise_streams_++; }

 private:
  struct Rule {
    Tensor result;
    std::function<void(const View&)> apply;
  };

  Tensor wrap(const Shape& shape, float* values, bool needs_gradient);
  bool has_gradient(const Tensor& tensor) const;
  View whole_gradient(const Tensor& tensor);
  std::vector<float> download(const View& view);

  Device* device_;
  Weights* weights_ = nullptr;
  Mode mode_;
  std::shared_ptr<Pool> pool_;
  Progress* progress_;
  uint32_t noise_streams_ = 0;
  std::vector<Kernel> queue_;
  std::vector<Rule> rules_;
  std::map<int, Tensor> parameters_;
};

}  // namespace wattsplit
