#include "experiments/pages/run_page.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "experiments/pages/fsr_page.h"
#include "experiments/pages/sections.h"
#include "models/charts.h"
#include "models/features.h"
#include "support/console.h"
#include "support/json_files.h"

namespace wattsplit::experiments {
namespace {

std::string counted(std::size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

bool is_tested(const HomeData& home) { return home.test.size() > 0; }

const HomeData& first_tested(const Experiment& experiment) {
  return *std::ranges::find_if(experiment.homes(), is_tested);
}

std::string describe_run(const Experiment& experiment, const Json& models) {
  const HomeData& home = first_tested(experiment);
  const auto tested = std::ranges::count_if(experiment.homes(), is_tested);
  const std::string where =
      tested > 1 ? counted(tested, "home")
                 : (experiment.homes().size() > 1 ? home.name + ", " : "") + dates_of(home.frame.grid, home.test);
  return fmt::format("{} split from the mains by {} with {}, at a step of {}. Tested on {}.",
                     counted(experiment.spec().targets().size(), "load"), counted(models.size(), "model"),
                     counted(experiment.spec().json.at("seeds").size(), "seed"), format_duration(experiment.step()),
                     where);
}

void add_fsr_inputs(report::Page& page, const Experiment& experiment, const Json& models) {
  Names inputs;
  for (const Json& settings : models) {
    std::ranges::copy_if(experiment.spec().inputs_of(settings), std::back_inserter(inputs),
                         [](const std::string& input) { return uses_fsr({input}); });
  }
  if (inputs.empty()) return;
  const HomeData& home = first_tested(experiment);
  const FsrInput input{home.frame, columns_for(inputs),
                       fsr_settings(experiment.spec().json.at("fsr"), home.frame.grid)};
  const Json all_days = analyse_fsr(input, std::nullopt);
  for (const std::string& weather : input.weather) {
    page.section("FSR: " + weather);
    if (experiment.homes().size() > 1) page.paragraph(fmt::format("This is {}.", home.name));
    add_fsr_overview(page, input, weather, all_days, home.test);
  }
}

report::Table training_costs(const Experiment& experiment, const Json& models, const Json& summary) {
  report::Table table{
      "The models", {{"model", "type", "inputs", "updates", "training time"}}, 3, {"Means over the seeds."}};
  for (const Json& entry : summary) {
    if (entry.at("target") != summary[0].at("target")) continue;
    const Json &settings = models.at(entry.value("model", "")), &mean = entry.at("mean");
    table.rows.push_back(
        {entry.at("model"), settings.at("type"), fmt::to_string(fmt::join(experiment.spec().inputs_of(settings), ", ")),
         fmt::format("{:.0f}", mean.value("train_steps", 0.0)), format_seconds(mean.value("train_seconds", 0.0))});
  }
  return table;
}

void add_provenance(report::Page& page, const Experiment& experiment, const Json& models, const Json& metrics,
                    const std::filesystem::path& repeatable) {
  const Json &provenance = metrics.at("provenance"), &spec = experiment.spec().json;
  page.section("Provenance");
  page.add(training_costs(experiment, models, metrics.at("summary")));
  std::vector<std::pair<std::string, std::string>> facts{
      {"Program", "wattsplit " + provenance.value("version", "")},
      {"Device", provenance.value("device", "")},
      {"Seeds", fmt::to_string(fmt::join(spec.at("seeds").get<std::vector<int>>(), ", "))},
      {"To repeat it", "wattsplit run " + repeatable.filename().string()}};
  for (const auto& [kind, sums] : provenance.at("data_sha256").items()) {
    for (const auto& [name, sum] : sums.items())
      facts.emplace_back(kind == "files" ? name : "Readings of " + name, "SHA-256 " + sum.get<std::string>());
  }
  page.facts(facts);
  add_spec(page, experiment.spec());
}

}  // namespace

void add_spec(report::Page& page, const Spec& spec) {
  Json json = spec.json;
  json.erase("data_dir");
  page.listing("The spec, with its defaults filled in", dump_json(json, 2));
}

report::Page run_page(const Experiment& experiment, const RunFiles& files, const Json& models, const Json& metrics) {
  const bool searched = std::filesystem::exists(files.trials());
  report::Page page(fmt::format("{} of {}", searched ? "Search" : "Run",
                                std::filesystem::path(experiment.spec().origin).filename().string()),
                    describe_run(experiment, models));
  add_summary(page, metrics);
  add_search(page, files);
  add_loads(page, experiment, files, metrics);
  add_learning_curves(page, metrics);
  add_fsr_inputs(page, experiment, models);
  add_coverage(page, experiment, metrics);
  add_provenance(page, experiment, models, metrics, searched ? files.best() : files.spec());
  return page;
}

}  // namespace wattsplit::experiments
