#include <fmt/core.h>
#include <hwy/highway.h>

#include "kernels/cpu/workers.h"

namespace wattsplit {

template <>
void cpu::run(Workers& /*workers*/, const Advance& op) {
  op();
}

template <>
void cpu::run(Workers& /*workers*/, const Join& /*op*/) {}

namespace {

class CpuDevice : public Device {
 public:
  explicit CpuDevice(int threads) : workers_(*this, threads) {}

  std::string description() const override {
    const int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
    const int64_t best = usable & -usable;  // Highway gives its better targets the lower bits.
    return fmt::format("cpu ({}, {} thread{})", best == HWY_AVX3 ? "AVX-512" : hwy::TargetName(best),
                       workers_.threads(), workers_.threads() == 1 ? "" : "s");
  }

  void use_threads(int threads) override { workers_.resize(*this, threads); }

  Program compile(std::vector<Kernel> kernels) override {
    return [this, kernels = std::move(kernels)] {
      const cpu::FlushDenormals flush;
      for (const Kernel& kernel : kernels) std::visit([this](const auto& op) { cpu::run(workers_, op); }, kernel);
    };
  }

 private:
  cpu::Workers workers_;
};

}  // namespace

std::unique_ptr<Device> open_cpu(int threads) { return std::make_unique<CpuDevice>(threads); }

}  // namespace wattsplit
