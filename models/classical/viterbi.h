#pragma once

#include <span>
#include <vector>

#include "models/classical/chain.h"

namespace wattsplit::classical {

/// The likeliest joint state at each step of a sequence. With J joint states and T steps, it takes
/// O(T · J · Σ states of each chain) time, where the plain algorithm takes O(T · J²), and O(√T · J) memory.
std::vector<int> viterbi(const JointStates& joint, std::span<const float> mains);

}  // namespace wattsplit::classical
