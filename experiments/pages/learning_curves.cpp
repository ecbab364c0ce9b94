#include "experiments/pages/sections.h"
#include "models/charts.h"

namespace wattsplit::experiments {
namespace {

report::Chart learning_curve(const Json& curve) {
  report::Chart chart{.title = fmt::format("{}, seed {}", curve.value("model", ""), curve.at("seed").dump()),
                      .x_label = "Epoch",
                      .y_label = "Loss (of scaled power)",
                      .logarithmic = true};
  while (chart.x.size() < curve.at("training_loss").size()) chart.x.push_back(static_cast<double>(chart.x.size() + 1));
  for (const std::string part : {"training", "validation"}) {
    report::Series series{part};
    for (const Json& loss : curve.at(part + "_loss")) series.values.push_back(number_or_missing(loss));
    if (series.values.size() == chart.x.size()) chart.series.push_back(std::move(series));
  }
  report::Series kept{"kept epoch", std::vector(chart.x.size(), kMissing), report::Series::Style::points};
  if (const std::size_t epoch = curve.at("kept_epoch"); epoch > 0 && epoch <= chart.x.size())
    kept.values[epoch - 1] = chart.series.back().values[epoch - 1];
  chart.series.push_back(std::move(kept));
  return chart;
}

}  // namespace

void add_learning_curves(report::Page& page, const Json& metrics) {
  constexpr int kMostSeeds = 6;
  report::Figure figure{.name = "learning_curves",
                        .title = "Learning curves",
                        .caption = "Losses compare only between models with the same scaling and kind of loss."};
  std::map<std::string, int> seeds;
  for (const Json& curve : metrics.at("curves")) {
    if (++seeds[curve.at("model")] <= kMostSeeds) figure.panels.push_back(learning_curve(curve));
  }
  if (figure.panels.empty()) return;
  if (figure.panels.size() < metrics.at("curves").size())
    figure.caption += fmt::format(" These are each model's first {} seeds; metrics.json has all.", kMostSeeds);
  figure.columns = figure.panels.size() == 4 ? 2 : 3;
  page.section("Training");
  page.add(std::move(figure));
}

}  // namespace wattsplit::experiments
