#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace wattsplit::bench {

// Each queues one kernel that fills the GPU. `sink` is there only so that the work cannot be optimised away.

void queue_multiply_adds(cudaStream_t stream, int multiprocessors, int64_t count, float* sink);
/// `values` are zeros, aligned to 16 bytes.
void queue_reading(cudaStream_t stream, int multiprocessors, const float* values, int64_t count, float* sink);

}  // namespace wattsplit::bench
