// Applies the rows of data/dialects.json, which docs/exports.md explains.

#include <fnmatch.h>

#include <algorithm>

#include "data/formats/formats.h"
#include "data/home/vocabulary.h"
#include "data/table/days.h"
#include "data/table/long_form.h"
#include "data/table/remarks.h"
#include "data/table/text.h"
#include "support/json.h"

namespace wattsplit::inline data {

/// The text of dialects.json.
std::string_view dialect_table();

namespace {

/// `patterns` is one or a list. Each may have wildcards, and ignores letter case, spaces, hyphens and underscores.
bool fits(const Json& patterns, std::string_view header) {
  const std::string simple = simplified(header);
  return std::ranges::any_of(patterns, [&](const Json& pattern) {
    return fnmatch(simplified(pattern.get<std::string>()).c_str(), simple.c_str(), 0) == 0;
  });
}

const Json* find_dialect(const Layout& layout) {
  static const Json dialects = Json::parse(dialect_table());
  const auto is_there = [&](const Json& patterns) {
    return std::ranges::any_of(layout.headers, [&](const std::string& header) { return fits(patterns, header); });
  };
  const auto found = std::ranges::find_if(
      dialects, [&](const Json& dialect) { return std::ranges::all_of(dialect.at("headers"), is_there); });
  return found == dialects.end() ? nullptr : &*found;
}

/// What the file itself shows, or the user says, comes first.
void apply_to_times(const Json& dialect, TableFile& file) {
  file.dialect = dialect.at("name");
  if (dialect.contains("zone") && !file.stamp_zone) file.usual_zone = dialect.at("zone");
  if (file.usual_zone && !file.local_zone && file.usual_zone != "UTC") file.local_zone = file.usual_zone;
  if (file.usual_zone == "UTC") file.stamp_zone = "UTC";
  if (dialect.contains("stamps") && !file.layout.stamps)
    file.layout.stamps = dialect.at("stamps") == "end" ? Stamps::end : Stamps::start;
  if (dialect.contains("date_order"))
    file.source.date_order_in_doubt = dialect.at("date_order") == "mdy" ? DateOrder::mdy : DateOrder::dmy;
  if (dialect.contains("decimal"))
    file.source.decimal_in_doubt = dialect.at("decimal") == "," ? DecimalMark::comma : DecimalMark::point;
}

/// Each time has a row for "Afname Dag" or for "Afname Nacht", the tariff in force, and none for the other. The first
/// word then names their sum.
void let_registers_take_turns(TableFile& file) {
  const auto direction = [](const Channel& channel) { return channel.header.substr(0, channel.header.find(' ')); };
  for (std::size_t i = 0; i < file.cells.size(); ++i) {
    Channel& channel = file.channels[i];
    channel.label = direction(channel);
    for (std::size_t other = 0; other < file.cells.size() && is_tariff(channel); ++other) {
      if (other != i && direction(file.channels[other]) == channel.label && is_tariff(file.channels[other]))
        std::ranges::copy(file.cells[other].series, std::back_inserter(file.cells[i].idle_during));
    }
  }
}

void apply_to_meter(const Json& dialect, Channel& channel) {
  const auto is_among = [&](const char* key) { return dialect.contains(key) && fits(dialect.at(key), channel.header); };
  if (is_among("import")) channel.label = "mains";
  if (is_among("export")) channel.remarks += " export";
  if (is_among("other") && !is_among("import") && !is_among("export")) channel.measure = Measure::other;
  if (!is_electric(channel.measure)) return;
  if (dialect.contains("unit") && !channel.unit) channel.unit = parse_unit(dialect.at("unit").get<std::string>());
  if (dialect.contains("cumulative") && channel.unit && is_energy(*channel.unit))
    channel.cumulative = dialect.at("cumulative");
  channel.hourly_statistics = dialect.value("hourly_statistics", false);
}

}  // namespace

void adapt_meter_export(TableFile& file, std::string_view top) {
  const Json* dialect = find_dialect(file.layout);
  if (dialect) apply_to_times(*dialect, file);
  study_days(file, top);
  find_series(file);
  heed_title(file);
  for (Channel& channel : file.channels) {
    channel.stamps_end = file.layout.stamps == Stamps::end;
    if (dialect == nullptr) continue;
    apply_to_meter(*dialect, channel);
    if (dialect->value("on_change", false)) channel.on_change = true, channel.max_gap = kDay;
  }
  if (dialect == nullptr) return;
  if (dialect->value("registers_take_turns", false)) let_registers_take_turns(file);
  if (dialect->contains("format")) file.format = dialect->at("format");
}

}  // namespace wattsplit::inline data
