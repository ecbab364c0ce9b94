#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "kernels/kernel.h"

namespace wattsplit {

/// Queues a fixed list of kernels, at fixed addresses, each time that it is called. On a GPU it is one CUDA graph.
using Program = std::function<void()>;

/// Somewhere to run kernels: an ordered queue of work, and memory. One thread uses it at a time; trainings that run
/// side by side each open their own. It must outlive its memory and programs.
class Device {
 public:
  virtual ~Device() = default;

  /// For people: "cpu (AVX2, 2 threads)".
  virtual std::string description() const = 0;
  virtual Program compile(std::vector<Kernel> kernels) = 0;

  /// Memory that is aligned to 64 bytes and not initialised. The defaults are for back ends that run on the host.
  virtual std::shared_ptr<void> allocate(std::size_t bytes);
  /// Memory on the host that the device copies from fastest.
  virtual std::shared_ptr<void> allocate_staging(std::size_t bytes);
  /// Copies to, from or within the device once the queued work is done, and waits for that.
  virtual void copy(void* to, const void* from, std::size_t bytes);
  /// Waits for the queued work.
  virtual void synchronize() {}
  /// Whether deferred kernels (see Matmul) really run beside later ones.
  virtual bool defers() const { return false; }
  /// Whether products can use this precision. Those that ask for another are made in float32.
  virtual bool offers(Precision precision) const { return precision == Precision::float32; }
  /// Names for the paths through this back end's code that the kernels would take, for checked.h.
  virtual std::set<std::string> variants_of(const std::vector<Kernel>& /*kernels*/) const { return {}; }
  /// Changes how many threads a CPU uses from now on, which changes no result.
  virtual void use_threads(int /*threads*/) {}
  virtual int threads() const { return 1; }

  template <class T>
  std::vector<T> download(const T* from, std::size_t count) {
    std::vector<T> values(count);
    copy(values.data(), from, count * sizeof(T));
    return values;
  }

  /// Arenas take memory in blocks of this size. With 0 each buffer stands alone, so a memory checker sees its ends.
  std::size_t arena_block_bytes = 4 << 20;
};

/// The plain loops that the other back ends are tested against.
std::unique_ptr<Device> open_reference();
std::unique_ptr<Device> open_cpu(int threads);
/// GPU `index`, with its work checked against a CPU of `threads` threads (checked.h). Throws, with the reason, if it
/// cannot be used.
std::unique_ptr<Device> open_cuda(int index, int threads = 1);
/// Without that check, for tests and benchmarks.
std::unique_ptr<Device> open_unchecked_cuda(int index);
/// How many GPUs there are; 0 without a driver, or in a build without CUDA. A driver that is there but cannot be used
/// counts as one, so that opening it gives the reason.
int count_gpus();

/// Aligned to 64 bytes, and if it is large, in huge pages.
std::shared_ptr<void> allocate_on_host(std::size_t bytes);

/// Hands out a device's memory in pieces that all last as long as the arena, so addresses stay fixed.
class Arena {
 public:
  explicit Arena(Device& device) : device_(&device) {}

  template <class T = float>
  T* take(std::size_t count) {
    return static_cast<T*>(take_bytes(count * sizeof(T)));
  }

  template <class T>
  T* upload(std::span<const T> values) {
    T* data = take<T>(values.size());
    device_->copy(data, values.data(), values.size_bytes());
    return data;
  }

  template <class T = float>
  T* zeros(std::size_t count) {
    return upload<T>(std::vector<T>(count));
  }

 private:
  void* take_bytes(std::size_t bytes);

  Device* device_;
  std::vector<std::shared_ptr<void>> blocks_;
  std::span<std::byte> unused_;
};

}  // namespace wattsplit
