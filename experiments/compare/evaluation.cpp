#include "experiments/compare/evaluation.h"

#include <algorithm>
#include <cmath>

#include "experiments/compare/metrics.h"
#include "support/files.h"
#include "support/statistics.h"

namespace wattsplit::experiments {
namespace {

/// Runs of rows that cover a part. Short gaps are taken in, since each call of predict has a cost of its own.
std::vector<Rows> runs_of(const std::vector<Part>& parts, Part part) {
  constexpr int64_t kShortGap = 4096;
  std::vector<Rows> runs;
  for (int64_t row = 0; row < std::ssize(parts); ++row) {
    if (parts[row] != part) continue;
    if (runs.empty() || row - runs.back().end > kShortGap) runs.push_back({row, row});
    runs.back().end = row + 1;
  }
  return runs;
}

std::vector<double> training_means(std::span<const Record> records) {
  std::vector<double> means;
  for (int c = 0; c < records.front().targets.channels; ++c) {
    RunningMean watts;
    for (const Record& record : records) {
      for (int64_t row = 0; row < record.targets.steps; ++row) {
        if (record.parts[row] == Part::training) watts.add(record.targets.at(row, c));
      }
    }
    means.push_back(std::isnan(watts.mean()) ? 0 : watts.mean());
  }
  return means;
}

}  // namespace

std::vector<Prediction> predict_test_part(const Experiment& experiment, const Json& settings, const Model& model,
                                          const Hardware& hardware) {
  std::vector<Prediction> predictions;
  const Record* record = experiment.records(settings).data();
  for (const HomeData& home : experiment.homes()) {
    const Inputs& inputs = record++->inputs;
    if (home.test.size() > 0)
      predictions.push_back(blank_unmetered(
          {home.name, home.frame.grid, home.test, model.predict(inputs, home.test, hardware)}, home.frame));
  }
  return predictions;
}

std::vector<Prediction> predict_zero(const Experiment& experiment) {
  std::vector<Prediction> predictions;
  const int targets = static_cast<int>(experiment.spec().targets().size());
  for (const HomeData& home : experiment.homes()) {
    predictions.push_back(
        blank_unmetered({home.name, home.frame.grid, home.test, StepMatrix(home.test.size(), targets)}, home.frame));
  }
  return predictions;
}

std::vector<Prediction> read_predictions(const Experiment& experiment, const std::filesystem::path& csv) {
  std::vector<Prediction> predictions = predict_zero(experiment);
  std::erase_if(predictions, [](const Prediction& prediction) { return prediction.rows.size() == 0; });
  const std::string text = read_file(csv, std::size_t{1} << 36);
  in_context(csv.string(), [&] { parse_predictions(text, experiment.spec().targets(), predictions); });
  return predictions;
}

Json score_test_part(const Experiment& experiment, const std::vector<Prediction>& predictions) {
  Json scores = Json::array();
  for (const std::string& target : experiment.spec().targets()) {
    Column truth, predicted;
    for (const Prediction& prediction : predictions) {
      const Column& column =
          std::ranges::find(experiment.homes(), prediction.home, &HomeData::name)->frame.column(target);
      truth.insert(truth.end(), column.begin() + prediction.rows.begin, column.begin() + prediction.rows.end);
      for (int64_t row = 0; row < prediction.rows.size(); ++row)
        predicted.push_back(prediction.watts.at(row, static_cast<int>(scores.size())));
    }
    scores.push_back({{"target", target}});
    scores.back().update(
        score_load(truth, predicted, experiment.step(), experiment.spec().json.at("on_watts").at(target)));
  }
  return scores;
}

double score_validation_part(const Experiment& experiment, const Json& settings, const Model& model,
                             const Hardware& hardware) {
  const std::span<const Record> records = experiment.records(settings);
  const bool squared = experiment.spec().json.at("tune").at("score") == "mse";
  const auto size_of = [&](double error) { return squared ? error * error : std::abs(error); };
  const std::vector<double> means = training_means(records);
  std::vector<double> errors(means.size()), baseline(means.size());
  for (const Record& record : records) {
    for (const Rows& rows : runs_of(record.parts, Part::validation)) {
      const StepMatrix watts = model.predict(record.inputs, rows, hardware);
      for (int64_t row = rows.begin; row < rows.end; ++row) {
        for (int c = 0; record.parts[row] == Part::validation && c < watts.channels; ++c) {
          const float truth = record.targets.at(row, c);
          if (std::isnan(truth)) continue;
          errors[c] += size_of(watts.at(row - rows.begin, c) - truth);
          baseline[c] += size_of(means[c] - truth);
        }
      }
    }
  }
  double sum = 0, count = 0;
  for (std::size_t c = 0; c < means.size(); ++c) {
    if (baseline[c] > 0) sum += errors[c] / baseline[c], ++count;
  }
  if (count == 0) throw InputError("no target varies in the validation part");
  return sum / count;
}

}  // namespace wattsplit::experiments
