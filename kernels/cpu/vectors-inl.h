// Vectors of floats, their activations, and loops over them. Like every -inl.h file, Highway includes this once for
// each instruction set, and the guard below toggles to allow that.

#if defined(WATTSPLIT_CPU_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WATTSPLIT_CPU_VECTORS_INL_H
#undef WATTSPLIT_CPU_VECTORS_INL_H
#else
#define WATTSPLIT_CPU_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>
#include <algorithm>

#include "kernels/cpu/workers.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr int kLanes = hn::MaxLanes(kFloats);
using Vector = hn::Vec<decltype(kFloats)>;

HWY_INLINE Vector splat(float value) { return hn::Set(kFloats, value); }

/// The first `count` lanes, with zeros after them. No memory beyond them is touched.
HWY_INLINE Vector load(const float* from, int count = kLanes) {
  if (HWY_LIKELY(count >= kLanes)) return hn::LoadU(kFloats, from);
#if HWY_MEM_OPS_MIGHT_FAULT && HWY_TARGET != HWY_AVX2
  float lanes[kLanes] = {};
  std::copy_n(from, count, lanes);
  return hn::LoadU(kFloats, lanes);
#else
  return hn::MaskedLoad(hn::FirstN(kFloats, count), kFloats, from);
#endif
}

/// For a vector that is used twice, which GCC would rather load twice.
HWY_INLINE Vector in_a_register(Vector value) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm("" : "+v"(value.raw));
#endif
  return value;
}

HWY_INLINE void store(Vector value, float* to, int count = kLanes) {
  if (HWY_LIKELY(count >= kLanes)) return hn::StoreU(value, kFloats, to);
#if HWY_MEM_OPS_MIGHT_FAULT && HWY_TARGET != HWY_AVX2
  float lanes[kLanes];
  hn::StoreU(value, kFloats, lanes);
  std::copy_n(lanes, count, to);
#else
  hn::BlendedStore(value, hn::FirstN(kFloats, count), kFloats, to);
#endif
}

HWY_INLINE void put(Vector value, Write write, float* to, int count) {
  store(write == Write::accumulate ? value + load(to, count) : value, to, count);
}

/// Calls body(first, count) for each vector of a run of `size` floats. Only the last count may fall short of kLanes.
template <class Body>
HWY_INLINE HWY_FLATTEN void for_each_vector(int size, const Body& body) {
  int first = 0;
  for (; first + kLanes <= size; first += kLanes) body(first, kLanes);
  if (first < size) body(first, size - first);
}

/// Calls body(first row, end row, column, count) on strips one vector wide: tall enough to share the loading of a
/// column's constants, and short enough that memory is still swept nearly in order.
template <class Body>
HWY_INLINE HWY_FLATTEN void for_each_strip(int top, int rows, int columns, const Body& body) {
  constexpr int kStripRows = 8;
  for (int first = top; first < top + rows; first += kStripRows) {
    const int end = std::min(first + kStripRows, top + rows);
    for_each_vector(columns, [&](int j, int count) { body(first, end, j, count); });
  }
}

HWY_INLINE void copy(const float* from, int size, float* to) {
  for_each_vector(size, [&](int i, int count) { store(load(from + i, count), to + i, count); });
}

/// out = from, or out += from. Here and elsewhere, views are copied so that no store can be taken to change them.
inline void put_rows(const View from, const Output out) {
  for_each_strip(0, from.rows, from.columns, [&](int first, int end, int j, int count) {
    for (int i = first; i < end; ++i) put(load(&from.at(i, j), count), out.write, &out.at(i, j), count);
  });
}

HWY_INLINE void fill(float value, int size, float* to) {
  for_each_vector(size, [&](int i, int count) { store(splat(value), to + i, count); });
}

constexpr int kLongestRun = 2048;

/// Shares a matrix's elements among the threads, calling body(row, first column, size) on runs of at most
/// kLongestRun. If the views involved are all `contiguous`, they count as one long row, so narrow ones fill vectors.
template <class Body>
void for_each_run(Workers& workers, const View& shape, bool contiguous, const Body& body) {
  const int rows = contiguous ? 1 : shape.rows;
  const int columns = contiguous ? static_cast<int>(shape.size()) : shape.columns;
  const int runs_per_row = ceil_div(columns, kLongestRun);
  const int rows_per_task = std::max(1, kLongestRun / std::max(columns, 1));
  workers.for_each(ceil_div(rows, rows_per_task) * runs_per_row, workers.threads_for(shape.size() / 2),
                   [&](int task, Scratch&) {
                     const int first = task % runs_per_row * kLongestRun;
                     const int top = task / runs_per_row * rows_per_task;
                     for (int row = top; row < std::min(rows, top + rows_per_task); ++row) {
                       body(row, first, std::min(kLongestRun, columns - first));
                     }
                   });
}

/// Calls body(n) for each of N vectors, unrolled.
template <int N, class Body>
HWY_INLINE HWY_FLATTEN void each(const Body& body) {
#pragma GCC unroll 8
  for (int n = 0; n < N; ++n) body(n);
}

/// x = 2^x + plus, to 2e-7: a power of two built in the exponent's bits, times a polynomial in what is left of x.
/// It is twice as quick as a general exp, having no special cases: x is clamped to ±`largest`.
/// Each operation waits for the last, so several vectors go through it in step, to keep the processor busy.
template <int N>
HWY_INLINE void powers_of_two(Vector (&x)[N], float plus, float largest = 126) {
  Vector rounded[N], p[N];
#if HWY_TARGET <= HWY_SSE4
  each<N>([&](int n) { x[n] = hn::Min(splat(largest), hn::Max(splat(-largest), x[n])); });  // So x86 lets NaN through.
#else
  each<N>(
      [&](int n) { x[n] = hn::IfThenElse(hn::Abs(x[n]) > splat(largest), hn::CopySign(splat(largest), x[n]), x[n]); });
#endif
  each<N>([&](int n) { rounded[n] = x[n] + splat(0x1.8p23F + 127); });  // Its low bits now hold round(x) + 127.
  each<N>([&](int n) { x[n] = x[n] - (rounded[n] - splat(0x1.8p23F + 127)); });
  each<N>([&](int n) {  // By Estrin's scheme, which is three operations deep where Horner's is five.
    const auto pair = [&](float high, float low) { return hn::MulAdd(splat(high), x[n], splat(low)); };
    const Vector square = x[n] * x[n],
                 upper = hn::MulAdd(pair(1.3264727e-3F, 9.6715126e-3F), square, pair(5.5507337e-2F, 2.4022242e-1F));
    p[n] = hn::MulAdd(upper, square, pair(6.9314698e-1F, 1));
  });
  each<N>([&](int n) {
    const auto bits = hn::ShiftLeft<23>(hn::BitCast(hn::ScalableTag<uint32_t>(), rounded[n]));
    x[n] = hn::MulAdd(p[n], hn::BitCast(kFloats, bits), splat(plus));
  });
}

HWY_INLINE Vector power_of_two(Vector x, float plus = 0) {
  Vector one[] = {x};
  powers_of_two(one, plus);
  return one[0];
}

constexpr float kLog2E = 1.44269504F;

HWY_INLINE Vector sigmoid(Vector x) { return splat(1) / power_of_two(x * splat(-kLog2E), 1); }

HWY_INLINE Vector tanh(Vector x) { return splat(2) / power_of_two(x * splat(-2 * kLog2E), 1) - splat(1); }

HWY_INLINE Vector relu(Vector x) { return hn::IfThenZeroElse(x < splat(0), x); }

HWY_INLINE Vector softplus(Vector x) { return relu(x) + hn::Log1p(kFloats, power_of_two(hn::Abs(x) * splat(-kLog2E))); }

HWY_INLINE Vector activate(Activation activation, Vector x) {
  switch (activation) {
    case Activation::relu:
      return relu(x);
    case Activation::sigmoid:
      return sigmoid(x);
    case Activation::tanh:
      return tanh(x);
    case Activation::softplus:
      return softplus(x);
    default:
      return x;
  }
}

HWY_INLINE float sum_of_lanes(Vector x) { return hn::GetLane(hn::SumOfLanes(kFloats, x)); }

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
