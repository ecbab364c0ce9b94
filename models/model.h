#pragma once

// The one interface behind which the networks and the classical baselines stand.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/time/time.h"
#include "nn/safetensors.h"
#include "support/json_fwd.h"

namespace wattsplit {
class Device;
class Trainer;
}  // namespace wattsplit

namespace wattsplit::inline models {

/// Row-major [steps, channels].
struct StepMatrix {
  int64_t steps = 0;
  int channels = 0;
  std::vector<float> values;

  StepMatrix() = default;
  StepMatrix(int64_t step_count, int channel_count, float value = 0)
      : steps(step_count), channels(channel_count), values(steps * channels, value) {}

  float& at(int64_t step, int channel) { return values[step * channels + channel]; }
  float at(int64_t step, int channel) const { return values[step * channels + channel]; }
};

/// One home's inputs in their own units. Gaps are bridged, so there is no NaN.
struct Inputs : StepMatrix {
  int64_t first_step = 0;  ///< Row 0's number among all steps since 1970, to anchor windows to absolute time.
};

/// The part of the split in which a step's targets count. A step without a mains reading is in none.
enum class Part : uint8_t { none, training, validation, test };

/// What a model may learn from, of one home.
struct Record {
  Inputs inputs;
  StepMatrix targets;  ///< Watts. NaN where there is no reading, and outside the training and validation parts.
  std::vector<Part> parts;
};

/// What goes into a model and what comes out.
struct Signature {
  enum class Kind { power, measure, indicator };  ///< Watts; another quantity; a calendar channel, never scaled.

  std::vector<Kind> inputs;  ///< For each channel.
  int mains = 0;             ///< The channel of the meter's power.
  std::vector<std::string> targets;
  Seconds step = kHour;
};

/// Networks run on `device`; the classical models on `threads` threads of the CPU.
struct Hardware {
  Device* device = nullptr;
  int threads = 1;
  /// Called between the pieces of a long task, on any thread. It may throw, to end the task.
  std::function<void()> check_in = [] {};
};

/// What a network of the same shape has saved.
struct StartingPoint {
  Arrays arrays;
  std::vector<std::string> targets;
};

struct FitOptions {
  uint64_t seed = 0;
  const Arrays* checkpoint = nullptr;         ///< A network's Trainer::checkpoint() to go on from.
  std::function<bool(const Trainer&)> watch;  ///< See Trainer::run.
  const StartingPoint* start = nullptr;       ///< To fine-tune: its weights and scalers are taken over.
};

struct FitReport {
  int64_t steps = 0;  ///< Updates of a network's weights.
  int kept_epoch = 0;
  std::vector<float> training_loss;    ///< For each epoch.
  std::vector<float> validation_loss;  ///< Likewise; empty without a validation part.
};

/// The rows [begin, end).
struct Rows {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
};

/// A row's value depends on the inputs of no rows but those from `before` steps earlier to `after` steps later.
struct Reach {
  int64_t before = 0;
  int64_t after = 0;
};

class Model {
 public:
  virtual ~Model() = default;

  /// The result depends on the seed and the kind of device, not on the number of threads.
  virtual FitReport fit(std::span<const Record> records, const Hardware& hardware, const FitOptions& options) = 0;

  /// Watts, never negative, as [rows.size(), targets]. A row's value does not depend on which others are asked for.
  virtual StepMatrix predict(const Inputs& inputs, const Rows& rows, const Hardware& hardware) const = 0;

  /// Nothing if the model decodes long stretches as a whole, and so cannot follow readings as they come.
  virtual std::optional<Reach> reach() const { return std::nullopt; }

  /// All that was learnt. `load` throws InputError if the arrays do not fit the model's settings.
  virtual Arrays save() const = 0;
  virtual void load(const Arrays& arrays) = 0;
};

/// `settings` is a model's entry in a spec, checked against the schema and with its defaults filled in.
/// Throws InputError on settings that do not fit together, or with the signature.
std::unique_ptr<Model> make_model(const Json& settings, const Signature& signature);

}  // namespace wattsplit::inline models
