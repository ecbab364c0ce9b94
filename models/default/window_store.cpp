#include "models/default/window_store.h"

#include <algorithm>

#include "support/error.h"
#include "support/jobs/thread.h"

namespace wattsplit::inline models {
namespace {

/// The host's memory for the epochs that are drawn ahead, unless a single one is larger.
constexpr int64_t kMostBytesAhead = 192 << 20;

}  // namespace

WindowStore::WindowStore(Device& device, int windows, int steps, int inputs, int targets)
    : device_(&device), memory_(device) {
  const int64_t rows = int64_t{windows} * steps;
  if (rows * std::max(inputs, targets) > 1 << 30)
    throw InputError("an epoch of {} steps of the series is too long; lower train.epoch_steps", rows);
  float* values = memory_.take(rows * (inputs + targets));
  examples = {{values, static_cast<int>(rows), inputs, inputs},
              {values + rows * inputs, static_cast<int>(rows), targets, targets}};
  for (int n = 0; n < windows; ++n) examples.starts.push_back(n * steps);
}

void WindowStore::put(int start, const Example& example) const {
  const std::vector<float>&inputs = example.inputs.values, &targets = example.targets.values;
  device_->copy(&examples.inputs.at(start, 0), inputs.data(), inputs.size() * sizeof(float));
  device_->copy(&examples.targets.at(start, 0), targets.data(), targets.size() * sizeof(float));
}

void WindowStore::draw_each_epoch(Draw draw, uint64_t seed, int threads) {
  draw_ = std::move(draw);
  seed_ = seed;
  const auto workers = static_cast<int>(std::clamp<int64_t>(kMostBytesAhead / 4 / size(), 1, threads));
  examples.renew = [this, workers](int epoch) {
    device_->defers() ? upload_drawn(epoch, workers) : draw_epoch(epoch, examples.inputs.data);
  };
}

void WindowStore::draw_epoch(int epoch, float* values) const {
  Random random(seed_, (uint64_t{1} << 32) + epoch);
  float *inputs = values, *targets = values + examples.inputs.size();
  for (std::size_t n = 0; n < examples.starts.size() && !abandoned_; ++n) {
    const Example example = draw_(random);
    inputs = std::ranges::copy(example.inputs.values, inputs).out;
    targets = std::ranges::copy(example.targets.values, targets).out;
  }
}

void WindowStore::start_drawing(int epoch, std::shared_ptr<void> values) {
  auto* floats = static_cast<float*>(values.get());
  ahead_.push_back({epoch, std::move(values), jobs::start_thread([=, this] { draw_epoch(epoch, floats); })});
}

void WindowStore::upload_drawn(int epoch, int workers) {
  if (ahead_.empty() || ahead_.front().epoch != epoch) {
    ahead_.clear();
    for (int n = 0; n < workers; ++n) start_drawing(epoch + n, device_->allocate_staging(size() * sizeof(float)));
  }
  DrawnEpoch drawn = std::move(ahead_.front());
  ahead_.pop_front();
  drawn.done.get();
  device_->copy(examples.inputs.data, drawn.values.get(), size() * sizeof(float));
  start_drawing(epoch + workers, std::move(drawn.values));
}

}  // namespace wattsplit::inline models
