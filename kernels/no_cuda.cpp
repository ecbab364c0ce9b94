// Stands in for cuda/ in a build without the CUDA toolkit.

#include <stdexcept>

#include "kernels/device.h"

namespace wattsplit {

std::unique_ptr<Device> open_unchecked_cuda(int /*index*/) {
  throw std::runtime_error("this build has no CUDA kernels; put nvcc on the PATH and build again");
}

int count_gpus() { return 0; }

}  // namespace wattsplit
