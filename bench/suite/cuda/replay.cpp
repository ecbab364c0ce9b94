#include "bench/suite/cuda/replay.h"

#include <algorithm>
#include <cmath>

#include "support/console.h"

namespace wattsplit::bench {
namespace {

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

void follow(Lane later, Lane earlier) {
  static cudaEvent_t event = [] {
    cudaEvent_t created = nullptr;
    check(cudaEventCreateWithFlags(&created, cudaEventDisableTiming));
    return created;
  }();
  check(cudaEventRecord(event, stream_of(earlier)));
  check(cudaStreamWaitEvent(stream_of(later), event));
}

void wait_for_main() { check(cudaStreamSynchronize(stream_of(Lane::main))); }

std::shared_ptr<CUgraph_st> capture(const Calls& calls) {
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream_of(Lane::main), cudaStreamCaptureModeRelaxed));
  try {
    calls();
  } catch (const std::exception& error) {
    cudaStreamEndCapture(stream_of(Lane::main), &graph);  // Or the streams would be lost to every later contender.
    cudaGetLastError();
    throw Declined(fmt::format("it cannot be captured: {}", error.what()));
  }
  check(cudaStreamEndCapture(stream_of(Lane::main), &graph));
  return {graph, cudaGraphDestroy};
}

/// The least of three bursts, which is enough to choose by.
double burst_seconds(const Entry& entry) {
  double least = INFINITY;
  for (int burst = 0; burst < 3; ++burst) {
    const Stopwatch watch;
    for (int call = 0; call < 20; ++call) entry.run();
    entry.wait();
    least = std::min(least, watch.seconds());
  }
  return least;
}

}  // namespace

cudaStream_t stream_of(Lane lane) {
  static const cudaStream_t streams[] = {new_stream(), new_stream()};
  return streams[static_cast<int>(lane)];
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(fmt::format("CUDA: {}", cudaGetErrorString(status)));
}

void fork_side() { follow(Lane::side, Lane::main); }
void join_side() { follow(Lane::main, Lane::side); }

Entry replayed(const Calls& calls) {
  calls();
  wait_for_main();
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, capture(calls).get(), 0));
  const std::shared_ptr<CUgraphExec_st> owner(executable, cudaGraphExecDestroy);
  // The calls are kept for the descriptors that they own.
  return {[owner, calls] { check(cudaGraphLaunch(owner.get(), stream_of(Lane::main))); }, wait_for_main};
}

std::size_t fastest_index(const std::vector<Calls>& choices) {
  std::vector<double> seconds;
  std::string reason = "it offers no algorithm";
  for (const Calls& calls : choices) {
    try {
      seconds.push_back(burst_seconds(replayed(calls)));
    } catch (const Declined& refusal) {
      seconds.push_back(INFINITY);
      reason = refusal.what();
    }
  }
  const auto least = std::ranges::min_element(seconds);
  if (least == seconds.end() || std::isinf(*least)) throw Declined(reason);
  return least - seconds.begin();
}

}  // namespace wattsplit::bench
