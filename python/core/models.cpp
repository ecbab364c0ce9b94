// Training one model, and applying it.

#include "experiments/run/job.h"
#include "experiments/tune/search_space.h"
#include "home/predict/page.h"
#include "home/predict/predict.h"
#include "python/core/crossing.h"
#include "support/version.h"

namespace wattsplit::python {
namespace {

/// The spec's first model with its first seed, on all that is not validation. Also gives the losses by epoch.
std::tuple<SavedModel, std::vector<float>, std::vector<float>> fit_model(Task& task, experiments::Spec spec,
                                                                         const Machine& machine) {
  spec.origin = "fit";
  spec.json.at("split").at("test") = 0;
  const experiments::Experiment experiment(std::move(spec));
  task.say_notes(experiment.notes());
  const Json& json = experiment.spec().json;
  const auto first = json.at("models").begin();
  if (!experiments::SearchSpace(first.key(), *first).empty())
    throw InputError("the model has ranges to search, which is the job of tune");
  const Session session = task.session(machine);
  const auto device = machine.open();
  auto [saved, report] = experiments::train_in_memory(
      experiment, {.name = first->at("type"), .model = first.key(), .settings = *first, .seed = json.at("seeds").at(0)},
      {{.threads = [&] { return machine.threads; }, .stopping = [&] { return session.interrupted.load(); }},
       *device,
       task.console()});
  return {std::move(saved), report.training_loss, report.validation_loss};
}

home::PredictRequest make_request(const std::vector<std::filesystem::path>& files, const MemoryTables& tables,
                                  const std::map<std::string, Names>& columns, const std::string& source,
                                  const std::optional<std::string>& timezone,
                                  const std::optional<std::string>& holidays, std::optional<double> missing,
                                  const std::optional<std::string>& scale) {
  home::PredictRequest request{
      .files = files, .columns = columns, .source = parse_json(source), .timezone = timezone, .holidays = holidays};
  request.missing = missing;
  if (scale) request.temperature_scale = parse_scale(*scale);
  request.tables = tables;
  if (!request.source.empty()) {
    Json entry = request.source;
    entry["file"] = "";
    source_of(entry, {});  // Checks the options.
  }
  return request;
}

std::pair<Prediction, Frame> apply_model(Task& task, const SavedModel& saved, const home::PredictRequest& request,
                                         const Machine& machine) {
  auto [frame, holidays] = home::read_home(saved, request);
  const auto device = machine.open();
  Prediction prediction = home::predict_frame(saved, frame, holidays, task.hardware(*device, machine.threads));
  task.say_notes(frame.notes);
  return {std::move(prediction), std::move(frame)};
}

/// Also gives the zone in which stamps that carry none were read.
std::pair<Readings, std::string> predict_loads(Task& task, const SavedModel& saved, const home::PredictRequest& request,
                                               const Machine& machine) {
  auto [prediction, frame] = apply_model(task, saved, request, machine);
  return {Readings::of(frame, prediction.rows, saved.targets(), std::move(prediction.watts.values)), frame.clock_zone};
}

Report report_loads(Task& task, const SavedModel& saved, const home::PredictRequest& request, const Machine& machine,
                    std::optional<double> price) {
  const auto [prediction, frame] = apply_model(task, saved, request, machine);
  const home::EnergyLabels labels{saved.targets(), price};
  home::Energy energy;
  energy.add(prediction, frame);
  home::LoadsPage loads(frame, labels);
  loads.add(prediction);
  const report::Page page = loads.finish(request.files[0].filename().string(),
                                         {{"Step", format_duration(frame.grid.step)}, {"wattsplit", kVersion}});
  return make_report(home::energy_json(energy, labels), home::format_energy(energy, labels), page.html());
}

}  // namespace

void bind_models(nb::module_& module) {
  nb::class_<SavedModel>(module, "Model")
      .def_static("read", &SavedModel::read, Released())
      .def_static("parse",
                  [](const nb::bytes& bytes, bool shipped) {
                    SavedModel saved = in_context("the model", [&] {
                      return SavedModel::parse(Safetensors::parse({bytes.c_str(), bytes.size()}));
                    });
                    saved.shipped = shipped;
                    return saved;
                  })
      .def(
          "write", [](const SavedModel& saved, const std::filesystem::path& file) { saved.stored().write(file); },
          Released())
      .def("to_bytes",
           [](const SavedModel& saved) {
             const std::string bytes = saved.stored().bytes();
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("description", [](const SavedModel& saved) { return json_text(saved.description); })
      .def("step", &SavedModel::step)
      .def_ro("shipped", &SavedModel::shipped);
  const nb::class_<home::PredictRequest> request_type(module, "Request");
  module.def("make_request", &make_request);
  module.def("fit", &fit_model, Released());
  module.def("predict", &predict_loads, Released());
  module.def("report", &report_loads, Released());
}

}  // namespace wattsplit::python
