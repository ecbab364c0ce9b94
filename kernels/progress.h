#pragma once

#include <cmath>

#include "kernels/view.h"

namespace wattsplit {

/// The learning rate as a function of the number of updates already made, n:
///
///     constant      rate
///     cosine        rate · (1 + cos(π n / steps)) / 2
///     one_cycle     a half cosine from rate / 25 up to rate over 30% of the steps, then one down to zero
///     step          rate, a tenth of it after half of the steps, a hundredth after three quarters
///
/// each divided by 1 + decay · n, which is what Keras calls `decay`.
struct Schedule {
  enum class Shape { constant, cosine, one_cycle, step };

  Shape shape = Shape::constant;
  float rate = 1e-3F;
  float decay = 0;
  int64_t steps = 1;

  WATTSPLIT_PORTABLE float at(uint32_t updates) const {
    const auto falling = [](float share) { return (1 + cosf(3.14159265F * share)) / 2; };
    const float done = fminf(static_cast<float>(updates) / static_cast<float>(steps), 1);
    float factor = 1;
    if (shape == Shape::cosine) factor = falling(done);
    if (shape == Shape::one_cycle)
      factor = done < 0.3F ? 1 - 0.96F * falling(done / 0.3F) : falling((done - 0.3F) / 0.7F);
    if (shape == Shape::step) factor = done < 0.5F ? 1 : done < 0.75F ? 0.1F : 0.01F;
    return rate * factor / (1 + decay * static_cast<float>(updates));
  }
};

/// All that changes from one step to the next besides the weights. It lives on the device, so a step needs nothing
/// from the host and can be replayed as it stands.
struct Progress {
  double loss_sum = 0;    ///< Over the elements seen since the host last cleared it.
  double loss_count = 0;  ///< How many those are.
  uint32_t step = 0;
  int cursor = 0;            ///< Which batch of the uploaded order is next.
  uint32_t diverged_at = 0;  ///< The first step, counted from 1, whose loss was not finite.
  float rate = 0;
};

/// Ends a batch: adds its loss to the tally, moves the counters on and sets the rate for the update that follows.
/// It is a few scalar operations, so all back ends share the one definition.
struct Advance {
  Progress* progress = nullptr;
  const float* loss = nullptr;   ///< optional
  const float* count = nullptr;  ///< The loss's weight in the tally; 1 if absent.
  Schedule schedule;

  WATTSPLIT_PORTABLE void operator()() const {
    progress->rate = schedule.at(progress->step);
    ++progress->step;
    ++progress->cursor;
    if (loss == nullptr) return;
    const double weight = count != nullptr ? *count : 1;
    progress->loss_sum += *loss * weight;
    progress->loss_count += weight;
    if (!(fabsf(*loss) < HUGE_VALF) && progress->diverged_at == 0) progress->diverged_at = progress->step;
  }
};

}  // namespace wattsplit
