#include <algorithm>
#include <bit>

#include "kernels/view.h"
#include "models/default/default_model.h"
#include "support/json.h"

namespace wattsplit::inline models {

// The default model sees two hours either way in a fine record, which takes in a washer's cycle. In a coarse one no
// appliance has a shape, so it sees over a day, and is told the hour. Its loads follow the weather, so they are
// swapped less; and since such a record is short, there is time for an ensemble. Its training goes over the record
// some hundreds of times, up to a fixed amount of work.
Json default_model_settings(Seconds step, int64_t training_steps) {
  const bool fine = step < 10 * kMinute;
  const int64_t passes = fine ? 600 : 250;
  const int blocks = std::clamp<int>(std::bit_width<uint64_t>(ceil_div((fine ? 2 : 32) * kHour, step) - 1), 2, 11);
  const int window = (fine ? 4 : 2) << blocks, batch = std::max(2, (fine ? 4096 : 1024) / window);
  const int longer = ceil_div(window * batch, 4096);  // At a few seconds, two windows are more than the usual batch.
  return {
      {"window", window},
      {"extra_inputs", fine || step >= kDay ? Json::array() : Json::array({"calendar.hour", "calendar.hour_of_day"})},
      {"floor", std::clamp<Seconds>((fine ? 1 : 8) * kHour / step, 2, window)},
      {"blocks", blocks},
      {"width", fine ? 48 : 32},
      {"members", fine ? 1 : 16},
      {"gate_weight", fine ? 0.2 : 0.03},
      {"power_weight", fine ? 0.05 : 0.01},
      {"remix", fine ? Json::object() : Json{{"swap", 0.2}, {"background", 0.7}, {"decoys", 0.3}}},
      {"train",
       {{"batch", batch},
        {"epoch_steps", 200 / longer},
        {"steps", std::clamp<int64_t>(passes * training_steps / (window * batch), 1000, 6000 / longer)}}}};
}

}  // namespace wattsplit::inline models
