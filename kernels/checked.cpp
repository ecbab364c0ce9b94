#include "kernels/checked.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/comparison.h"

namespace wattsplit {
namespace {

/// The second run meets what the first has left behind, such as the optimiser's moments and a reduction's tickets.
constexpr int kCheckedRuns = 2;

/// Its callers hold the device's addresses for good. Once the CPU has taken over, those stand for their twins.
class CheckedDevice : public Device {
 public:
  CheckedDevice(std::unique_ptr<Device> device, std::shared_ptr<Trust> trust, int threads)
      : device_(std::move(device)), trust_(std::move(trust)), threads_(threads), mirror_(*device_) {
    arena_block_bytes = device_->arena_block_bytes;
  }

  std::string description() const override { return cpu_ ? cpu_->description() : device_->description(); }
  bool defers() const override { return device_->defers(); }
  bool offers(Precision precision) const override { return device_->offers(precision); }
  void synchronize() override { device_->synchronize(); }
  std::shared_ptr<void> allocate_staging(std::size_t bytes) override { return device_->allocate_staging(bytes); }

  void use_threads(int threads) override {
    threads_ = threads;
    if (cpu_) cpu_->use_threads(threads);
  }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    const std::shared_ptr<void> memory = device_->allocate(bytes);
    mirror_.add_buffer(memory.get(), bytes);
    return {memory.get(), [this, memory](void* data) { mirror_.remove_buffer(data); }};
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    cpu_ ? cpu_->copy(mirror_.twin_of(to), mirror_.twin_of(from), bytes) : device_->copy(to, from, bytes);
  }

  Program compile(std::vector<Kernel> kernels) override {
    auto work = std::make_shared<Work>(Work{kernels, device_->variants_of(kernels), device_->compile(kernels)});
    return [this, work] { run(*work); };
  }

 private:
  struct Work {
    std::vector<Kernel> kernels;
    std::set<std::string> variants;
    Program on_device;
    Program on_cpu;
    int checked_runs = 0;
  };

  void run(Work& work) {
    if (trust_->lost()) {
      take_cpu();
      if (!work.on_cpu) work.on_cpu = cpu_->compile(mirror_.twins_of(work.kernels));
      return work.on_cpu();
    }
    if (work.checked_runs < kCheckedRuns && trust_->covers(work.variants)) work.checked_runs = kCheckedRuns;
    work.checked_runs < kCheckedRuns ? run_checked(work) : work.on_device();
  }

  void run_checked(Work& work) {
    const std::unique_ptr<Device> cpu = open_cpu(threads_);
    if (const auto fault = run_on_both(*device_, work.on_device, *cpu, mirror_, work.kernels)) {
      trust_->lose(fmt::format("{} disagrees with the CPU: {}. The CPU takes over, so the results will be right.",
                               device_->description(), *fault));
      return take_cpu();
    }
    mirror_.drop_twins();
    if (++work.checked_runs == kCheckedRuns) trust_->extend(work.variants);
  }

  void take_cpu() {
    if (!cpu_) cpu_ = open_cpu(threads_);
  }

  std::unique_ptr<Device> device_;
  std::shared_ptr<Trust> trust_;
  int threads_;
  Mirror mirror_;
  std::unique_ptr<Device> cpu_;  ///< Null until it takes over.
};

}  // namespace

bool Trust::covers(const std::set<std::string>& variants) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::includes(checked_, variants);
}

void Trust::extend(const std::set<std::string>& variants) {
  const std::scoped_lock lock(mutex_);
  checked_.insert(variants.begin(), variants.end());
}

void Trust::lose(const std::string& message) {
  if (!lost_.exchange(true)) report_(message);
}

std::unique_ptr<Device> checked(std::unique_ptr<Device> device, std::shared_ptr<Trust> trust, int threads) {
  return std::make_unique<CheckedDevice>(std::move(device), std::move(trust), threads);
}

std::unique_ptr<Device> open_cuda(int index, int threads) {
  static std::mutex mutex;
  static std::map<int, std::shared_ptr<Trust>> of_each_gpu;
  std::unique_ptr<Device> gpu = open_unchecked_cuda(index);
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Trust>& trust = of_each_gpu[index];
  if (!trust) trust = std::make_shared<Trust>([](const std::string& message) { fmt::print(stderr, "{}\n", message); });
  return checked(std::move(gpu), trust, threads);
}

}  // namespace wattsplit
