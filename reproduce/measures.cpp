#include "reproduce/measures.h"

#include <algorithm>
#include <cmath>

#include "experiments/compare/metrics.h"
#include "experiments/run/run_folder.h"
#include "experiments/tune/trial_log.h"
#include "fsr/analysis.h"
#include "fsr/features.h"
#include "models/features.h"

namespace wattsplit::reproduce {
namespace {

double metric_of(const Study& study, const Json& query, std::span<const float> truth, std::span<const float> estimate,
                 double on_watts) {
  const Json value = experiments::score_load(truth, estimate, study.frame().grid.step, on_watts)
                         .at(query.at("metric").get<std::string>());
  return value.is_number() ? value.get<double>() : NAN;
}

BySeed measure_score(const Study& study, const Json& query) {
  const Names targets = study.targets();
  const std::string target = query.value("target", targets.front());
  if (std::ranges::count(targets, target) == 0) return {};
  const Rows rows = study.rows(query.value("span", "test"));
  const auto scores_of = [&](const std::string& model) {
    BySeed scores;
    for (const auto& [seed, watts] : study.predicted(model, target, rows))
      scores[seed] = metric_of(study, query, study.truth(target, rows), watts, study.spec().at("on_watts").at(target));
    return scores;
  };
  const BySeed scores = scores_of(query.at("model"));
  return query.contains("minus") ? pair_seeds(scores, scores_of(query.at("minus")), std::minus<double>()) : scores;
}

BySeed measure_reconstruction(const Study& study, const Json& query) {
  const std::string series = query.value("series", "mains");
  const Column& column = study.frame().column(series);
  const fsr::SeriesAnalysis analysis =
      fsr::analyse_series(column, fsr::Decomposer(column, study.fsr()), study.fsr(), study.example_day());
  const auto& fit = query.at("method") == "fsr" ? std::optional(analysis.fsr) : analysis.conventional;
  if (!fit) return {{kNoSeed, NAN}};
  return {{kNoSeed, metric_of(study, query, study.truth(series, study.rows("day")),
                              Column(fit->values.begin(), fit->values.end()), 0)}};
}

BySeed measure_correlation(const Study& study, const Json& query) {
  const fsr::DayAnalysis day =
      fsr::analyse_day(study.frame().column("mains"), study.frame().column(query.at("weather").get<std::string>()),
                       study.fsr(), study.example_day());
  const std::string of = query.at("component");
  if (of == "raw" || of == "selected") return {{kNoSeed, of == "raw" ? day.raw_correlation : day.selected_correlation}};
  return {{kNoSeed, day.correlations.at(std::ranges::find(fsr::kComponentNames, of) - fsr::kComponentNames.begin())}};
}

BySeed measure_setting(const Study& study, const Json& query) {
  return {{kNoSeed, study.settings(query.at("model")).at(Json::json_pointer(query.at("path").get<std::string>()))}};
}

BySeed measure_fsr_seconds(const Study& study, const Json& /*query*/) {
  const Stopwatch watch;
  for (const char* weather : {"temperature", "irradiance"}) {
    if (study.frame().has(weather))
      fsr::make_features(study.frame().column("mains"), study.frame().column(weather), study.fsr());
  }
  return {{kNoSeed, watch.seconds()}};
}

BySeed measure_search_seconds(const Study& study, const Json& query) {
  if (study.experiment() == nullptr) return {};
  double seconds = 0;
  for (const experiments::TrialLog log(experiments::RunFiles{study.folder()}.trials());
       const experiments::Trial& trial : log.trials())
    seconds += query.at("model") == trial.model ? trial.seconds : 0;
  return {{kNoSeed, seconds}};
}

BySeed results_of(const Study& study, const std::string& model, const char* key) {
  BySeed values;
  for (const Json& result : study.experiment() != nullptr ? study.metrics().at("results") : Json::array()) {
    if (result.at("model") == model) values[result.at("seed")] = result.at(key);
  }
  return values;
}

BySeed measure_training_seconds(const Study& study, const Json& query) {
  return results_of(study, query.at("model"), "train_seconds");
}

}  // namespace

BySeed measure(const Study& study, const Json& query) {
  static const std::map<std::string, BySeed (*)(const Study&, const Json&)> kMeasures{
      {"score", measure_score},
      {"reconstruction", measure_reconstruction},
      {"correlation", measure_correlation},
      {"setting", measure_setting},
      {"fsr_seconds", measure_fsr_seconds},
      {"search_seconds", measure_search_seconds},
      {"training_seconds", measure_training_seconds}};
  const auto found = kMeasures.find(query.at("measure"));
  if (found == kMeasures.end()) throw InputError("measure: there is no {}", query.at("measure").dump());
  BySeed values = found->second(study, query);
  for (auto& [seed, value] : values) value /= query.value("per", 1.0);
  return values;
}

BySeed seconds_per_step(const Study& study, const std::string& model) {
  return pair_seeds(results_of(study, model, "train_seconds"), results_of(study, model, "train_steps"),
                    std::divides<double>());
}

}  // namespace wattsplit::reproduce
