#pragma once

// Keras's initialisers, since the papers' networks were written in it.

#include <vector>

#include "nn/tensor.h"
#include "support/random.h"

namespace wattsplit {

/// Uniform in ±sqrt(6 / (fan_in + fan_out)). A convolution's fans count its taps.
std::vector<float> glorot_uniform(const Shape& shape, int fan_in, int fan_out, Random& random);

/// `shape.batch` matrices [time, channels], each with orthonormal rows. It needs time ≤ channels.
std::vector<float> orthogonal(const Shape& shape, Random& random);

}  // namespace wattsplit
