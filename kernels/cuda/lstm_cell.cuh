#pragma once

// An LSTM's recurrence, apart from the products that lstm.cu makes for all steps at once.

#include "kernels/cuda/common.cuh"

namespace wattsplit::cuda {

/// `cells` is [batch × steps, groups × cell_width()]. The first 4 × hidden values of a cell are rewritten in place:
/// x W + bias before the forward pass, the gates' slopes after it, and their gradients after the backward pass.
struct Recurrence {
  Lstm op;
  View cells;
  View dy;                     ///< Only going backward.
  bool early_weights = false;  ///< R can be loaded while the launch before this one still runs.

  WATTSPLIT_PORTABLE int cell_width() const { return (op.saved != nullptr ? kSavedPerUnit : 4) * op.hidden; }
  WATTSPLIT_PORTABLE int row(int group, int sequence, int turn) const {
    return sequence * op.steps + op.time(group, turn);
  }
  WATTSPLIT_PORTABLE float* cell(int group, int sequence, int turn) const {
    return &cells.at(row(group, sequence, turn), group * cell_width());
  }
};

/// tanh for the gate g and a sigmoid for the others, as one formula, so that a warp's lanes need not diverge.
__device__ inline float activate_gate(int gate, float z) {
  const float scale = gate == 2 ? 2 : 1;
  return scale * logistic_base2(-scale * kLog2E * z) + (1 - scale);
}

struct CellStep {
  float h;
  float saved[kSavedPerUnit];
};

/// The equations of lstm.h, from the activated gates.
__device__ inline CellStep advance_cell(const float (&gates)[4], float& c) {
  const float i = gates[0], f = gates[1], g = gates[2], o = gates[3];
  const float kept = f * c, added = i * g;
  c = kept + added;
  const float tanh_c = fast_tanh(c);
  const float h = o * tanh_c;
  return {h, {added - added * i, kept - kept * f, i - added * g, h - h * o, f, o - h * tanh_c}};
}

/// Up to 128 units the recurrent weights fit on one multiprocessor, and up to 256 on a cluster of four.
inline int most_resident_units(const GpuTraits& gpu) { return gpu.has_clusters() ? 256 : 128; }

/// The whole sequence in one launch, with the weights on chip (lstm_resident.cu).
void recur_resident(Plan& plan, const Recurrence& job, bool backward);

/// A matrix product and a cell kernel for each step, for any size (lstm_stepwise.cu).
void recur_stepwise(Plan& plan, const Recurrence& job, bool backward);

using Recur = void (*)(Plan& plan, const Recurrence& job, bool backward);

Recurrence recurrence_of(Plan& plan, const Lstm& op);

/// x W + bias for all steps at once, and then `recur`.
void plan_forward(Plan& plan, const Lstm& op, Recur recur);

/// `recur`, and then the gradients of the weights and of x for all steps at once.
void plan_backward(Plan& plan, const LstmGradient& op, Recur recur);

}  // namespace wattsplit::cuda
