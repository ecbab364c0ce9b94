#include "models/windows.h"

#include <algorithm>
#include <cmath>

#include "support/error.h"

namespace wattsplit::inline models {
namespace {

/// Writes value(row, channel) for `rows` to the device, a block at a time, so that the host never holds a second copy.
template <class Value>
void upload_rows(Device& device, const Rows& rows, int channels, float* out, const Value& value) {
  constexpr int64_t kBlock = 1 << 16;
  std::vector<float> block;
  for (int64_t first = rows.begin; first < rows.end; first += kBlock) {
    block.clear();
    for (int64_t row = first; row < std::min(rows.end, first + kBlock); ++row) {
      for (int c = 0; c < channels; ++c) block.push_back(value(row, c));
    }
    device.copy(out + (first - rows.begin) * channels, block.data(), block.size() * sizeof(float));
  }
}

Rows padded_rows(const Record& record, const WindowShape& shape) {
  return {-shape.steps, record.inputs.steps + shape.steps};
}

}  // namespace

std::vector<int> window_starts(const Inputs& inputs, const Rows& rows, const WindowShape& shape, int stride) {
  const int64_t earliest = rows.begin - shape.output_steps + 1;
  std::vector<int> starts;
  for (int64_t output = earliest + floor_mod(-(inputs.first_step + earliest), stride); output < rows.end;
       output += stride) {
    starts.push_back(static_cast<int>(output - shape.first_output));
  }
  return starts;
}

void upload_inputs(Device& device, const Inputs& inputs, const Rows& rows, const Scaler& scaler, float* out) {
  upload_rows(device, rows, inputs.channels, out, [&](int64_t row, int c) {
    return scaler.scale(inputs.at(std::clamp<int64_t>(row, 0, inputs.steps - 1), c), c);
  });
}

TrainingSeries::TrainingSeries(Device& device, std::span<const Record> records, const Scalers& scalers,
                               const WindowShape& shape)
    : device_(&device), memory_(device), records_(records), scalers_(&scalers), shape_(shape) {
  int64_t rows = 0;
  for (const Record& record : records) rows += padded_rows(record, shape).size();
  if (rows > 1 << 30) throw InputError("the homes have {} steps in all, past the limit of 2^30", rows);
  const int channels = records.front().inputs.channels;
  inputs_ = {memory_.take(rows * channels), static_cast<int>(rows), channels, channels};
  int64_t top = 0;
  for (const Record& record : records) {
    upload_inputs(device, record.inputs, padded_rows(record, shape), scalers.inputs, &inputs_.at(top, 0));
    top += padded_rows(record, shape).size();
  }
}

Examples TrainingSeries::examples(Part part, int stride) {
  const int channels = records_.front().targets.channels;
  Examples examples{inputs_, {memory_.take(int64_t{inputs_.rows} * channels), inputs_.rows, channels, channels}};
  int64_t top = 0;
  for (const Record& record : records_) {
    const Rows rows = padded_rows(record, shape_);
    std::vector<int> counted_before{0};  // For each padded row, how many targets count in the rows before it.
    upload_rows(*device_, rows, channels, &examples.targets.at(top, 0), [&](int64_t row, int c) {
      const bool counts = row >= 0 && row < record.targets.steps && record.parts[row] == part;
      const float target = counts ? scalers_->targets.scale(record.targets.at(row, c), c) : NAN;
      if (c == 0) counted_before.push_back(counted_before.back());
      if (!std::isnan(target)) ++counted_before.back();
      return target;
    });
    for (const int start : window_starts(record.inputs, {0, record.inputs.steps}, shape_, stride)) {
      const int64_t output = start - rows.begin + shape_.first_output;
      if (counted_before[output + shape_.output_steps] > counted_before[output]) {
        examples.starts.push_back(static_cast<int>(top + start - rows.begin));
      }
    }
    top += rows.size();
  }
  return examples;
}

}  // namespace wattsplit::inline models
