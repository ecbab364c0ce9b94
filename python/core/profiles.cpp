// A home's breakdown, and those of many homes.

#include "home/fleet/profiles.h"
#include "home/profile/describe.h"
#include "python/core/crossing.h"

namespace wattsplit::python {
namespace {

using Text = std::optional<std::string>;

/// What both calls are given.
struct ProfileRequest {
  home::ProfileFiles files;
  home::BreakdownOptions options;
  Json reading;

  ProfileRequest(const std::string& meter, const Text& weather, const MemoryTables& tables, const Text& zone,
                 const std::map<std::string, Names>& columns, const Text& scale, std::optional<double> missing,
                 const Names& without, std::optional<double> price)
      : files{.meter = source_of(parse_json(meter), tables), .timezone = zone, .missing = missing},
        options{.price = price},
        reading(parse_json(meter)) {
    reading.erase("file");
    if (weather) files.weather = source_of(parse_json(*weather), tables);
    files.name_columns(columns);
    if (scale) files.scale = parse_scale(*scale);
    options.set_without(without, "without:");
  }
};

const household::HouseholdModels& shipped_models() {
  static const household::HouseholdModels models;
  return models;
}

std::pair<Report, Readings> profile_home(Task& task, const ProfileRequest& request, const Machine& machine) {
  const Frame frame = home::read_for_profile(request.files);
  const auto device = machine.open();
  const home::HomeReport report(frame, shipped_models(), request.options, task.hardware(*device, machine.threads));
  task.say_notes(report.profile.notes);
  std::vector<float> watts;
  watts.reserve(metered_rows(frame).size() * report.breakdown.columns().size());
  report.breakdown.for_each_day(
      [&](const Prediction& day) { watts.insert(watts.end(), day.watts.values.begin(), day.watts.values.end()); });
  return {make_report(report.json(), report.text(), report.page(request.files.meter.file.filename().string()).html()),
          Readings::of(frame, metered_rows(frame), report.breakdown.columns(), std::move(watts))};
}

void profile_many(Task& task, const ProfileRequest& request, const Text& id, const std::filesystem::path& out,
                  const Machine& machine) {
  home::profile_homes(shipped_models(),
                      {id ? "" : request.files.meter.file, id.value_or(""), out, request.files,
                       request.files.settings(request.reading), request.options},
                      task.session(machine));
}

}  // namespace

void bind_profiles(nb::module_& module) {
  nb::class_<ProfileRequest>(module, "ProfileRequest")
      .def(nb::init<const std::string&, const Text&, const MemoryTables&, const Text&,
                    const std::map<std::string, Names>&, const Text&, std::optional<double>, const Names&,
                    std::optional<double>>());
  module.def("profile", &profile_home, Released());
  module.def("profile_many", &profile_many, Released());
}

}  // namespace wattsplit::python
