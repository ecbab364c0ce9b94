#include "experiments/compare/score_table.h"

#include "support/json.h"
#include "support/text_table.h"

namespace wattsplit::experiments {
namespace {

struct Heading {
  const char* key;
  const char* title;
  int decimals;
};

constexpr Heading kHeadings[] = {{"mae", "MAE W", 1},         {"rmse", "RMSE W", 1},      {"f1", "F1", 2},
                                 {"eo_percent", "EO %", 1},   {"eu_percent", "EU %", 1},  {"et_percent", "ET %", 1},
                                 {"predicted_kwh", "kWh", 1}, {"true_kwh", "true kWh", 1}};

std::vector<std::string> row_of(const std::string& target, const std::string& model, const Json& means,
                                const Json& deviations) {
  std::vector<std::string> row{target, model};
  for (const auto& [key, title, decimals] : kHeadings) {
    const Json mean = means.value(key, Json());
    row.push_back(format_fixed(mean.is_number() ? mean.get<double>() : NAN, decimals));
    if (key == std::string_view("mae") && deviations.contains(key) && deviations.at(key).is_number()) {
      row.back() += fmt::format(" ± {:.1f}", deviations.at(key).get<double>());
    }
  }
  return row;
}

}  // namespace

report::Table score_table(const Json& metrics) {
  TextRows rows{{"load", "model"}};
  for (const Heading& heading : kHeadings) rows[0].emplace_back(heading.title);
  std::vector<std::string> notes;
  Json mean_mae = Json::object();
  const Json& zeros = metrics.at("zero");
  const auto add = [&](const std::string& target, const std::string& model, const Json& means, const Json& deviations) {
    rows.push_back(row_of(target, model, means, deviations));
    const Json mae = means.value("mae", Json());
    mean_mae[model] =
        mean_mae.value(model, 0.0) + (mae.is_number() ? mae.get<double>() : NAN) / static_cast<double>(zeros.size());
  };
  for (const Json& zero : zeros) {
    for (const Json& entry : metrics.at("summary")) {
      if (entry.at("target") == zero.at("target"))
        add(zero.at("target"), entry.at("model"), entry.at("mean"), entry.at("sd"));
    }
    add(zero.at("target"), "(always zero)", zero, Json::object());
    if (const int64_t missing = zero.at("missing_steps"); missing > 0) {
      notes.push_back(fmt::format("{}: {} test steps are scored; {} lack a reading.",
                                  zero.at("target").get<std::string>(), zero.at("steps").dump(), missing));
    }
  }
  for (const auto& [model, mae] : mean_mae.items()) {
    if (zeros.size() > 1 && !std::isnan(mae.get<double>()))
      rows.push_back({"(mean)", model, fmt::format("{:.1f}", mae.get<double>())});
  }
  return {"Scores on the test part", rows, 2, notes};
}

std::string format_scores(const Json& metrics) {
  const report::Table table = score_table(metrics);
  std::string text = format_table(table.rows, table.text_columns);
  for (const std::string& note : table.notes) text += note + "\n";
  return text;
}

}  // namespace wattsplit::experiments
