#include "data/inspect.h"

#include <algorithm>

#include "data/home/readings.h"
#include "support/error.h"

namespace wattsplit::inline data {

Inspection inspect(const Source& source, const std::optional<std::string>& timezone) {
  const Catalogue catalogue(source);
  std::vector<ChannelRequest> requests;
  for (std::size_t i = 0; i < catalogue.channels().size(); ++i) {
    const Channel& channel = catalogue.channels()[i];
    if (channel.listed) requests.push_back({i, is_electric(channel.measure) ? Quantity::power : Quantity::weather});
  }
  if (requests.empty()) throw InputError("{}: no column holds numbers", catalogue.recordings()[0]->place);
  const SourceReadings read =
      read_source(source, catalogue, requests, {.default_zone = Zone(timezone.value_or("UTC")), .totals_only = true});

  Inspection inspection = read.summary;
  inspection.format = catalogue.recordings()[0]->format;
  if (read.used_default_zone && !timezone) inspection.notes.push_back(note_on_utc(source));
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const Channel& channel = catalogue.channels()[requests[i].channel];
    const ChannelReadings& readings = read.channels[i];
    ColumnReport& column = inspection.columns.emplace_back(ColumnReport{.header = channel.header,
                                                                        .unit = channel.other_unit,
                                                                        .kind = channel.measure,
                                                                        .readings = readings.rows - readings.missing,
                                                                        .missing = readings.missing});
    if (!readings.meter) continue;
    readings.meter->report(column);
    if (readings.meter->fault()) inspection.notes.push_back(*readings.meter->fault());
  }
  return inspection;
}

std::vector<std::string> list_headers(const Source& source) {
  std::vector<Channel> channels = Catalogue(source).channels();
  std::erase_if(channels, [](const Channel& channel) { return !channel.listed; });
  return headers_of(channels);
}

bool has_columns(const Source& source) {
  const Catalogue catalogue(source);
  return std::ranges::all_of(source.columns, [&](const SourceColumn& column) {
    return std::ranges::none_of(column.headers, [&](const std::string& name) { return catalogue.find(name).empty(); });
  });
}

}  // namespace wattsplit::inline data
