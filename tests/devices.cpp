#include "tests/devices.h"

#include <hwy/targets.h>

#include <algorithm>
#include <cmath>

#include "kernels/fibers/fibers.h"

namespace wattsplit {
namespace {

class GuardedDevice : public Device {
 public:
  /// `targets` are the instruction sets that Highway may use while this device's programs run; 0 for all.
  GuardedDevice(std::unique_ptr<Device> inner, int64_t targets) : inner_(std::move(inner)), targets_(targets) {
    arena_block_bytes = inner_->arena_block_bytes = 0;
  }

  std::string description() const override { return inner_->description(); }
  void copy(void* to, const void* from, std::size_t bytes) override { inner_->copy(to, from, bytes); }
  bool defers() const override { return inner_->defers(); }
  bool offers(Precision precision) const override { return inner_->offers(precision); }
  std::set<std::string> variants_of(const std::vector<Kernel>& kernels) const override {
    return inner_->variants_of(kernels);
  }
  void synchronize() override { inner_->synchronize(); }

  Program compile(std::vector<Kernel> kernels) override {
    return [this, program = inner_->compile(std::move(kernels))] {
      hwy::SetSupportedTargetsForTest(targets_);
      program();
      hwy::SetSupportedTargetsForTest(0);
    };
  }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    static constexpr std::size_t kGuard = 256;
    const std::vector<unsigned char> poison(bytes + 2 * kGuard, 0xff);
    const std::shared_ptr<void> whole = inner_->allocate(poison.size());
    copy(whole.get(), poison.data(), poison.size());
    return {static_cast<unsigned char*>(whole.get()) + kGuard, [this, whole, bytes](unsigned char* data) {
              for (const unsigned char* guard : {data - kGuard, data + bytes}) {
                EXPECT_EQ(std::ranges::count(download(guard, kGuard), 0xff), kGuard)
                    << "a kernel wrote outside its buffer";
              }
            }};
  }

 private:
  std::unique_ptr<Device> inner_;
  int64_t targets_;
};

}  // namespace

testing::AssertionResult close(std::span<const float> actual, std::span<const float> expected, double tolerance,
                               double floor) {
  if (actual.size() != expected.size())
    return testing::AssertionFailure() << actual.size() << " values, not " << expected.size();
  for (const float value : expected) floor = std::max<double>(floor, std::abs(value));
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (!std::isfinite(actual[i]) || !std::isfinite(expected[i]) ||
        std::abs(actual[i] - expected[i]) > tolerance * floor) {
      return testing::AssertionFailure() << "value " << i << " of " << actual.size() << " is " << actual[i] << ", not "
                                         << expected[i];
    }
  }
  return testing::AssertionSuccess();
}

std::unique_ptr<Device> guarded(std::unique_ptr<Device> device) {
  return std::make_unique<GuardedDevice>(std::move(device), 0);
}

std::unique_ptr<Device> open_test_device(const std::string& name, int threads) {
  if (name == "reference") return guarded(open_reference());
  if (name == "fibers") return guarded(open_fibers());
  if (name == "turing") return guarded(open_fibers({.turing = true}));
  if (name == "cuda") return count_gpus() > 0 ? guarded(open_unchecked_cuda(0)) : nullptr;
  if (name == "avx2" && (hwy::SupportedTargets() & HWY_AVX2) == 0) return nullptr;
  return std::make_unique<GuardedDevice>(open_cpu(threads), name == "avx2"       ? HWY_AVX2
                                                            : name == "portable" ? HWY_STATIC_TARGET
                                                                                 : 0);
}

}  // namespace wattsplit
