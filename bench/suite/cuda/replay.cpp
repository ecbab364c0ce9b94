#include "bench/suite/cuda/replay.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace wattsplit::bench {
namespace {

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

cudaEvent_t new_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags));
  return event;
}

void follow(Lane later, Lane earlier) {
  static cudaEvent_t event = new_event(cudaEventDisableTiming);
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

/// One graph holds twenty repeats and the GPU's own clock times it, since the host cannot launch a tiny graph as fast
/// as the GPU runs it. The least of three is enough to choose by.
double burst_milliseconds(const Calls& calls) {
  const Entry burst = replayed([&] {
    for (int call = 0; call < 20; ++call) calls();
  });
  static const std::array events = {new_event(cudaEventDefault), new_event(cudaEventDefault)};
  float least = INFINITY;
  for (int round = 0; round < 3; ++round) {
    check(cudaEventRecord(events[0], stream_of(Lane::main)));
    burst.run();
    check(cudaEventRecord(events[1], stream_of(Lane::main)));
    burst.wait();
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, events[0], events[1]));
    least = std::min(least, milliseconds);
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
  std::vector<double> times;
  std::string reason = "it offers no algorithm";
  for (const Calls& calls : choices) {
    try {
      times.push_back(burst_milliseconds(calls));
    } catch (const Declined& refusal) {
      times.push_back(INFINITY);
      reason = refusal.what();
    }
  }
  const auto least = std::ranges::min_element(times);
  if (least == times.end() || std::isinf(*least)) throw Declined(reason);
  return least - times.begin();
}

}  // namespace wattsplit::bench
