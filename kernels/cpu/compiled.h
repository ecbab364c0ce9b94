#pragma once

// Kernels as a program holds them: with what their neighbours and their earlier runs add to them.

#include <optional>
#include <utility>

#include "kernels/cpu/workers.h"

namespace wattsplit::cpu {

/// What a kernel makes of weights that never change. It is made for good at the second run, since one run would not
/// repay the memory.
class Kept {
 public:
  Kept() = default;  ///< For weights that may change.
  explicit Kept(Device& device) : state_(std::make_shared<State>(State{Scratch(device)})) {}

  /// Call once in a run. Gives `count` floats that fill(floats) has filled, or null.
  template <class Fill>
  float* get(int64_t count, const Fill& fill) const {
    if (!state_) return nullptr;
    if (state_->values == nullptr && std::exchange(state_->has_run, true)) {
      float* values = state_->memory.take(count)[0];
      fill(values);
      state_->values = values;
    }
    return state_->values;
  }

 private:
  struct State {
    Scratch memory;
    float* values = nullptr;
    bool has_run = false;
  };
  std::shared_ptr<State> state_;
};

struct CompiledMatmul {
  Matmul product;
  /// The batch norm outside training that overwrites the result. Applied to each block, it costs no pass over memory.
  std::optional<BatchNorm> norm;
  Kept packed_b;
  Kept norm_factors;
};

struct CompiledLstm {
  Lstm lstm;
  Kept packed_weights;
};

}  // namespace wattsplit::cpu
