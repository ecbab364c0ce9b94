#include "reproduce/estimate.h"

#include <algorithm>

#include "bayesopt/search.h"
#include "experiments/tune/search_space.h"
#include "optim/trainer.h"

namespace wattsplit::reproduce {
namespace {

constexpr int kTimedSteps = 3;
constexpr int kSampledSettings = 3;
constexpr int kPatiencesToStop = 6;  // Paper 1's networks stop after about 300 epochs, with a patience of 50.
constexpr double kShareOfPrunedSearch = 0.6;

double estimate_training(const experiments::Experiment& experiment, const Json& settings, Device& device) {
  struct Timed {
    double seconds;
  };
  const Json& train = settings.at("train");
  Stopwatch watch;
  const auto on_step = [&](const Trainer& trainer) {
    device.synchronize();
    if (trainer.steps_done() == 1) watch = {};  // The first step pays for touching new memory.
    if (trainer.steps_done() <= kTimedSteps) return true;
    const int epochs = std::min(train.at("epochs").get<int>(), kPatiencesToStop * train.at("patience").get<int>());
    const int64_t steps = trainer.stops_early() ? int64_t{epochs} * trainer.epoch_steps() : trainer.expected_steps();
    throw Timed{watch.seconds() / kTimedSteps * static_cast<double>(steps)};
  };
  try {
    make_model(settings, experiment.signature(settings))
        ->fit(experiment.records(settings), {&device}, {.watch = on_step});
  } catch (const Timed& timed) {
    return timed.seconds;
  } catch (const Diverged&) {  // NOLINT(bugprone-empty-catch): the run itself will report it.
  }
  return watch.seconds();
}

}  // namespace

double estimate_seconds(const experiments::Experiment& experiment, const Machine& machine) {
  const Json& spec = experiment.spec().json;
  const auto device = machine.open();
  device->use_threads(1);
  double seconds = 0;
  for (const auto& [name, settings] : spec.at("models").items()) {
    if (!settings.contains("train")) continue;
    const auto seeds = static_cast<double>(spec.at("seeds").size());
    const experiments::SearchSpace space(name, settings);
    if (space.empty()) {
      seconds += seeds * estimate_training(experiment, settings, *device);
      continue;
    }
    const Json& tune = spec.at("tune");
    const double trainings = seeds + tune.at("trials").get<double>() * tune.at("repeats").get<double>() *
                                         (tune.at("stop_early") ? kShareOfPrunedSearch : 1);
    bayesopt::Search sampler(space.space(), {bayesopt::Method::random});
    for (int n = 0; n < kSampledSettings; ++n) {
      const std::optional<bayesopt::Point> point = sampler.ask();
      const Json sample = point ? space.settings_with(space.params_of(*point)) : space.lowest();
      seconds += trainings / kSampledSettings * estimate_training(experiment, sample, *device);
    }
  }
  return seconds / (machine.gpus.empty() ? machine.threads : static_cast<int>(machine.gpus.size()));
}

}  // namespace wattsplit::reproduce
