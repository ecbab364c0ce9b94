#pragma once

#include <cstdint>

/// Marks a function that both the host and a GPU call.
#ifdef __CUDACC__
#define WATTSPLIT_PORTABLE __host__ __device__
#else
#define WATTSPLIT_PORTABLE
#endif

namespace wattsplit {

/// A row-major matrix in a device's memory, which it does not own. A slice of columns is a view with a wider stride.
/// Kernels skip an optional view whose `data` is null.
struct View {
  float* data = nullptr;
  int rows = 0;
  int columns = 0;
  int64_t stride = 0;

  WATTSPLIT_PORTABLE float& at(int64_t row, int64_t column) const { return data[row * stride + column]; }
  WATTSPLIT_PORTABLE int64_t size() const { return int64_t{rows} * columns; }
  WATTSPLIT_PORTABLE explicit operator bool() const { return data != nullptr; }
  bool contiguous() const { return stride == columns || rows <= 1; }
  View slice(int first, int count) const { return {data + first, rows, count, stride}; }
  View row_range(int first, int count) const { return {data + first * stride, count, columns, stride}; }
};

/// Whether a kernel replaces its output or adds to it. A tensor's first gradient overwrites; later ones accumulate.
enum class Write { overwrite, accumulate };

/// A kernel's output, and how to write it.
struct Output : View {
  Write write = Write::overwrite;

  WATTSPLIT_PORTABLE void put(int64_t row, int64_t column, float value) const {
    at(row, column) = write == Write::accumulate ? at(row, column) + value : value;
  }
};

template <class Integer>
WATTSPLIT_PORTABLE constexpr Integer ceil_div(Integer count, int64_t divisor) {
  return static_cast<Integer>((count + divisor - 1) / divisor);
}

template <class Integer>
WATTSPLIT_PORTABLE constexpr Integer round_up(Integer count, int64_t multiple) {
  return static_cast<Integer>(ceil_div(count, multiple) * multiple);
}

}  // namespace wattsplit
