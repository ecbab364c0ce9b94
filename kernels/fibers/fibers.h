#pragma once

#include "kernels/device.h"

namespace wattsplit {

/// The kind of GPU that fibers stand in for.
struct FiberGpu {
  int multiprocessors = 4;  ///< Few enough that small tests meet both split and unsplit products.
  bool turing = false;      ///< No tensor cores or clusters, and little shared memory. Otherwise it is a Hopper.
};

/// A device that runs the CUDA sources on the host, for tests on machines without a GPU. It checks indexing and logic:
/// shared memory starts as NaN, and so is an asynchronous copy until it is awaited; threads take turns in both orders;
/// deferred work runs as late as it may; and a barrier that some thread never reaches is an error. It says nothing
/// about speed or a real GPU's memory ordering.
std::unique_ptr<Device> open_fibers(const FiberGpu& gpu = {});

/// What the CUDA back end plans for some kernels.
struct PlanCounts {
  int on_main_chain = 0;    ///< Launches.
  int aside = 0;            ///< Those on branches.
  double useful_share = 1;  ///< Of the products' multiply-adds; the rest pad a tile or a series.
  std::vector<std::string> names;
};

PlanCounts count_on_h100(const std::vector<Kernel>& kernels);

}  // namespace wattsplit
