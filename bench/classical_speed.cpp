// Times the classical baselines on a home, and writes out its steps for bench/classical_sklearn.py.
//
//   classical_speed [--threads N] [--steps OUT.csv] [--models JSON] [FILE MAINS TARGET...]
//
// MAINS and the TARGETs are FILE's headers. Without a file it simulates a home. The last fifth of the steps is the
// test part, and every tenth day of the rest is for validation.

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <chrono>
#include <cmath>
#include <ctime>
#include <map>
#include <string>
#include <vector>

#include "data/load.h"
#include "data/simulate.h"
#include "models/classical/classical.h"
#include "support/files.h"
#include "support/json.h"

namespace wattsplit {
namespace {

constexpr const char* kDefaultModels = R"([
  {"type": "knn", "window": 5, "neighbours": 5},
  {"type": "random_forest", "window": 5, "trees": 100, "max_depth": 0, "min_leaf": 1, "max_samples": 100000},
  {"type": "co", "variant": "residual"},
  {"type": "co", "variant": "nilmtk"},
  {"type": "fhmm", "variant": "residual"},
  {"type": "fhmm", "variant": "nilmtk"}
])";

Frame read_home(const std::string& file, const std::string& mains, const std::vector<std::string>& targets) {
  Source source{.file = file, .columns = {{.name = "mains", .headers = {mains}, .missing = 0}}};
  for (const std::string& target : targets) source.columns.push_back({.name = target, .headers = {target}});
  return load_home({.sources = {source}});
}

/// The record keeps its test targets, for scoring; the models read only the training part's.
Record make_record(const Frame& frame, const std::vector<std::string>& targets) {
  const auto steps = static_cast<int64_t>(frame.span_end - frame.span_begin);
  Record record{{StepMatrix(steps, 1), frame.grid.first_step() + static_cast<int64_t>(frame.span_begin)},
                StepMatrix(steps, static_cast<int>(targets.size())),
                std::vector(steps, Part::none)};
  float mains = 0;
  for (int64_t i = 0; i < steps; ++i) {
    const std::size_t row = frame.span_begin + i;
    if (const float reading = frame.column("mains")[row]; !std::isnan(reading)) {
      mains = reading;
      record.parts[i] = frame.grid.day(row) % 10 == 0 ? Part::validation : Part::training;
      if (i >= steps - steps / 5) record.parts[i] = Part::test;
    }
    record.inputs.at(i, 0) = mains;
    for (int target = 0; target < std::ssize(targets); ++target) {
      record.targets.at(i, target) = frame.column(targets[target])[row];
    }
  }
  return record;
}

/// A line a step: the part's number, the mains, the targets.
void write_steps(const Record& record, const std::string& path) {
  std::string text;
  for (int64_t i = 0; i < record.inputs.steps; ++i) {
    const std::span targets(&record.targets.values[i * record.targets.channels], record.targets.channels);
    text +=
        fmt::format("{},{},{}\n", static_cast<int>(record.parts[i]), record.inputs.at(i, 0), fmt::join(targets, ","));
  }
  write_file(path, text);
}

/// Over the readings of one part among the rows, all targets together.
double mean_error(const Record& record, const Rows& rows, const StepMatrix& predicted, Part part) {
  double sum = 0;
  double count = 0;
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    for (int target = 0; target < predicted.channels; ++target) {
      const double error = std::abs(predicted.at(row - rows.begin, target) - record.targets.at(row, target));
      if (record.parts[row] != part || std::isnan(error)) continue;
      sum += error;
      ++count;
    }
  }
  return sum / count;
}

void measure(const Json& settings, const Signature& signature, const Record& record, const Hardware& hardware) {
  const std::map<std::string, decltype(&make_knn)> makers{
      {"knn", make_knn}, {"random_forest", make_random_forest}, {"co", make_co}, {"fhmm", make_fhmm}};
  const std::unique_ptr<Model> model = makers.at(settings.at("type"))(settings, signature);
  const int64_t steps = record.inputs.steps;
  const Rows earlier{0, steps - steps / 5};
  const Rows test{earlier.end, steps};

  const auto cpu_seconds = [] { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; };
  const auto wall_start = std::chrono::steady_clock::now();
  const double start = cpu_seconds();
  model->fit({&record, 1}, hardware, {});
  const double fitted = cpu_seconds();
  const StepMatrix predicted = model->predict(record.inputs, test, hardware);
  const double done = cpu_seconds();
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - wall_start;

  double megabytes = 0;
  for (const auto& [name, array] : model->save()) megabytes += static_cast<double>(array.values.size()) * 4e-6;
  const double validation =
      mean_error(record, earlier, model->predict(record.inputs, earlier, hardware), Part::validation);
  fmt::print(
      "{}\n  CPU s: fit {:.3f}, predict {:.3f}; wall s {:.3f}; MAE W: validation {:.2f}, test {:.2f}; {:.1f} MB\n",
      settings.dump(), fitted - start, done - fitted, wall.count(), validation,
      mean_error(record, test, predicted, Part::test), megabytes);
}

void run(std::vector<std::string> words) {
  std::map<std::string, std::string> options{{"--threads", "1"}, {"--steps", ""}, {"--models", kDefaultModels}};
  for (; words.size() >= 2 && options.contains(words[0]); words.erase(words.begin(), words.begin() + 2)) {
    options[words[0]] = words[1];
  }
  if (!words.empty() && words.size() < 3) {
    throw InputError("usage: classical_speed [--threads N] [--steps OUT.csv] [--models JSON] [FILE MAINS TARGET...]");
  }
  Signature signature{.inputs = {Signature::Kind::power}, .targets = {"kettle", "fridge", "dishwasher", "lighting"}};
  if (!words.empty()) signature.targets.assign(words.begin() + 2, words.end());
  const Record record = make_record(
      words.empty() ? simulate_home({.step = kMinute, .days = 70}) : read_home(words[0], words[1], signature.targets),
      signature.targets);
  if (!options["--steps"].empty()) write_steps(record, options["--steps"]);
  for (const Json& settings : parse_json(options["--models"])) {
    measure(settings, signature, record, {.threads = std::stoi(options["--threads"])});
  }
}

}  // namespace
}  // namespace wattsplit

int main(int argc, char** argv) try { wattsplit::run({argv + 1, argv + argc}); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
