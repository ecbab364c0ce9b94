// Trains one of the two networks behind `profile` from its spec in models/shipped/. tools/household.py runs it for
// every fold; docs/household-model.md has the recipe.

#include <CLI/CLI.hpp>

#include "experiments/household/lessons.h"
#include "experiments/household/made_up_home.h"
#include "models/default/window_store.h"
#include "models/network_model.h"
#include "models/predictions.h"
#include "models/schema.h"
#include "models/session.h"
#include "support/files.h"
#include "support/json.h"
#include "support/json_files.h"

namespace wattsplit::household {
namespace {

struct Options {
  std::string spec;
  std::string data;
  std::string out;
  std::string stage = "first";
  std::string start;
  std::optional<std::string> leave_out;
  int steps = 0;
  int homes = 0;
  int threads = 0;
  uint64_t seed = 0;
};

void train(Lesson& lesson, TrainingOptions options, const Machine& machine) {
  const std::unique_ptr<Device> device = machine.open();
  Random sample(options.seed);
  const Example shape = lesson.draw(sample);
  const auto steps = static_cast<int>(shape.inputs.steps);
  WindowStore store(*device, options.epoch_steps * options.batch, steps, shape.inputs.channels, shape.targets.channels);
  // No home is seen twice, so the training loss is also the loss on new made-up homes.
  store.draw_each_epoch([&](Random& random) { return lesson.draw(random); }, options.seed, machine.threads);
  options.objective = [&](Tape& tape, const Tensor& output, const Tensor& targets) {
    return lesson.loss(tape, output, targets);
  };
  const Stopwatch watch;
  const std::size_t epochs_per_line = std::max(1, options.steps / options.epoch_steps / 20);
  Trainer(lesson.network(), *device, {steps, 0, steps}, store.examples, {}, options).run([&](const Trainer& trainer) {
    if (!trainer.between_epochs() || trainer.history().size() % epochs_per_line != 0) return true;
    double loss = 0;
    for (const EpochLoss& epoch : std::span(trainer.history()).last(epochs_per_line)) loss += epoch.training;
    fmt::print(stderr, "step {} of {}, loss {:.4f}, {:.0f} s\n", trainer.steps_done(), options.steps,
               loss / static_cast<double>(epochs_per_line), watch.seconds());
    return true;
  });
}

/// Records by the minute, of three days to four weeks, with a column for each appliance that is known.
void write_homes(const FineHomes& homes, const Options& options) {
  constexpr auto kLengths = std::to_array<std::size_t>({3, 7, 14, 28});
  make_folder(options.out);
  Random random(options.seed);
  for (int n = 0; n < options.homes; ++n) {
    const MadeUpHome home = homes.draw(kLengths[n % kLengths.size()], random);
    Names names{"mains"};
    std::vector columns{&home.record.watts};
    for (const Load load : kAppliances) {
      if (!home.loads[load].empty()) names.emplace_back(kLoadNames[load]), columns.push_back(&home.loads[load]);
    }
    const auto rows = std::ssize(home.record.watts);
    Prediction table{"",
                     {kMinute, 0, home.record.days[0], home.record.days.size()},
                     {0, rows},
                     {rows, static_cast<int>(names.size())}};
    for (std::size_t cell = 0; cell < table.watts.values.size(); ++cell)
      table.watts.values[cell] = std::round((*columns[cell % columns.size()])[cell / columns.size()]);
    AtomicFile file(std::filesystem::path(options.out) / fmt::format("made_up_{:03}.csv", n));
    write_predictions({&table, 1}, names, [&](std::string_view text) { file.write(text); });
    file.commit();
  }
}

void run(const Options& options) {
  const std::optional<Json> spec = read_json(options.spec);
  if (!spec) throw InputError("{}: there is no such file", options.spec);
  const bool is_fine = spec->contains("model");
  const std::vector<RealRecord> library =
      read_library(spec->at("records"), options.data, is_fine ? kMinute : kQuarter, options.leave_out);
  if (options.homes > 0 && !is_fine) throw InputError("--homes takes the spec of the appliances' network");
  if (options.homes > 0) return write_homes(FineHomes(library), options);
  const std::unique_ptr<Lesson> lesson =
      is_fine ? appliances_lesson(library, spec->at("model"), options.seed) : large_loads_lesson(library, options.seed);
  if (!options.start.empty()) lesson->network().parameters.load(Safetensors::read(options.start).arrays);

  TrainingOptions training = training_options(complete(spec->at("stages").at(options.stage), "train"));
  training.seed = options.seed;
  if (options.steps > 0) training.steps = options.steps;
  Console console(stderr);
  train(*lesson, training, Machine::choose("auto", options.threads, 1, console));
  lesson->stored().write(options.out);
}

}  // namespace
}  // namespace wattsplit::household

int main(int argc, char** argv) try {
  wattsplit::household::Options options;
  CLI::App app("Trains one of the networks behind `wattsplit profile`");
  app.add_option("SPEC", options.spec)->required();
  app.add_option("--data", options.data, "The folder that the spec's files are in")->required();
  app.add_option("--out", options.out, "The weights to write")->required();
  app.add_option("--stage", options.stage, "Which of the spec's stages");
  app.add_option("--start", options.start, "The weights to go on from");
  app.add_option("--leave-out", options.leave_out, "A regular expression for the files not to learn from");
  app.add_option("--steps", options.steps, "In place of the stage's");
  app.add_option("--homes", options.homes, "Train nothing, and write this many made-up homes into the folder --out");
  app.add_option("--threads", options.threads);
  app.add_option("--seed", options.seed);
  CLI11_PARSE(app, argc, argv);
  wattsplit::household::run(options);
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 2;
}
