#pragma once

// From records to the series and window starts that the training loop and prediction gather from.

#include "models/scaler.h"
#include "optim/trainer.h"

namespace wattsplit::inline models {

/// The first rows of the windows that answer for any of `rows`. Their outputs start on multiples of `stride` in
/// absolute time, so a window is the same wherever its file starts. They may reach outside the record.
std::vector<int> window_starts(const Inputs& inputs, const Rows& rows, const WindowShape& shape, int stride);

/// Keeps an even selection, so that validating never takes longer than training.
template <class Window>
void thin_out(std::vector<Window>& windows, std::size_t most) {
  if (windows.size() <= most) return;
  for (std::size_t n = 0; n < most; ++n) windows[n] = windows[n * windows.size() / most];
  windows.resize(most);
}

/// Scales `rows` of the inputs into `out` on the device. Rows outside the record repeat its first or last.
void upload_inputs(Device& device, const Inputs& inputs, const Rows& rows, const Scaler& scaler, float* out);

/// All records end to end on a device, with a window's length of padding around each, so no window sees two homes.
class TrainingSeries {
 public:
  TrainingSeries(Device& device, std::span<const Record> records, const Scalers& scalers, const WindowShape& shape);

  /// The windows, `stride` apart, that hold a target of this part; the other parts' targets are blank.
  Examples examples(Part part, int stride);

 private:
  Device* device_;
  Arena memory_;
  std::span<const Record> records_;
  const Scalers* scalers_;
  WindowShape shape_;
  View inputs_;
};

}  // namespace wattsplit::inline models
