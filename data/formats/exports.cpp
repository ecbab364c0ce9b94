// Meter exports. Shelly's and HomeWizard's need nothing here, as their headers say all there is to know.

#include "data/formats/formats.h"
#include "data/table/long_form.h"
#include "data/table/text.h"

namespace wattsplit::inline data {
namespace {

/// Home Assistant writes a row only when a state changes, so a silence is a steady load.
void adapt_home_assistant(TableFile& file) {
  file.format = "Home Assistant";
  for (Channel& channel : file.channels) {
    channel.on_change = true;
    channel.max_gap = kDay;
  }
}

/// Each quarter of an hour has a row for "Afname Dag" or for "Afname Nacht", the tariff in force, and none for the
/// other.
void adapt_fluvius(TableFile& file) {
  file.format = "Fluvius";
  file.local_zone = file.stamp_zone = "Europe/Brussels";
  const auto direction = [](const Cell& cell) { return cell.series.substr(0, cell.series.find(' ')); };
  const auto is_tariff = [](const Cell& cell) {
    return has_word(cell.series, {"dag", "nacht", "day", "night", "jour", "nuit"});
  };
  for (std::size_t i = 0; i < file.cells.size(); ++i) {
    Cell& cell = file.cells[i];
    file.channels[i].cumulative = false;
    file.channels[i].label = direction(cell);
    for (const Cell& other : file.cells) {
      if (&other != &cell && direction(other) == direction(cell) && is_tariff(cell) && is_tariff(other)) {
        cell.idle_during.push_back(other.series);
      }
    }
  }
}

}  // namespace

void adapt_meter_export(TableFile& file) {
  find_series(file);
  if (!file.series_column) return;
  const auto has = [&](std::initializer_list<std::string_view> names) { return column_named(file.layout, names); };
  if (has({"entity_id"}) && has({"last_changed", "last_updated"})) adapt_home_assistant(file);
  if (has({"EAN", "EAN-code", "Code EAN"}) && has({"Volume"})) adapt_fluvius(file);
}

}  // namespace wattsplit::inline data
