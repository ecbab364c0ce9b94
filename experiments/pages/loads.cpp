#include <algorithm>
#include <cmath>

#include "experiments/compare/evaluation.h"
#include "experiments/pages/sections.h"
#include "models/charts.h"

namespace wattsplit::experiments {
namespace {

constexpr const char* kTruth = "sub-meter (truth)";  // No model's name has a space.

struct DrawnModel {
  std::string name;
  int seed;
  double error = 0;  ///< The sum of its targets' MAEs, over all seeds.
  bool hidden = false;
  std::vector<Prediction> homes;
};

/// Each model with its first seed that trained. More than two traces hide each other, so then only the best is shown.
std::vector<DrawnModel> models_to_draw(const Json& metrics) {
  std::vector<DrawnModel> models;
  for (const Json& result : metrics.at("results")) {
    if (models.empty() || models.back().name != result.value("model", ""))
      models.push_back({result.at("model"), result.at("seed")});
  }
  for (const Json& entry : metrics.at("summary")) {
    const float mae = number_or_missing(entry.at("mean").at("mae"));
    std::ranges::find(models, entry.value("model", ""), &DrawnModel::name)->error += std::isnan(mae) ? 0 : mae;
  }
  for (DrawnModel& model : models) {
    const auto is_better = [&](const DrawnModel& other) { return other.error < model.error; };
    model.hidden = models.size() > 2 && std::ranges::any_of(models, is_better);
  }
  return models;
}

/// The figures of one tested home.
class HomeFigures {
 public:
  HomeFigures(const Experiment& experiment, const std::vector<DrawnModel>& models, std::size_t index)
      : models_(models),
        index_(index),
        home_(*std::ranges::find(experiment.homes(), models[0].homes[index].home, &HomeData::name)),
        grid_(home_.frame.grid),
        targets_(experiment.spec().targets()),
        suffix_(experiment.homes().size() > 1 ? ": " + home_.name : "") {}

  report::Figure whole_test_part() const { return traces("traces", "The whole test part", home_.test); }

  /// Nothing if the whole is short enough to read. The days are chosen without a look at the predictions.
  std::optional<report::Figure> close_up() const {
    constexpr int64_t kSteps = 168;
    const int64_t days = std::max<int64_t>(1, kSteps / static_cast<int64_t>(grid_.steps_per_day()));
    const Rows rows =
        fullest_days(grid_, home_.frame.column("mains"), home_.test, days, (home_.test.begin + home_.test.end) / 2);
    if (2 * rows.size() > home_.test.size()) return std::nullopt;
    return traces("close_up", "A close look at the middle of the test part", rows);
  }

  report::Figure energy_by_day() const {
    report::Figure figure{
        .name = "energy_by_day" + suffix_,
        .title = "Energy by day" + suffix_,
        .caption = "Only steps with both a reading and a prediction count, so a day with gaps reads low.",
        .columns = 2};
    const double kwh_per_watt = static_cast<double>(grid_.step) / kHour / 1000;
    for (int c = 0; c < std::ssize(targets_); ++c) {
      const Column& truth = home_.frame.column(targets_[c]);
      const auto energy = [&](const DrawnModel& model, bool of_truth) {
        return sums_by_day(grid_, home_.test, [&](int64_t row) {
          const float watts = predicted(model, row, c);
          return std::isnan(watts + truth[row]) ? NAN : kwh_per_watt * (of_truth ? truth[row] : watts);
        });
      };
      report::Chart chart = chart_by_day(targets_[c], "Energy (kWh)", grid_, home_.test);
      chart.series.push_back({kTruth, energy(models_[0], true), report::Series::Style::reference});
      for (const DrawnModel& model : models_)
        chart.series.push_back({.name = model.name, .values = energy(model, false), .hidden = model.hidden});
      figure.panels.push_back(std::move(chart));
    }
    return figure;
  }

 private:
  float predicted(const DrawnModel& model, int64_t row, int target) const {
    return model.homes[index_].watts.at(row - home_.test.begin, target);
  }

  report::Figure traces(const std::string& name, const std::string& title, const Rows& rows) const {
    report::Figure figure{.name = name + suffix_,
                          .title = fmt::format("{}{}, {}", title, suffix_, dates_of(grid_, rows))};
    const auto add_panel = [&](const std::string& column, const std::string& series) -> report::Chart& {
      report::Chart& chart = figure.panels.emplace_back(chart_by_step(column, "Power (W)", grid_, rows));
      chart.series.push_back({series, slice(home_.frame.column(column), rows), report::Series::Style::reference});
      return chart;
    };
    for (int c = 0; c < std::ssize(targets_); ++c) {
      report::Chart& chart = add_panel(targets_[c], kTruth);
      for (const DrawnModel& model : models_) {
        report::Series& series = chart.series.emplace_back(report::Series{.name = model.name, .hidden = model.hidden});
        for (int64_t row = rows.begin; row < rows.end; ++row) series.values.push_back(predicted(model, row, c));
      }
    }
    add_panel("mains", "the meter that the models read");
    return figure;
  }

  const std::vector<DrawnModel>& models_;
  std::size_t index_;  ///< Among the tested homes.
  const HomeData& home_;
  const Grid& grid_;
  Names targets_;
  std::string suffix_;
};

report::Figure energy_by_load(const Json& metrics) {
  report::Chart chart{.axis = report::Chart::Axis::category, .y_label = "Energy in the test part (kWh)"};
  chart.series.push_back({kTruth, {}, report::Series::Style::reference});
  for (const Json& zero : metrics.at("zero")) {
    chart.categories.push_back(zero.at("target"));
    chart.series[0].values.push_back(number_or_missing(zero.at("true_kwh")));
  }
  for (const Json& entry : metrics.at("summary")) {  // By model, and then by target.
    if (chart.series.back().name != entry.value("model", "")) chart.series.push_back({entry.at("model")});
    chart.series.back().values.push_back(number_or_missing(entry.at("mean").at("predicted_kwh")));
  }
  return {"energy_by_load", "Energy by load", "Each model's mean over its seeds.", {chart}};
}

}  // namespace

void add_loads(report::Page& page, const Experiment& experiment, const RunFiles& files, const Json& metrics) {
  page.section("Traces");
  std::vector<DrawnModel> models = models_to_draw(metrics);
  std::vector<HomeFigures> homes;
  try {
    for (DrawnModel& model : models)
      model.homes = read_predictions(experiment, files.predictions(job_name(model.name, model.seed)));
    for (std::size_t n = 0; n < std::min(models[0].homes.size(), kMostHomesDrawn); ++n)
      homes.emplace_back(experiment, models, n);
  } catch (const InputError& error) {  // A file that was lost while the run was stopped must not cost it its metrics.
    page.notice(fmt::format("The predictions cannot be drawn: {}", error.what()));
  }
  if (!homes.empty()) {
    page.paragraph(fmt::format(
        "Each model is drawn with its first seed.{}{}",
        std::ranges::any_of(models, &DrawnModel::hidden) ? " The best overall is shown; press another's name to add it."
                                                         : "",
        homes.size() < models[0].homes.size() ? fmt::format(" These are the first {} homes.", homes.size()) : ""));
    if (auto figure = homes[0].close_up()) page.add(std::move(*figure));
  }
  for (const HomeFigures& home : homes) page.add(home.whole_test_part());
  page.section("Energy");
  page.add(energy_by_load(metrics));
  for (const HomeFigures& home : homes) page.add(home.energy_by_day());
}

}  // namespace wattsplit::experiments
