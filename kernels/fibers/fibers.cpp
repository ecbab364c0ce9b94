#include "kernels/fibers/fibers.h"

#include <algorithm>
#include <stdexcept>

#include "kernels/fibers/cluster.h"

namespace wattsplit {
namespace fibers {
namespace {

class FiberDevice : public cuda::PlannedDevice {
 public:
  using PlannedDevice::PlannedDevice;

  std::string description() const override { return "cuda on fibers"; }

  Program replay(std::vector<cuda::Launch> launches) override {
    return [this, launches = std::move(launches)] {
      std::vector<bool> done(launches.size());
      for (const bool aside : {false, true}) {
        for (int n = 0; n < std::ssize(launches); ++n) {
          if (launches[n].aside == aside) run_with_dependencies(launches, n, done);
        }
      }
    };
  }

 private:
  void run_with_dependencies(const std::vector<cuda::Launch>& launches, int index, std::vector<bool>& done) {
    if (index < 0 || done[index]) return;
    done[index] = true;
    const cuda::Launch& launch = launches[index];
    run_with_dependencies(launches, launch.previous, done);
    for (const int end : launch.joins) run_with_dependencies(launches, end, done);

    const cuda::Grid& grid = launch.grid;
    if (launch.threads > 1024 || launch.shared_bytes > gpu().shared_bytes || std::max(grid.y, grid.z) > 65535 ||
        std::min({grid.x, grid.y, grid.z}) < 1 || grid.x % grid.cluster != 0 ||
        (grid.cluster > 1 && !gpu().has_clusters())) {
      throw std::logic_error("a CUDA launch is outside the hardware's limits");
    }
    for (int block = 0; block < grid.x * grid.y * grid.z; block += grid.cluster)
      run_cluster(launch, block, reversed_ = !reversed_, stacks_);
  }

  // The odd size keeps the stacks' tops in different cache sets.
  boost::context::pooled_fixedsize_stack stacks_{(64 << 10) + 64};
  bool reversed_ = false;
};

cuda::GpuTraits traits_of(const FiberGpu& gpu) {
  cuda::GpuTraits traits = gpu.turing ? cuda::kT4 : cuda::kH100;
  traits.multiprocessors = gpu.multiprocessors;
  return traits;
}

}  // namespace
}  // namespace fibers

std::unique_ptr<cuda::PlannedDevice> cuda::open_device(int /*index*/, Planner planner) {
  return std::make_unique<fibers::FiberDevice>(fibers::traits_of({}), planner);
}

std::unique_ptr<Device> open_fibers(const FiberGpu& gpu) {
  return std::make_unique<fibers::FiberDevice>(fibers::traits_of(gpu), cuda::plan_as_shipped);
}

PlanCounts count_on_h100(const std::vector<Kernel>& kernels) {
  PlanCounts counts;
  double useful = 0, tiled = 0;
  for (const cuda::Launch& launch : cuda::launches_of(cuda::kH100, kernels, cuda::plan_as_shipped)) {
    ++(launch.aside ? counts.aside : counts.on_main_chain);
    counts.names.push_back((launch.aside ? "aside: " : "") + launch.name);
    useful += launch.useful_multiply_adds;
    tiled += launch.tiled_multiply_adds;
  }
  counts.useful_share = tiled > 0 ? useful / tiled : 1;
  return counts;
}

}  // namespace wattsplit
