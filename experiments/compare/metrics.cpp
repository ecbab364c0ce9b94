#include "experiments/compare/metrics.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/json.h"
#include "support/statistics.h"

namespace wattsplit::experiments {
namespace {

/// Sums over the steps at which the prediction errs in one direction.
struct OneSided {
  double error = 0;  ///< Σ|p − y|
  double truth = 0;  ///< Σy
};

/// All that the metrics need of the truth y and the prediction p.
struct Sums {
  Moments truth_moments;
  Moments error_moments;
  OneSided over;
  OneSided under;
  double truth = 0;
  double prediction = 0;
  double truth_squared = 0;
  double prediction_squared = 0;
  double error_squared = 0;
  double truly_on = 0;
  double predicted_on = 0;
  double both_on = 0;

  void add(double y, double p, float on_watts) {
    truth_moments.add(y);
    error_moments.add(p - y);
    if (p != y) {
      OneSided& side = p > y ? over : under;
      side.error += std::abs(p - y);
      side.truth += y;
    }
    truth += y;
    prediction += p;
    truth_squared += y * y;
    prediction_squared += p * p;
    error_squared += (p - y) * (p - y);
    truly_on += y >= on_watts;
    predicted_on += p >= on_watts;
    both_on += y >= on_watts && p >= on_watts;
  }
};

/// Named values, with a reason for each that is null.
struct Values {
  Json values = Json::object();
  Json reasons = Json::object();

  void set_undefined(const std::string& key, const std::string& reason) {
    values[key] = nullptr;
    reasons[key] = reason;
  }
};

using Runs = std::vector<const Json*>;

/// The results of each model and target, in order of first appearance.
std::vector<Runs> group_by_model_and_target(const Json& results) {
  std::vector<Runs> groups;
  for (const Json& result : results) {
    const auto group = std::ranges::find_if(groups, [&](const Runs& runs) {
      return runs[0]->at("model") == result.at("model") && runs[0]->at("target") == result.at("target");
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(&result);
  }
  return groups;
}

std::vector<std::string> keys_of_numbers(const Runs& runs) {
  std::vector<std::string> keys;
  for (const Json* run : runs) {
    for (const auto& [key, value] : run->items()) {
      const bool counts = key != "seed" && (value.is_number() || value.is_null());
      if (counts && std::ranges::find(keys, key) == keys.end()) keys.push_back(key);
    }
  }
  return keys;
}

Json summarise(const Runs& runs) {
  Values mean;
  Values sd;
  for (const std::string& key : keys_of_numbers(runs)) {
    Moments moments;
    std::string cause;
    for (const Json* run : runs) {
      if (const Json value = run->value(key, Json()); value.is_number() && std::isfinite(value.get<double>())) {
        moments.add(value);
      } else if (cause.empty()) {
        cause = run->value("undefined", Json::object()).value(key, "it was not recorded");
      }
    }
    // A mean over the other seeds would flatter a model: its precision is undefined just when it detects nothing.
    if (const int64_t lacking = std::ssize(runs) - moments.count(); lacking > 0) {
      const std::string reason =
          moments.count() == 0 ? cause : fmt::format("with {} of {} seeds, {}", lacking, runs.size(), cause);
      mean.set_undefined(key, reason);
      sd.set_undefined(key, reason);
      continue;
    }
    mean.values[key] = moments.mean();
    if (moments.count() > 1) {
      sd.values[key] = moments.sample_deviation();
    } else {
      sd.set_undefined(key, "there is only one seed");
    }
  }
  return {{"model", runs[0]->at("model")},
          {"target", runs[0]->at("target")},
          {"seeds", runs.size()},
          {"mean", mean.values},
          {"sd", sd.values},
          {"undefined", {{"mean", mean.reasons}, {"sd", sd.reasons}}}};
}

}  // namespace

Json score_load(std::span<const float> truth, std::span<const float> prediction, Seconds step, double on_watts) {
  if (truth.size() != prediction.size()) {
    throw std::invalid_argument(
        fmt::format("score_load: {} readings, {} predictions", truth.size(), prediction.size()));
  }
  Sums sums;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    // The threshold is rounded as the readings were, so that a reading of 10.2 W is on at 10.2 W.
    if (std::isfinite(truth[i]) && std::isfinite(prediction[i])) {
      sums.add(truth[i], prediction[i], static_cast<float>(on_watts));
    }
  }
  const int64_t steps = sums.truth_moments.count();
  const auto n = static_cast<double>(steps);
  const double hours = static_cast<double>(step) / kHour;

  // A metric is undefined when what it divides by is not positive; its value is then ignored.
  struct Divisor {
    double value;
    const char* reason;
  };
  const Divisor count{n, "no step has both a reading and a prediction"};
  const Divisor energy{sums.truth, "the load used no energy"};
  const Divisor variance{sums.truth_moments.scatter(), "the true power is constant"};
  Values scores;
  const auto set = [&](const char* key, double value, const Divisor& divisor) {
    if (divisor.value > 0) {
      scores.values[key] = value;
    } else {
      scores.set_undefined(key, steps == 0 ? count.reason : divisor.reason);
    }
  };
  const auto set_ratio = [&](const char* key, double dividend, const Divisor& divisor) {
    set(key, dividend / divisor.value, divisor);
  };

  const double excess = sums.over.error - sums.under.error;
  set_ratio("mae", sums.over.error + sums.under.error, count);
  set("rmse", std::sqrt(sums.error_squared / n), count);
  set("eo_wh", sums.over.error * hours, count);
  set_ratio("eo_percent", 100 * sums.over.error,
            {sums.over.truth,
             sums.over.error > 0 ? "the load used no energy at the overestimated steps" : "no step is overestimated"});
  set("eu_wh", sums.under.error * hours, count);
  set_ratio("eu_percent", 100 * sums.under.error,
            {sums.under.truth, sums.under.error > 0 ? "the load used no energy at the underestimated steps"
                                                    : "no step is underestimated"});
  set("et_wh", excess * hours, count);
  set_ratio("et_percent", 100 * excess, energy);
  set_ratio("sae", std::abs(excess), energy);

  set("r2", 1 - sums.error_squared / variance.value, variance);
  set("explained_variance", 1 - sums.error_moments.scatter() / variance.value, variance);
  set_ratio("nmse", sums.error_squared, {sums.truth_squared, "the true power is always zero"});
  set("nmse_paper", std::sqrt(sums.error_squared / sums.prediction_squared),
      {sums.prediction_squared, "the prediction is always zero"});

  const double on_in_either = sums.truly_on + sums.predicted_on;
  set_ratio("recall", sums.both_on, {sums.truly_on, "the load is never on"});
  set_ratio("precision", sums.both_on, {sums.predicted_on, "the load is never predicted to be on"});
  set_ratio("accuracy", n - (on_in_either - 2 * sums.both_on), count);
  set_ratio("f1", 2 * sums.both_on, {on_in_either, "the load is never on, nor predicted to be"});

  set("true_kwh", sums.truth * hours / 1000, count);
  set("predicted_kwh", sums.prediction * hours / 1000, count);
  scores.values["steps"] = steps;
  scores.values["missing_steps"] = std::ssize(truth) - steps;
  scores.values["undefined"] = scores.reasons;
  return scores.values;
}

Json summarise_seeds(const Json& results) {
  Json summaries = Json::array();
  for (const Runs& runs : group_by_model_and_target(results)) summaries.push_back(summarise(runs));
  return summaries;
}

}  // namespace wattsplit::experiments
