#pragma once

// A library's calls are timed as ours are: captured once, and replayed as a CUDA graph.

#include <cuda_runtime_api.h>

#include "bench/suite/contender.h"

namespace wattsplit::bench {

/// Makes a library's calls on the lanes' streams.
using Calls = std::function<void()>;

/// Weight gradients go on the side, as ours do.
enum class Lane { main, side };
cudaStream_t stream_of(Lane lane);

void check(cudaError_t status);

/// What follows on the side lane waits for what the main one has so far.
void fork_side();
/// And the other way round.
void join_side();

/// Makes the calls once, so that the library loads what it needs, and then captures them.
Entry replayed(const Calls& calls);

/// Which one replays fastest, of those that the library does not decline. Throws Declined if there is none.
std::size_t fastest_index(const std::vector<Calls>& choices);

}  // namespace wattsplit::bench
