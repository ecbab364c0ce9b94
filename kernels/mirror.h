#pragma once

#include <map>

#include "kernels/device.h"

namespace wattsplit {

/// Twins on the host for one device's buffers, so that the CPU can run kernels that were recorded for that device.
class Mirror {
 public:
  explicit Mirror(Device& device) : device_(&device) {}

  void add_buffer(void* data, std::size_t bytes) { buffers_[static_cast<std::byte*>(data)] = {bytes}; }
  void remove_buffer(void* data) { buffers_.erase(static_cast<std::byte*>(data)); }

  /// Where `address` lies in its buffer's twin, which is copied from the device if there is none yet. An address
  /// outside the device's buffers stays as it is.
  void* twin_of(const void* address);
  /// The kernels, pointing into the twins.
  std::vector<Kernel> twins_of(std::vector<Kernel> kernels);
  void drop_twins();

 private:
  struct Buffer {
    std::size_t bytes;
    std::shared_ptr<void> twin;
  };

  Device* device_;
  std::map<const std::byte*, Buffer> buffers_;
};

}  // namespace wattsplit
