#include <cmath>

#include "experiments/compare/score_table.h"
#include "experiments/pages/sections.h"
#include "models/charts.h"

namespace wattsplit::experiments {
namespace {

report::Finding finding_for(const Json& zero, const Json& summary) {
  const auto mae_of = [](const Json& entry) { return number_or_missing(entry.at("mean").at("mae")); };
  const Json* best = nullptr;
  for (const Json& entry : summary) {
    if (entry.at("target") != zero.at("target") || std::isnan(mae_of(entry))) continue;
    if (best == nullptr || mae_of(entry) < mae_of(*best)) best = &entry;
  }
  report::Finding finding{.label = zero.at("target"), .title = "No test step could be scored"};
  if (best == nullptr) return finding;
  const float mae = mae_of(*best), zero_mae = zero.at("mae");
  const Json& mean = best->at("mean");
  finding.tone = mae >= zero_mae ? report::Tone::bad : 2 * mae < zero_mae ? report::Tone::good : report::Tone::neutral;
  finding.title = fmt::format("{} is off by {:.1f} W on average", best->value("model", ""), mae);
  finding.detail =
      fmt::format("That is {} always predicting zero ({:.1f} W). It finds {:.1f} kWh where the sub-meter has {:.1f}.",
                  mae < zero_mae ? fmt::format("{:.0f}% less than", 100 * (1 - mae / zero_mae)) : "no better than",
                  zero_mae, mean.at("predicted_kwh").get<double>(), mean.at("true_kwh").get<double>());
  return finding;
}

}  // namespace

void add_summary(report::Page& page, const Json& metrics) {
  page.section("Results");
  for (const Json& failure : metrics.at("failures")) {
    page.notice(fmt::format("{} failed with seed {}, which is left out below: {}", failure.value("model", ""),
                            failure.at("seed").dump(), failure.value("error", "")));
  }
  for (const Json& zero : metrics.at("zero")) page.add(finding_for(zero, metrics.at("summary")));
  report::Table table = score_table(metrics);
  table.notes.insert(
      table.notes.begin(),
      "Means over the seeds; ± is their standard deviation. MAE and RMSE are the mean absolute and root mean square "
      "errors. F1, at best 1, is for telling on from off. EO and EU are the energy over- and underestimated, against "
      "the true energy at those steps; ET is the error in the total. Above, each load has the model with the least MAE "
      "on this test part.");
  page.add(table);
}

}  // namespace wattsplit::experiments
