#include "home/inspection.h"

#include "support/console.h"
#include "support/json.h"
#include "support/text_table.h"

#include <fmt/format.h>

namespace wattsplit::home {

Json inspection_json(const Inspection& inspection) {
  const auto time = [&](Seconds instant) { return inspection.rows > 0 ? Json(format_time(instant)) : Json(); };
  Json json{{"format", inspection.format},
            {"dialect", inspection.dialect ? Json(*inspection.dialect) : Json()},
            {"stamps", inspection.stamps_end ? "end" : "start"},
            {"rows", inspection.rows},
            {"step_seconds", inspection.step},
            {"first", time(inspection.first)},
            {"last", time(inspection.last)},
            {"gaps", inspection.gaps},
            {"gap_seconds", inspection.gap_seconds},
            {"longest_gaps", Json::array()},
            {"columns", Json::object()},
            {"mains", inspection.mains},
            {"refusal", inspection.refusal ? Json(*inspection.refusal) : Json()},
            {"notes", inspection.notes}};
  for (const Gap& gap : inspection.longest_gaps)
    json["longest_gaps"].push_back({{"start", time(gap.start)}, {"seconds", gap.length}});
  for (const ColumnReport& column : inspection.columns) {
    Json& entry =
        json["columns"][column.header] = {{"unit", column.unit.empty() ? Json() : Json(column.unit)},
                                          {"energy_kwh", column.energy_kwh ? Json(*column.energy_kwh) : Json()},
                                          {"missing", column.missing},
                                          {"readings", column.readings},
                                          {"kind", measure_name(column.kind)},
                                          {"cumulative", column.cumulative},
                                          {"resets", column.resets},
                                          {"spikes", column.spikes},
                                          {"first_spikes", Json::array()},
                                          {"unsound", unsound_json(column.unsound)}};
    for (const Spike& spike : column.first_spikes)
      entry["first_spikes"].push_back({{"time", time(spike.time)}, {"watts", spike.watts}});
  }
  return json;
}

std::string format_inspection(const Inspection& inspection) {
  TextRows facts{{"format", inspection.format}};
  if (inspection.dialect) facts.push_back({"dialect", *inspection.dialect});
  facts.push_back({"rows", std::to_string(inspection.rows)});
  facts.push_back({"stamps", inspection.stamps_end ? "end their intervals" : "start their intervals"});
  if (inspection.rows > 0)
    facts.push_back({"span", format_time(inspection.first) + " to " + format_time(inspection.last)});
  if (inspection.step > 0) facts.push_back({"step", format_duration(inspection.step)});
  facts.push_back({"gaps", inspection.gaps == 0
                               ? "none"
                               : fmt::format("{}, {} in all", inspection.gaps,
                                             format_seconds(static_cast<double>(inspection.gap_seconds)))});
  for (const Gap& gap : inspection.longest_gaps)
    facts.push_back({"", format_seconds(static_cast<double>(gap.length)) + " from " + format_time(gap.start)});

  if (!inspection.mains.empty()) facts.push_back({"mains", fmt::to_string(fmt::join(inspection.mains, " + "))});

  TextRows columns{{"column", "kind", "unit", "energy kWh", "readings", "missing", "spikes"}};
  for (const ColumnReport& column : inspection.columns) {
    const std::string counter = !column.cumulative   ? ""
                                : column.resets == 0 ? " counter"
                                                     : fmt::format(" counter, {} reset(s)", column.resets);
    columns.push_back({column.header, std::string(measure_name(column.kind)), column.unit + counter,
                       column.energy_kwh ? fmt::format("{:.3f}", *column.energy_kwh) : "-",
                       std::to_string(column.readings), std::to_string(column.missing), std::to_string(column.spikes)});
    for (const Spike& spike : column.first_spikes) {
      facts.push_back(
          {"spike", fmt::format("{}: {:.0f} W at {}", column.header, spike.watts, format_time(spike.time))});
    }
  }
  return format_table(facts, 2) + "\n" + format_table(columns, 3);
}

}  // namespace wattsplit::home
