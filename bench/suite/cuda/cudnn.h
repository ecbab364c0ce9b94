#pragma once

// What cuDNN's contenders share.

#include <cudnn.h>

#include "bench/suite/cuda/replay.h"

namespace wattsplit::bench {

/// Only "not supported" declines. Any other error is a wrong call of ours, which must not leave a slower rival.
inline void check(cudnnStatus_t status) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED) throw Declined(cudnnGetErrorString(status));
  std::string detail(500, '\0');
  cudnnGetLastErrorString(detail.data(), detail.size());
  throw std::runtime_error(fmt::format("{}: {}", cudnnGetErrorString(status), detail.c_str()));
}

template <class Descriptor, class Destroy>
std::shared_ptr<Descriptor> make(cudnnStatus_t (*create)(Descriptor**), Destroy destroy) {
  Descriptor* descriptor = nullptr;
  check(create(&descriptor));
  return {descriptor, destroy};
}

inline cudnnHandle_t cudnn(Lane lane = Lane::main) {
  const auto open = [](Lane on) {
    cudnnHandle_t handle = nullptr;
    check(cudnnCreate(&handle));
    check(cudnnSetStream(handle, stream_of(on)));
    return handle;
  };
  static const cudnnHandle_t handles[] = {open(Lane::main), open(Lane::side)};
  return handles[static_cast<int>(lane)];
}

/// cuDNN's default lets it round float32 to TF32.
constexpr std::pair<const char*, cudnnMathType_t> kCudnnPrecisions[] = {{"float32", CUDNN_FMA_MATH},
                                                                        {"tf32", CUDNN_DEFAULT_MATH}};

}  // namespace wattsplit::bench
