#pragma once

#include "kernels/device.h"

namespace wattsplit {

/// Few enough that small tests meet both split and unsplit products.
constexpr int kFewMultiprocessors = 4;

/// A device that runs the CUDA sources on the host, for tests on machines without a GPU. It checks indexing and logic:
/// shared memory starts as NaN, threads take turns in both orders, deferred work runs as late as it may, and a barrier
/// that some thread never reaches is an error. It says nothing about speed or a real GPU's memory ordering.
std::unique_ptr<Device> open_fibers(int multiprocessors = kFewMultiprocessors);

}  // namespace wattsplit
