#include "python/core/crossing.h"

#include "models/schema.h"

namespace wattsplit::python {
namespace {

template <class Value>
using Vector = nb::ndarray<const Value, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

void make_table(MemoryTable* table, const Vector<int64_t>& stamps, int64_t ticks_per_second, bool local,
                Seconds utc_offset, Names headers, const std::vector<Vector<double>>& columns,
                std::map<std::size_t, std::string> faults) {
  const auto fits = [&](const Vector<double>& column) { return column.size() == stamps.size(); };
  if (ticks_per_second < 1 || headers.size() != columns.size() || !std::ranges::all_of(columns, fits))
    throw InputError("a table needs a header for each column, and a stamp for each row");
  new (table) MemoryTable{std::move(headers),
                          {},
                          {stamps.data(), stamps.data() + stamps.size()},
                          ticks_per_second,
                          std::move(faults),
                          local,
                          utc_offset};
  for (const Vector<double>& column : columns)
    table->columns.emplace_back(column.data(), column.data() + column.size());
}

}  // namespace

Readings Readings::of(const Frame& frame, const Rows& rows, Names names, std::vector<float> values) {
  Readings readings{std::vector<Seconds>(rows.size()), std::move(names), std::move(values),
                    frame.zone.is_of_stamps() ? "UTC" : frame.zone.name()};
  for (int64_t row = 0; row < rows.size(); ++row) readings.times[row] = frame.grid.time(rows.begin + row);
  return readings;
}

Readings Readings::of(const Frame& frame, const Rows& rows, const Names& names) {
  StepMatrix matrix(rows.size(), static_cast<int>(names.size()));
  for (int c = 0; c < matrix.channels; ++c) {
    const Column& column = frame.column(names[c]);
    for (int64_t row = 0; row < rows.size(); ++row) matrix.at(row, c) = column[rows.begin + row];
  }
  return of(frame, rows, names, std::move(matrix.values));
}

Report make_report(const Json& json, const std::string& text, const std::string& html) {
  return {json_text(json), valid_text(text), html};
}

std::string json_text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string valid_text(const std::string& text) { return Json::parse(json_text(text)); }

Source source_of(Json entry, const MemoryTables& tables) {
  const bool has_columns = entry.contains("columns");
  if (!has_columns) entry["columns"] = {{"mains", "mains"}};
  entry = complete(entry, "source");
  if (!has_columns) entry.erase("columns");
  Source source = source_from(entry, {}, "");
  source.wording = Wording::flags;
  source.look_in(tables);
  return source;
}

void bind_crossing(nb::module_& module) {
  nb::class_<MemoryTable>(module, "Table").def("__init__", &make_table);

  // The arrays are views, which keep their Readings alive.
  constexpr auto kView = nb::rv_policy::reference_internal;
  nb::class_<Readings>(module, "Readings")
      .def_ro("names", &Readings::names)
      .def_ro("zone", &Readings::zone)
      .def(
          "times",
          [](Readings& self) { return nb::ndarray<nb::numpy, Seconds>(self.times.data(), {self.times.size()}); }, kView)
      .def(
          "values",
          [](Readings& self) {
            return nb::ndarray<nb::numpy, float>(self.values.data(), {self.times.size(), self.names.size()});
          },
          kView);

  nb::class_<Task>(module, "Task")
      .def(nb::init<bool>())
      .def("interrupt", &Task::interrupt)
      .def("take_messages", [](Task& task) {
        const std::string messages = task.take_messages();
        return nb::bytes(messages.data(), messages.size());
      });

  const nb::class_<Machine> machine_type(module, "Machine");
  module.def(
      "choose_machine",
      [](Task& task, const std::string& device, int threads, int jobs) {
        return Machine::choose(device, threads, jobs, task.console());
      },
      Released());
}

}  // namespace wattsplit::python
