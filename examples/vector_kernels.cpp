// A matrix product on a CPU, from the definition to the kernel that ships, each version checked and then timed.
// docs/guide/vector-kernels.md goes with it.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "examples/vector_kernels.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lesson::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr int kLanes = hn::MaxLanes(kFloats);  // 16 with AVX-512, 8 with AVX2, 4 with NEON.

/// C[m, n] = A[m, depth] · B[depth, n], in tiles whose sums stay in registers. The tiles must divide C evenly.
template <int Rows, int Vectors>
void in_tiles(const float* a, const float* b, float* c, int m, int n, int depth) {
  for (int top = 0; top < m; top += Rows) {
    for (int left = 0; left < n; left += Vectors * kLanes) {
      hn::Vec<decltype(kFloats)> sums[Rows * Vectors];
#pragma GCC unroll 64
      for (auto& sum : sums) sum = hn::Zero(kFloats);
      for (int k = 0; k < depth; ++k) {
#pragma GCC unroll 64
        for (int s = 0; s < Rows * Vectors; ++s) {  // The compiler loads each distinct value once.
          const auto from_a = hn::Set(kFloats, a[(top + s / Vectors) * depth + k]);
          sums[s] = hn::MulAdd(from_a, hn::LoadU(kFloats, &b[k * n + left + s % Vectors * kLanes]), sums[s]);
        }
      }
#pragma GCC unroll 64
      for (int s = 0; s < Rows * Vectors; ++s)
        hn::StoreU(sums[s], kFloats, &c[(top + s / Vectors) * n + left + s % Vectors * kLanes]);
    }
  }
}

void one_vector(const float* a, const float* b, float* c, int m, int n, int depth) {
  in_tiles<1, 1>(a, b, c, m, n, depth);
}

void three_vectors(const float* a, const float* b, float* c, int m, int n, int depth) {
  in_tiles<1, 3>(a, b, c, m, n, depth);
}

void register_tile(const float* a, const float* b, float* c, int m, int n, int depth) {
  in_tiles<4, 3>(a, b, c, m, n, depth);
}

}  // namespace lesson::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <fmt/core.h>

#include <algorithm>

#include "kernels/device.h"
#include "support/console.h"
#include "support/random.h"

namespace lesson {

HWY_EXPORT(one_vector);
HWY_EXPORT(three_vectors);
HWY_EXPORT(register_tile);

void one_number(const float* a, const float* b, float* c, int m, int n, int depth) {
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < depth; ++k) sum += a[i * depth + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  }
}

int climb() {
  using namespace wattsplit;
  constexpr int kM = 512, kN = 96, kDepth = 144;
  const auto device = open_cpu(1);
  Arena memory(*device);
  Random random(0);
  const auto matrix = [&](int rows, int columns) {
    std::vector<float> values(rows * columns);
    for (float& value : values) value = static_cast<float>(random.uniform(-1, 1));
    return View{memory.upload<float>(values), rows, columns, columns};
  };
  const View a = matrix(kM, kDepth), b = matrix(kDepth, kN), c = matrix(kM, kN), expected = matrix(kM, kN);
  open_reference()->compile({Matmul{.a = Windows::of(a), .b = Windows::of(b), .c = {expected}}})();

  const auto with_operands = [&](auto product) { return [=] { product(a.data, b.data, c.data, kM, kN, kDepth); }; };
  const std::pair<const char*, Program> versions[] = {
      {"one number at a time", with_operands(one_number)},
      {"one vector", with_operands(HWY_DYNAMIC_DISPATCH(one_vector))},
      {"three vectors", with_operands(HWY_DYNAMIC_DISPATCH(three_vectors))},
      {"a tile of 4 x 3 vectors", with_operands(HWY_DYNAMIC_DISPATCH(register_tile))},
      {"the kernel that ships", device->compile({Matmul{.a = Windows::of(a), .b = Windows::of(b), .c = {c}}})}};

  fmt::print("{} x {} times {} x {} on {}\n", kM, kDepth, kDepth, kN, device->description());
  for (const auto& [name, run] : versions) {
    std::fill_n(c.data, c.size(), NAN);
    run();
    if (!std::equal(c.data, c.data + c.size(), expected.data,
                    [](float x, float y) { return std::abs(x - y) < 1e-4; })) {
      fmt::print(stderr, "{}: wrong result\n", name);
      return 1;
    }
    double best = HUGE_VAL;
    for (int n = 0; n < 20; ++n) {
      const Stopwatch watch;
      run();
      best = std::min(best, watch.seconds());
    }
    fmt::print("{:26}{:7.1f} GFLOP/s\n", name, 2e-9 * kM * kN * kDepth / best);
  }
  return 0;
}

}  // namespace lesson

int main() { return lesson::climb(); }
#endif
