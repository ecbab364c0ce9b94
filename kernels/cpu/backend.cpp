#include <fmt/core.h>
#include <hwy/highway.h>

#include "kernels/cpu/compiled.h"
#include "kernels/cpu/denormals.h"

namespace wattsplit {

bool cpu::has_bfloat16() {
#if HWY_ARCH_X86
  return __builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

template <>
void cpu::run(Workers& workers, const CompiledMatmul& op);
template <>
void cpu::run(Workers& workers, const CompiledLstm& op);

template <>
void cpu::run(Workers& /*workers*/, const Advance& op) {
  op();
}

template <>
void cpu::run(Workers& /*workers*/, const Join& /*op*/) {}

template <>
void cpu::run(Workers& workers, const Matmul& op) {
  run(workers, CompiledMatmul{op});
}

template <>
void cpu::run(Workers& workers, const Lstm& op) {
  run(workers, CompiledLstm{op});
}

namespace {

using Step = std::variant<Kernel, cpu::CompiledMatmul, cpu::CompiledLstm>;

bool overwrites_result(const BatchNorm& norm, const Matmul& product) {
  return !norm.training && norm.x.data == product.c.data && norm.y.data == product.c.data && product.groups == 1 &&
         norm.x.columns == product.c.columns && product.transpose == Transpose::none;
}

std::vector<Step> plan_steps(Device& device, const std::vector<Kernel>& kernels) {
  const auto kept_if = [&](bool fixed) { return fixed ? cpu::Kept(device) : cpu::Kept(); };
  std::vector<Step> steps;
  for (const Kernel& kernel : kernels) {
    auto* last = steps.empty() ? nullptr : std::get_if<cpu::CompiledMatmul>(&steps.back());
    const auto* norm = std::get_if<BatchNorm>(&kernel);
    if (const auto* product = std::get_if<Matmul>(&kernel)) {
      steps.emplace_back(cpu::CompiledMatmul{.product = *product, .packed_b = kept_if(product->fixed_b)});
    } else if (const auto* lstm = std::get_if<Lstm>(&kernel)) {
      steps.emplace_back(cpu::CompiledLstm{*lstm, kept_if(lstm->fixed_weights)});
    } else if (norm != nullptr && last != nullptr && !last->norm && overwrites_result(*norm, last->product)) {
      last->norm = *norm;
      last->norm_factors = kept_if(norm->fixed_weights);
    } else {
      steps.emplace_back(kernel);
    }
  }
  return steps;
}

class CpuDevice : public Device {
 public:
  explicit CpuDevice(int threads) : workers_(*this, threads) {}

  std::string description() const override {
    const int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
    const int64_t best = usable & -usable;  // Highway gives its better targets the lower bits.
    return fmt::format("cpu ({}, {} thread{})", best == HWY_AVX3 ? "AVX-512" : hwy::TargetName(best),
                       workers_.threads(), workers_.threads() == 1 ? "" : "s");
  }

  bool offers(Precision precision) const override {
    const bool on_avx512 = (hwy::SupportedTargets() & HWY_TARGETS & HWY_AVX3) != 0;
    return precision == Precision::float32 || (precision == Precision::bfloat16 && on_avx512 && cpu::has_bfloat16());
  }

  void use_threads(int threads) override { workers_.resize(*this, threads); }
  int threads() const override { return workers_.threads(); }

  Program compile(std::vector<Kernel> kernels) override {
    return [this, steps = plan_steps(*this, kernels)] {
      const cpu::FlushDenormals flush;
      for (const Step& step : steps) run(step);
    };
  }

 private:
  template <class... Ops>
  void run(const std::variant<Ops...>& any) {
    std::visit([this](const auto& op) { this->run(op); }, any);
  }

  template <class Op>
  void run(const Op& op) {
    cpu::run(workers_, op);
  }

  cpu::Workers workers_;
};

}  // namespace

std::unique_ptr<Device> open_cpu(int threads) { return std::make_unique<CpuDevice>(threads); }

}  // namespace wattsplit
