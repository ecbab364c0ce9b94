#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "experiments/pages/sections.h"
#include "experiments/tune/trial_log.h"
#include "models/charts.h"
#include "support/console.h"

namespace wattsplit::experiments {
namespace {

constexpr const char* kScoreLabel = "Score (lower is better)";

bool is_complete(const Trial& trial) { return trial.status == "complete"; }

std::string setting_text(const Json& value) {
  return value.is_string()         ? value.get<std::string>()
         : value.is_number_float() ? fmt::format("{:.4g}", value.get<double>())
                                   : value.dump();
}

/// A point for each trial, in this order. The chart still needs its x.
report::Chart score_points(const std::vector<Trial>& trials, const Trial& best) {
  report::Chart chart{.y_label = kScoreLabel, .logarithmic = true};
  for (const char* name : {"complete trial", "cut short", "best trial"})
    chart.series.push_back({name, std::vector(trials.size(), kMissing), report::Series::Style::points});
  for (std::size_t n = 0; n < trials.size(); ++n) {
    const int kind = trials[n].number == best.number ? 2 : is_complete(trials[n]) ? 0 : 1;
    chart.series[kind].values[n] = static_cast<float>(trials[n].score());
  }
  return chart;
}

report::Chart progress_chart(std::vector<Trial> trials, const Trial& best) {
  std::ranges::sort(trials, {}, &Trial::number);
  report::Chart chart = score_points(trials, best);
  chart.x_label = "Trial";
  report::Series so_far{"best so far", {}, report::Series::Style::steps};
  double least = NAN;
  for (const Trial& trial : trials) {
    if (is_complete(trial)) least = std::fmin(least, trial.score());
    chart.x.push_back(trial.number);
    so_far.values.push_back(static_cast<float>(least));
  }
  chart.series.push_back(std::move(so_far));
  return chart;
}

/// For a choice between things other than numbers.
report::Chart option_chart(const std::vector<Trial>& trials, const std::string& setting) {
  std::map<std::string, double> least;
  for (const Trial& trial : trials) {
    double& score = least.emplace(setting_text(trial.params.at(setting)), NAN).first->second;
    score = std::fmin(score, trial.score());
  }
  report::Chart chart{setting, report::Chart::Axis::category, "", kScoreLabel};
  chart.series.push_back({"least score"});
  for (const auto& [option, score] : least) {
    chart.categories.push_back(option);
    chart.series[0].values.push_back(static_cast<float>(score));
  }
  return chart;
}

report::Chart setting_chart(std::vector<Trial> trials, const Trial& best, const std::string& setting) {
  if (!std::ranges::all_of(trials, [&](const Trial& trial) { return trial.params.at(setting).is_number(); }))
    return option_chart(trials, setting);
  const auto value_in = [&](const Trial& trial) { return trial.params.at(setting).get<double>(); };
  std::ranges::stable_sort(trials, {}, value_in);
  report::Chart chart = score_points(trials, best);
  chart.title = chart.x_label = setting;
  for (const Trial& trial : trials) chart.x.push_back(value_in(trial));
  chart.logarithmic_x = chart.x.front() > 0 && chart.x.back() > 30 * chart.x.front();
  return chart;
}

/// `ranked` has the best first.
report::Table best_trials(const std::string& model, const std::vector<Trial>& ranked) {
  constexpr std::size_t kRows = 10;
  report::Table table{"The best complete trials of " + model, {{"trial", "score", "time"}}};
  for (const auto& [setting, value] : ranked[0].params.items()) table.rows[0].push_back(setting);
  for (const Trial& trial : std::span(ranked).first(std::min(kRows, ranked.size()))) {
    table.rows.push_back(
        {std::to_string(trial.number), fmt::format("{:.4f}", trial.score()), format_seconds(trial.seconds)});
    for (const Json& value : trial.params) table.rows.back().push_back(setting_text(value));
  }
  table.notes.emplace_back("trials.jsonl has every trial, and best.json the spec with the first row's settings.");
  return table;
}

void add_model_search(report::Page& page, const std::string& model, const std::vector<Trial>& trials) {
  std::vector<Trial> ranked;
  std::ranges::copy_if(trials, std::back_inserter(ranked), is_complete);
  std::ranges::stable_sort(ranked, {}, &Trial::score);
  const Trial& best = ranked.at(0);  // A search without a complete trial has failed.
  report::Figure settings{.name = "score_by_setting_" + model,
                          .title = "Score against each setting of " + model,
                          .caption = "The other settings vary too, so a slope here is a hint and not an effect.",
                          .columns = 3};
  Names chosen;
  for (const auto& [setting, value] : best.params.items()) {
    chosen.push_back(setting + " = " + setting_text(value));
    settings.panels.push_back(setting_chart(trials, best, setting));
  }
  page.add(report::Finding{
      model, report::Tone::neutral,
      fmt::format("Trial {} is the best of {}, with a score of {:.4f}", best.number, trials.size(), best.score()),
      fmt::to_string(fmt::join(chosen, ", "))});
  const auto failed = std::ranges::count(trials, "failed", &Trial::status);
  page.add(report::Figure{
      "search_" + model,
      "The search for " + model,
      fmt::format("A score is the error on the validation part, over that of always answering with the training mean. "
                  "A trial that started poorly was cut short, and cannot win.{}",
                  failed > 0 ? fmt::format(" {} trial(s) failed, and have no point.", failed) : ""),
      {progress_chart(trials, best)}});
  page.add(std::move(settings));
  page.add(best_trials(model, ranked));
}

}  // namespace

void add_search(report::Page& page, const RunFiles& files) {
  const TrialLog log(files.trials());
  std::map<std::string, std::vector<Trial>> by_model;
  for (const Trial& trial : log.trials()) by_model[trial.model].push_back(trial);
  if (!by_model.empty()) page.section("Search");
  for (const auto& [model, trials] : by_model) add_model_search(page, model, trials);
}

}  // namespace wattsplit::experiments
