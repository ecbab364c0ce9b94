// What this GPU can do at best in one launch: a case's multiply-adds in float32 on registers alone, and one reading of
// its bytes, from whichever memory holds that much.

#include "bench/suite/cuda/limit_kernels.h"
#include "bench/suite/cuda/replay.h"

namespace wattsplit::bench {
namespace {

int count_multiprocessors() {
  int count = 0;
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
  return count;
}

/// A launch reports only through the runtime's last error, which a rival's refusal may have left set.
Entry launched(const Calls& launch) {
  cudaGetLastError();
  Entry entry = replayed(launch);
  check(cudaGetLastError());
  return entry;
}

Entry gpu_multiply_add_peak(Problem& problem) {
  const auto count = static_cast<int64_t>(problem.flops() / 2);
  return launched([count, size = count_multiprocessors(), sink = problem.tape.memory().take(1)] {
    queue_multiply_adds(stream_of(Lane::main), size, count, sink);
  });
}

Entry gpu_bandwidth(Problem& problem) {
  const auto count = static_cast<int64_t>(problem.bytes() / sizeof(float));
  return launched([count, size = count_multiprocessors(), values = problem.tape.memory().zeros(count)] {
    queue_reading(stream_of(Lane::main), size, values, count, values);
  });
}

[[maybe_unused]] const bool kGpuLimitsEntered =
    enter({.name = "FMA peak", .role = Role::limit, .device = "cuda", .prepare = gpu_multiply_add_peak}) &&
    enter({.name = "bandwidth", .role = Role::limit, .device = "cuda", .prepare = gpu_bandwidth});

}  // namespace
}  // namespace wattsplit::bench
