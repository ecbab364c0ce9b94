// What needs neither a spec nor a model: reading, inspecting and simulating.

#include "data/home/load_all.h"
#include "data/simulate.h"
#include "home/inspection.h"
#include "python/core/crossing.h"

namespace wattsplit::python {
namespace {

using Text = std::optional<std::string>;

std::pair<Readings, bool> read_all(Task& task, const std::string& source, const MemoryTables& tables,
                                   const Text& timezone, const Text& step, const Text& from, const Text& to) {
  Home home{.timezone = timezone, .sources = {source_of(parse_json(source), tables)}};
  if (step) home.step = in_context("step", [&] { return parse_duration(*step); });
  if (from) home.from = in_context("start", [&] { return parse_date(*from); });
  if (to) home.to = in_context("end", [&] { return parse_date(*to); });
  NamedTable all = load_all(std::move(home));
  task.say_notes(all.notes);
  Readings readings{std::move(all.table.times), {}, {}, all.zone};
  std::ranges::transform(all.names, std::back_inserter(readings.names), valid_text);
  readings.values.reserve(readings.times.size() * all.names.size());
  for (std::size_t row = 0; row < readings.times.size(); ++row) {
    for (const std::vector<double>& column : all.table.columns)
      readings.values.push_back(static_cast<float>(column[row]));
  }
  return {std::move(readings), all.converted};
}

std::string inspect_source(Task& /*task*/, const std::string& source, const MemoryTables& tables,
                           const Text& timezone) {
  return json_text(home::inspection_json(inspect(source_of(parse_json(source), tables), timezone)));
}

Readings simulate(Task& /*task*/, std::size_t days, const std::string& step, uint64_t seed) {
  const Frame home = simulate_home({.seed = seed, .step = parse_duration(step), .days = days});
  return Readings::of(home, {0, static_cast<int64_t>(home.grid.rows())},
                      {kSimulatedColumns.begin(), kSimulatedColumns.end()});
}

}  // namespace

void bind_readings(nb::module_& module) {
  module.def("read", &read_all, Released());
  module.def("inspect", &inspect_source, Released());
  module.def("simulate", &simulate, Released());
}

}  // namespace wattsplit::python
