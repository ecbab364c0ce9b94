#pragma once

#include "kernels/view.h"

namespace wattsplit {

/// Copies one batch of windows out of a series that stays on the device:
///
///     out[b, t] = series[starts[cursor · batch + b] + offset + t]
///
/// A start written as ~start marks a window that only pads the last batch. Its inputs are real, so that batch norm
/// sees nothing unusual, and its targets are NaN, so that it counts in no loss.
struct Gather {
  View series;  ///< [rows, channels], contiguous
  const int* starts = nullptr;
  const int* cursor = nullptr;  ///< On the device, so that each replay takes the next batch.
  int batch = 0;
  int steps = 0;
  int offset = 0;
  bool blank_padding = false;
  float* out = nullptr;  ///< [batch, steps, channels]

  WATTSPLIT_PORTABLE View destination() const { return {out, batch * steps, series.columns, series.columns}; }
};

}  // namespace wattsplit
