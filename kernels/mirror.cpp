#include "kernels/mirror.h"

#include <cstring>

#include "kernels/operands.h"

namespace wattsplit {

void* Mirror::twin_of(const void* address) {
  const auto* byte = static_cast<const std::byte*>(address);
  const auto after = buffers_.upper_bound(byte);
  if (after == buffers_.begin()) return const_cast<void*>(address);
  auto& [start, buffer] = *std::prev(after);
  if (!std::less()(byte, start + buffer.bytes)) return const_cast<void*>(address);
  if (!buffer.twin) {
    buffer.twin = allocate_on_host(buffer.bytes);
    device_->copy(buffer.twin.get(), start, buffer.bytes);
  }
  return static_cast<std::byte*>(buffer.twin.get()) + (byte - start);
}

std::vector<Kernel> Mirror::twins_of(std::vector<Kernel> kernels) {
  for (Kernel& kernel : kernels) {
    for (void* field : Operands(kernel).pointers) {  // The fields have many types, so they are copied as bytes.
      const void* address = nullptr;
      std::memcpy(static_cast<void*>(&address), field, sizeof address);
      address = twin_of(address);
      std::memcpy(field, static_cast<const void*>(&address), sizeof address);
    }
  }
  return kernels;
}

void Mirror::drop_twins() {
  for (auto& [start, buffer] : buffers_) buffer.twin.reset();
}

}  // namespace wattsplit
