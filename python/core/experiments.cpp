// What takes a spec: runs, searches, FSR, and the split for an outside model.

#include "experiments/compare/evaluation.h"
#include "experiments/compare/score_table.h"
#include "experiments/pages/fsr_page.h"
#include "experiments/run/run.h"
#include "models/features.h"
#include "python/core/crossing.h"

namespace wattsplit::python {
namespace {

namespace fs = std::filesystem;

/// From a file, or else from JSON text.
experiments::Spec make_spec(const std::optional<fs::path>& file, const std::string& text, const MemoryTables& tables,
                            const std::optional<fs::path>& data_dir, const Names& models, const Names& settings) {
  const experiments::SpecOverrides overrides{.data_dir = data_dir, .models = models, .settings = settings};
  if (file) return experiments::Spec::read(*file, overrides);
  experiments::Spec spec = experiments::Spec::from_json(parse_json(text), ".", overrides);
  spec.origin = "spec";
  spec.tables = tables;
  return spec;
}

fs::path run_spec(Task& task, const experiments::Spec& spec, bool tune, const std::optional<fs::path>& out,
                  const Machine& machine) {
  return experiments::run_experiment(tune ? experiments::Command::tune : experiments::Command::run, spec, out,
                                     task.session(machine))
      .folder;
}

/// The seven waves and the DC term of each series, on one day or all.
Readings fsr_waves(const experiments::FsrInput& input, std::optional<Day> day) {
  const Grid& grid = input.frame.grid;
  const auto steps = static_cast<int64_t>(grid.steps_per_day());
  const int64_t first = day ? *day - grid.first_day : 0, days = day ? 1 : static_cast<int64_t>(grid.days);
  Names series{"mains"}, names;
  std::ranges::copy(input.weather, std::back_inserter(series));
  StepMatrix waves(days * steps, static_cast<int>(series.size() * (fsr::kComponents + 1)));
  for (const std::string& name : series) {
    const fsr::Decomposer decomposer(input.frame.column(name), input.settings);
    for (int64_t n = 0; n < days; ++n) {
      const fsr::Decomposition parts = decomposer.decompose(first + n);
      for (int64_t step = 0; step < steps; ++step) {
        float* row = &waves.at(n * steps + step, static_cast<int>(names.size()));
        for (const fsr::Component& wave : parts.components) *row++ = static_cast<float>(wave.values[step]);
        *row = static_cast<float>(parts.dc);
      }
    }
    for (const std::string_view component : fsr::kComponentNames)
      names.push_back(fmt::format("{}.{}", name, component));
    names.push_back(name + ".dc");
  }
  return Readings::of(input.frame, {first * steps, (first + days) * steps}, names, std::move(waves.values));
}

std::pair<Report, Readings> fsr_of(Task& task, const experiments::Spec& spec, const std::optional<std::string>& date) {
  std::optional<Day> day;
  if (date) day = in_context("day", [&] { return parse_date(*date); });
  const experiments::FsrInput input = experiments::load_fsr_input(spec, task.console());
  const Json results = experiments::analyse_fsr(input, day);
  return {make_report(results, experiments::format_fsr(results), experiments::fsr_page(spec, input, results).html()),
          fsr_waves(input, day)};
}

/// A home's name, inputs, targets, and for each row its Part.
using HomeSplit = std::tuple<std::string, Readings, Readings, Readings>;

std::vector<HomeSplit> split_of(Task& /*task*/, const experiments::Experiment& experiment) {
  const Json& settings = experiment.spec().json.at("models").front();
  std::vector<HomeSplit> homes;
  const Record* record = experiment.records(settings).data();
  for (const experiments::HomeData& home : experiment.homes()) {
    const Rows rows = metered_rows(home.frame);
    const Inputs& inputs = record++->inputs;
    homes.emplace_back(
        home.name,
        Readings::of(
            home.frame, rows, channel_names(experiment.spec().inputs_of(settings)),
            {inputs.values.begin() + rows.begin * inputs.channels, inputs.values.begin() + rows.end * inputs.channels}),
        Readings::of(home.frame, rows, experiment.spec().targets()), Readings::of(home.frame, rows, {"part"}, {}));
    for (int64_t row = rows.begin; row < rows.end; ++row)
      std::get<3>(homes.back()).values.push_back(static_cast<float>(home.parts[row]));
  }
  return homes;
}

/// `watts` has a row for each step of the test part, home after home.
std::string score_outside(Task& /*task*/, const experiments::Experiment& experiment,
                          const nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>& watts) {
  std::vector<Prediction> predictions = experiments::predict_zero(experiment);
  std::span<const float> left(watts.data(), watts.size());
  for (std::size_t n = 0; n < predictions.size(); ++n) {
    Prediction& prediction = predictions[n];
    const std::size_t targets = prediction.watts.channels;
    for (int64_t row = 0; row < prediction.rows.size(); ++row) {
      if (experiment.homes()[n].parts[prediction.rows.begin + row] != Part::test) continue;
      if (left.size() < targets) throw InputError("there are fewer predictions than test steps");
      std::ranges::copy(left.first(targets), &prediction.watts.at(row, 0));
      left = left.subspan(targets);
    }
  }
  return json_text(experiments::score_test_part(experiment, predictions));
}

}  // namespace

void bind_experiments(nb::module_& module) {
  const nb::class_<experiments::Spec> spec_type(module, "Spec");
  module.def("make_spec", &make_spec);
  module.def("run", &run_spec, Released());
  module.def("format_scores",
             [](const std::string& metrics) { return experiments::format_scores(parse_json(metrics)); });
  module.def("fsr", &fsr_of, Released());

  const nb::class_<experiments::Experiment> experiment_type(module, "Experiment");
  module.def(
      "prepare",
      [](Task& task, const experiments::Spec& spec) {
        auto experiment = std::make_shared<experiments::Experiment>(spec);
        task.say_notes(experiment->notes());
        return experiment;
      },
      Released());
  module.def("split", &split_of, Released());
  module.def("score", &score_outside, Released());
}

}  // namespace wattsplit::python
