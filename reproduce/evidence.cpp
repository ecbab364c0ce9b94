#include "reproduce/evidence.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "fsr/analysis.h"
#include "fsr/features.h"
#include "fsr/spearman.h"
#include "reproduce/measures.h"
#include "support/random.h"

namespace wattsplit::reproduce {
namespace {

constexpr int kSurrogates = 10;

/// Leaves out the days on which any seed's difference is NaN.
PairedDays known_days(const std::vector<std::vector<double>>& differences, const std::vector<double>& weights) {
  PairedDays paired{decltype(PairedDays::differences)(differences.size())};
  for (std::size_t day = 0; day < weights.size(); ++day) {
    if (std::ranges::any_of(differences, [&](const std::vector<double>& seed) { return std::isnan(seed[day]); }))
      continue;
    for (std::size_t seed = 0; seed < differences.size(); ++seed)
      paired.differences[seed].push_back(differences[seed][day]);
    paired.weights.push_back(weights[day]);
  }
  return paired;
}

Evidence test_reconstruction(const Study& study, const Json& query) {
  const Column& series = study.frame().column(query.at("series").get<std::string>());
  const fsr::Decomposer waves(series, study.fsr());
  std::vector<double> differences;
  for (std::size_t day = 0; day < waves.days(); ++day) {
    const fsr::SeriesAnalysis analysis = fsr::analyse_series(series, waves, study.fsr(), day);
    differences.push_back(analysis.conventional ? analysis.fsr.mae - analysis.conventional->mae : NAN);
  }
  return {known_days({differences}, std::vector(differences.size(), 1.0)),
          fmt::format("MAE ({})", query.at("unit").get<std::string>())};
}

/// For each day with a year of history, the correlation between the sums of the selected components; 0 if none is.
std::vector<double> selected_correlations(const fsr::Decomposer& load, const Column& weather,
                                          const fsr::Settings& settings) {
  const fsr::Decomposer other(weather, settings);
  std::vector<double> correlations(load.days(), NAN);
  for (std::size_t day = 0; day < load.days(); ++day) {
    const fsr::Decomposition a = load.decompose(day);
    if (a.lacks_history.any()) continue;
    const fsr::Decomposition b = other.decompose(day);
    const fsr::ComponentSet chosen = fsr::select(fsr::correlate(a, b), settings.threshold);
    if (std::isnan(a.dc + b.dc)) continue;
    correlations[day] = chosen.any() ? fsr::spearman(a.combine(chosen), b.combine(chosen)) : 0;
  }
  return correlations;
}

// Selection picks what correlates, so it would find something in any series. "shuffled" weather is white noise with the
// same values. "shifted" weather is that of other days, 30 to 334 days away, so it keeps its daily shape.
Evidence test_selection(const Study& study, const Json& query) {
  const fsr::Settings settings = study.fsr();
  const fsr::Decomposer load(study.frame().column("mains"), settings);
  const Column& weather = study.frame().column(query.at("weather").get<std::string>());
  const std::vector<double> real = selected_correlations(load, weather, settings);
  std::vector<std::vector<double>> differences;
  for (int n = 0; n < kSurrogates; ++n) {
    Random random(n);
    Column surrogate = weather;
    if (query.at("surrogate") == "shuffled") {
      random.shuffle(surrogate);
    } else {
      const std::size_t days = (30 + random.below(305)) % load.days();
      std::ranges::rotate(surrogate, surrogate.begin() + static_cast<std::ptrdiff_t>(days * settings.steps_per_day));
    }
    std::vector<double>& seed = differences.emplace_back(selected_correlations(load, surrogate, settings));
    std::ranges::transform(real, seed, seed.begin(), std::minus<>());
  }
  const std::vector weights(real.size(), 1.0);
  return {known_days(differences, weights), "correlation",
          fmt::format("The real weather reaches {:.2f}.", compare(known_days({real}, weights)).mean)};
}

// The absolute error, averaged over the loads that the claim is about.
Evidence test_error(const Study& study, const Json& query) {
  const Names metered = study.targets(), claimed = query.value("loads", metered);
  Names loads = claimed;
  std::erase_if(loads, [&](const std::string& load) { return std::ranges::count(metered, load) == 0; });
  if (loads.empty()) return {.remark = "The stand-in lacks this load."};
  Evidence evidence{.quantity = "MAE (W)"};
  if (loads != claimed)
    evidence.remark = fmt::format("Of the claimed loads, the stand-in has only: {}.", fmt::join(loads, ", "));

  const Grid& grid = study.frame().grid;
  const Rows rows = study.rows("test");
  std::map<int, std::vector<double>> sums, counts;  // By seed and day.
  for (const std::string& load : loads) {
    const std::span<const float> truth = study.truth(load, rows);
    const auto excess_error = [&](Column one, const Column& other) {
      for (std::size_t n = 0; n < one.size(); ++n) one[n] = std::abs(one[n] - truth[n]) - std::abs(other[n] - truth[n]);
      return one;
    };
    for (const auto& [seed, excess] : pair_seeds(study.predicted(query.at("model"), load, rows),
                                                 study.predicted(query.at("against"), load, rows), excess_error)) {
      std::vector<double>&sum = sums[seed], &count = counts[seed];
      sum.resize(grid.days), count.resize(grid.days);
      for (int64_t row = rows.begin; row < rows.end; ++row) {
        const std::size_t day = row / grid.steps_per_day();
        if (const float watts = excess[row - rows.begin]; !std::isnan(watts)) sum[day] += watts, ++count[day];
      }
    }
  }
  if (sums.empty()) return evidence;
  std::vector<std::vector<double>> differences;
  for (auto& [seed, sum] : sums) {
    std::ranges::transform(sum, counts[seed], sum.begin(), std::divides<>());
    differences.push_back(sum);
  }
  evidence.paired = known_days(differences, counts.begin()->second);
  return evidence;
}

// One network for all loads against one for each, with the same batches.
Evidence test_cost(const Studies& studies, const Json& query) {
  const std::string model = query.at("model");
  const BySeed together = seconds_per_step(studies.of(query), model);
  BySeed apart{{kNoSeed, 0}};
  for (const Json& name : query.at("against")) {
    const Study& single = studies.of({{"experiment", name}});
    apart = pair_seeds(apart, single.ready() ? seconds_per_step(single, model) : BySeed(), std::plus<double>());
  }
  Evidence evidence{.paired = {.weights = {1}}, .quantity = "training time (%)"};
  for (const auto& [seed, ratio] : pair_seeds(together, apart, std::divides<double>()))
    evidence.paired.differences.push_back({100 * (ratio - 1)});
  return evidence;
}

}  // namespace

Evidence gather_evidence(const Studies& studies, const Json& query) {
  const Json& test = query.at("test");
  if (test == "reconstruction") return test_reconstruction(studies.of(query), query);
  if (test == "selection") return test_selection(studies.of(query), query);
  if (test == "error") return test_error(studies.of(query), query);
  if (test == "cost") return test_cost(studies, query);
  throw InputError("test: there is no {}", test.dump());
}

}  // namespace wattsplit::reproduce
