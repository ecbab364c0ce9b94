#pragma once

// The one micro-kernel of this back end: a warp multiplies two tiles that lie in shared memory.
//
// Its sums are pieces of 16 × 8, dealt out as the tensor cores want them. With g = lane / 4 and t = lane % 4, a lane
// holds
//
//     of A, 16 × 8    rows g and g + 8, at the depths t and t + 4
//     of B,  8 × 8    column g, at the depths t and t + 4
//     of C, 16 × 8    rows g and g + 8, in the columns 2t and 2t + 1
//
// For bfloat16 the hardware takes a register to hold the depths 2t and 2t + 1. But the order of the depth does not
// matter, as long as A and B agree on it.

#include "kernels/cuda/common.cuh"

namespace wattsplit::cuda {

/// A warp's share of a tile. With a stride for each direction, one kernel serves a product and both its gradients.
struct Panel {
  const float* data;
  int across_stride;
  int depth_stride;

  __device__ Panel from(int across, int depth) const {
    return {data + across * across_stride + depth * depth_stride, across_stride, depth_stride};
  }
  /// In bytes, since an address then takes one addition and no shift.
  template <class T = float>
  __device__ T at(int across, int depth) const {
    const int offset = across * (4 * across_stride) + depth * (4 * depth_stride);
    return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(data) + offset);
  }
};

using WarpSums = float[kMostPieces][4];

/// One lane's values of one piece of A or B, in the form that an arithmetic wants.
template <Arithmetic How, int Count>
struct Fragment;

template <int Count>
struct Fragment<Arithmetic::tf32, Count> {
  uint32_t bits[Count];

  /// The hardware cuts the low bits off, so adding half of the last one that it keeps is rounding.
  __device__ void set(const float (&values)[Count], bool /*is_a*/) {
#pragma unroll
    for (int n = 0; n < Count; ++n) bits[n] = __float_as_uint(values[n]) + 0x1000;
  }
  __device__ void multiply(const Fragment<Arithmetic::tf32, 2>& b, float (&c)[4]) const { mma_tf32(c, bits, b.bits); }
};

template <int Count>
struct Fragment<Arithmetic::bfloat16, Count> {
  uint32_t pairs[Count / 2];

  __device__ void set(const float (&values)[Count], bool /*is_a*/) {
#pragma unroll
    for (int n = 0; n < Count / 2; ++n) pairs[n] = pack_bfloat16(values[n], values[n + Count / 2]);
  }
  __device__ void multiply(const Fragment<Arithmetic::bfloat16, 2>& b, float (&c)[4]) const {
    mma_bfloat16(c, pairs, b.pairs);
  }
};

/// Each value is split into its 11 high bits and the rest, a = a₁ + a₂. Then
///
///     a b = a₁ b₁ + (a₂ b + a₁ b₂)
///
/// The first term is exact in TF32. The bracket is a thousandth of it, so bfloat16 is enough there, and that has room
/// for both of its terms in one instruction. The error is about 2⁻²⁰ of each term, and random.
template <int Count>
struct Fragment<Arithmetic::split, Count> {
  uint32_t high[Count];
  uint32_t pairs[Count];

  __device__ void set(const float (&values)[Count], bool is_a) {
#pragma unroll
    for (int n = 0; n < Count; ++n) {
      high[n] = __float_as_uint(values[n]) & 0xffffe000;
      const float rest = values[n] - __uint_as_float(high[n]);
      pairs[n] = is_a ? pack_bfloat16(rest, __uint_as_float(high[n])) : pack_bfloat16(values[n], rest);
    }
  }

  /// Tensor cores round their sums towards zero, which would add up along the depth. So each slab starts from zero.
  __device__ void multiply(const Fragment<Arithmetic::split, 2>& b, float (&c)[4]) const {
    float slab[4] = {};
    mma_bfloat16(slab, pairs, b.pairs);
    mma_tf32(slab, high, b.high);
#pragma unroll
    for (int n = 0; n < 4; ++n) c[n] += slab[n];
  }
};

/// Without tensor cores a lane needs every depth of its own rows and columns. It takes two neighbours in each piece, 2g
/// and 2g + 1 of A and 2t and 2t + 1 of B, so that whichever way a panel lies, one load brings several values.
template <int Pieces, int Side>
struct FourDepths {
  Quad lines[2 * Pieces];

  __device__ explicit FourDepths(const Panel& panel) {
    if (panel.depth_stride == 1) {
#pragma unroll
      for (int n = 0; n < 2 * Pieces; ++n) lines[n] = panel.at<Quad>(n / 2 * Side + n % 2, 0);
      return;
    }
#pragma unroll
    for (int n = 0; n < 4 * Pieces; ++n) {
      const Floats<2> pair = Panel{panel.data, 1, panel.depth_stride}.at<Floats<2>>(n / 4 * Side, n % 4);
      lines[n / 4 * 2].at[n % 4] = pair.at[0];
      lines[n / 4 * 2 + 1].at[n % 4] = pair.at[1];
    }
  }
};

/// The panels begin at the lane's own first values.
template <Arithmetic How, int Down, int Across>
__device__ void multiply_slab(const Panel& a, const Panel& b, WarpSums& sums) {
  if constexpr (How == Arithmetic::plain) {
#pragma unroll 1
    for (int depth = 0; depth < kSlabDepth; depth += 4) {
      const FourDepths<Down, 16> of_a(a.from(0, depth));
      const FourDepths<Across, 8> of_b(b.from(0, depth));
#pragma unroll
      for (int n = 0; n < 16 * Down * Across; ++n) {
        const int k = n / (4 * Down * Across), piece = n / 4 % (Down * Across), v = n % 4;
        sums[piece][v] += of_a.lines[piece / Across * 2 + v / 2].at[k] * of_b.lines[piece % Across * 2 + v % 2].at[k];
      }
    }
  } else {
    Fragment<How, 4> of_a[Down];
    Fragment<How, 2> of_b[Across];
#pragma unroll
    for (int i = 0; i < Down; ++i)
      of_a[i].set({a.at(16 * i, 0), a.at(16 * i + 8, 0), a.at(16 * i, 4), a.at(16 * i + 8, 4)}, true);
#pragma unroll
    for (int j = 0; j < Across; ++j) of_b[j].set({b.at(8 * j, 0), b.at(8 * j, 4)}, false);
#pragma unroll
    for (int piece = 0; piece < Down * Across; ++piece)
      of_a[piece / Across].multiply(of_b[piece % Across], sums[piece]);
  }
}

/// Calls body(down, across) with the `shape`-th of kWarpShapes as constants, since sums in registers need constant
/// indices.
template <int First = 0, class Body>
__device__ void with_shape(int shape, const Body& body) {
  constexpr WarpShape kShape = kWarpShapes[First];
  if constexpr (First + 1 < sizeof kWarpShapes / sizeof kShape) {
    if (shape != First) return with_shape<First + 1>(shape, body);
  }
  body(std::integral_constant<int, kShape.down>(), std::integral_constant<int, kShape.across>());
}

/// sums += A B, over the slabs that begin at `first`, `first` + `step`, … before `end`.
__device__ inline void multiply_panels(int shape, Arithmetic arithmetic, const Panel& a, const Panel& b, int first,
                                       int end, int step, WarpSums& sums) {
  with_shape(shape, [&](auto down, auto across) {
    const auto all_slabs = [&](auto how) {
      constexpr bool kPlain = decltype(how)::value == Arithmetic::plain;
      const int g = threadIdx.x % kWarp / 4, t = threadIdx.x % 4;
      Panel next_a = kPlain ? a.from(2 * g, first) : a.from(g, first + t);
      Panel next_b = kPlain ? b.from(2 * t, first) : b.from(g, first + t);
      // Small shapes have too little in one slab to hide its latency.
      [[maybe_unused]] constexpr int kSlabsAtOnce = kPlain || decltype(down)::value > 1 ? 1 : 2;
#pragma unroll kSlabsAtOnce
      for (int k = first; k < end; k += step, next_a = next_a.from(0, step), next_b = next_b.from(0, step))
        multiply_slab<decltype(how)::value, decltype(down)::value, decltype(across)::value>(next_a, next_b, sums);
    };
    if constexpr (kHasTensorCores) {
      if (arithmetic == Arithmetic::split) return all_slabs(std::integral_constant<Arithmetic, Arithmetic::split>());
      if (arithmetic == Arithmetic::tf32) return all_slabs(std::integral_constant<Arithmetic, Arithmetic::tf32>());
      if (arithmetic == Arithmetic::bfloat16)
        return all_slabs(std::integral_constant<Arithmetic, Arithmetic::bfloat16>());
    }
    all_slabs(std::integral_constant<Arithmetic, Arithmetic::plain>());
  });
}

/// Writes the sums to a matrix in shared memory, whose strides run along the pieces' sides of 16 and of 8.
__device__ inline void store_sums(int shape, Arithmetic arithmetic, const WarpSums& sums, float* corner,
                                  int stride_of_16, int stride_of_8) {
  const bool plain = arithmetic == Arithmetic::plain;
  const int g = threadIdx.x % kWarp / 4, t = threadIdx.x % 4, to_second_row = (plain ? 1 : 8) * stride_of_16;
  float* const mine = corner + (plain ? 2 * g : g) * stride_of_16 + 2 * t * stride_of_8;
  with_shape(shape, [&](auto down, auto across) {
    constexpr int kDown = decltype(down)::value, kAcross = decltype(across)::value;
#pragma unroll
    for (int n = 0; n < 4 * kDown * kAcross; ++n) {
      const int piece = n / 4, v = n % 4;
      mine[piece / kAcross * 16 * stride_of_16 + v / 2 * to_second_row + (piece % kAcross * 8 + v % 2) * stride_of_8] =
          sums[piece][v];
    }
  });
}

}  // namespace wattsplit::cuda
