#include "kernels/device.h"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <new>

namespace wattsplit {
namespace {

constexpr std::size_t kHugePage = 2 << 20;

}  // namespace

std::shared_ptr<void> allocate_on_host(std::size_t bytes) {
  if (bytes < kHugePage / 4) {
    void* memory = std::aligned_alloc(64, round_up(bytes, 64));
    if (memory == nullptr) throw std::bad_alloc();
    return {memory, std::free};
  }
  // A step sweeps tens of megabytes, far more than the TLB covers in small pages. They are mapped directly, since so
  // large an alignment leaves holes in the heap, which grow with each network that came and went.
  const std::size_t used = round_up(bytes, kHugePage), mapped = used + kHugePage;
  void* mapping = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  void* memory = static_cast<std::byte*>(mapping) + -reinterpret_cast<uintptr_t>(mapping) % kHugePage;
  madvise(memory, used, MADV_HUGEPAGE);
  return {memory, [=](void*) { munmap(mapping, mapped); }};
}

std::shared_ptr<void> Device::allocate(std::size_t bytes) { return allocate_on_host(bytes); }

std::shared_ptr<void> Device::allocate_staging(std::size_t bytes) { return allocate_on_host(bytes); }

void Device::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) std::memcpy(to, from, bytes);
}

void* Arena::take_bytes(std::size_t bytes) {
  const std::size_t block = device_->arena_block_bytes;
  if (bytes >= block / 2) return blocks_.emplace_back(device_->allocate(bytes)).get();
  bytes = round_up(bytes, 256);
  if (bytes > unused_.size()) {
    unused_ = {static_cast<std::byte*>(blocks_.emplace_back(device_->allocate(block)).get()), block};
  }
  void* piece = unused_.data();
  unused_ = unused_.subspan(bytes);
  return piece;
}

}  // namespace wattsplit
