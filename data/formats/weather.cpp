// The weather services' files. All come out in °C, m/s, mm and hPa, stamped at the start of their intervals.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "data/formats/formats.h"
#include "data/frame.h"
#include "data/table/rows.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

/// A quantity whose header starts with `prefix`, as `simplified` leaves it.
struct Variable {
  std::string_view prefix;
  std::string_view label;
  std::string_view unit;  ///< If the header does not state it.
  Seconds lag = 0;
};

struct Conversion {
  std::string_view from;
  std::string_view to;
  double scale;
  double offset = 0;
};

constexpr auto kConversions = std::to_array<Conversion>({
    {"C", "°C", 1},
    {"°F", "°C", 5.0 / 9, -160.0 / 9},
    {"km/h", "m/s", 1 / 3.6},
    {"mp/h", "m/s", 0.44704},
    {"mph", "m/s", 0.44704},
    {"kn", "m/s", 1852.0 / 3600},
    {"inch", "mm", 25.4},
    {"kPa", "hPa", 10},
    {"MJ/hr", "W/m²", 1e6 / 3600},
    {"MJ/m^2/hr", "W/m²", 1e6 / 3600},
    {"Wh/m^2", "W/m²", 1},
    {"W/m^2", "W/m²", 1},
    {"kW-hr/m^2", "W/m²", 1000},
    {"kW-hr/m^2/day", "W/m²", 1000.0 / 24},
    {"MJ/m^2/day", "W/m²", 1e6 / 86400},
});

/// Marks every column as weather, labels the known ones and converts their units.
void describe(TableFile& file, std::string_view format, std::initializer_list<Variable> variables) {
  file.format = format;
  std::vector<std::string_view> used;
  for (std::size_t i = 0; i < file.channels.size(); ++i) {
    Channel& channel = file.channels[i];
    channel.unit.reset();
    if (channel.measure != Measure::other) channel.measure = Measure::weather;
    const std::string header = simplified(channel.header);
    const auto known = std::ranges::find_if(variables, [&](const Variable& v) { return header.starts_with(v.prefix); });
    if (known != variables.end() && channel.measure != Measure::other) {
      channel.measure = Measure::weather;
      channel.lag = known->lag;
      if (channel.other_unit.empty()) channel.other_unit = known->unit;
      // Only the first: channels that share a label are summed.
      if (std::ranges::count(used, known->label) == 0) channel.label = used.emplace_back(known->label);
    }
    const auto conversion = std::ranges::find(kConversions, simplified(channel.other_unit),
                                              [](const Conversion& c) { return simplified(c.from); });
    if (conversion == kConversions.end()) continue;
    channel.other_unit = conversion->to;
    file.cells[i].scale = conversion->scale;
    file.cells[i].offset = conversion->offset;
  }
}

/// Part `index` of a cell such as "+0206,5".
std::string_view part_of(std::string_view cell, std::size_t index) {
  for (; index > 0 && !cell.empty(); --index) cell.remove_prefix(std::min(cell.find(','), cell.size() - 1) + 1);
  return cell.substr(0, cell.find(','));
}

bool is_suspect(std::string_view noaa_quality) { return noaa_quality.find_first_of("2367") == 0; }

/// A NOAA value in tenths. It is missing if all nines, or if its quality code says suspect or erroneous.
double noaa_value(const RowReader& rows, std::size_t column, std::size_t value_part, std::size_t quality_part) {
  const std::string_view value = part_of(rows.cell(column), value_part);
  const bool all_nines = value.size() >= 4 && value.find_first_not_of("+9") == std::string_view::npos;
  if (rows.cell(column).empty() || all_nines) return kMissing;
  const std::string_view quality = part_of(rows.cell(column), quality_part);
  const std::optional<double> tenths = parse_number(value, DecimalMark::point);
  if (!tenths || quality.size() != 1) {
    throw InputError("{}: {} is not a value and a quality code, as NOAA writes them; download the file again",
                     rows.place(), in_quotes(rows.cell(column)));
  }
  return is_suspect(quality) ? kMissing : *tenths / 10;
}

/// AA1 to AA4 each hold "hours,depth,condition,quality", for periods that vary and overlap. Each length of period is a
/// channel of its own, in mm an hour.
void add_noaa_rain(TableFile& file) {
  std::vector<std::size_t> columns;
  for (const std::string_view header : {"AA1", "AA2", "AA3", "AA4"}) {
    if (const std::optional<std::size_t> column = column_named(file.layout, {header})) columns.push_back(*column);
  }
  if (columns.empty()) return;
  for (const int hours : {1, 3, 6, 12, 24}) {
    const auto decode = [columns, hours, period = fmt::format("{:02}", hours)](const RowReader& rows) -> double {
      for (const std::size_t column : columns) {
        if (part_of(rows.cell(column), 0) == period) return noaa_value(rows, column, 1, 3) / hours;
      }
      return kMissing;
    };
    file.cells.push_back({.decode = decode});
    file.channels.push_back({.header = hours == 1 ? "precipitation" : fmt::format("precipitation_{}h", hours),
                             .measure = Measure::weather,
                             .other_unit = "mm/h",
                             .lag = hours * kHour});
  }
}

bool adapt_noaa(TableFile& file) {
  if (!column_named(file.layout, {"TMP"}) || !column_named(file.layout, {"REPORT_TYPE"})) return false;
  describe(file, "NOAA Global Hourly",
           {{"tmp", "temperature", "°C"},
            {"dew", "dew_point", "°C"},
            {"slp", "pressure", "hPa"},
            {"wnd", "wind_speed", "m/s"}});
  file.stamp_zone = "UTC";
  for (std::size_t i = 0; i < file.channels.size(); ++i) {
    Channel& channel = file.channels[i];
    channel.listed = !channel.label.empty();
    channel.doubtful = false;
    const std::size_t part = channel.label == "wind_speed" ? 3 : 0;
    if (channel.listed)
      file.cells[i].decode = [=](const RowReader& rows) { return noaa_value(rows, i, part, part + 1); };
  }
  add_noaa_rain(file);
  return true;
}

/// The successor of Global Hourly. Its values are in the units that we use, each with its quality code beside it.
bool adapt_ghcnh(TableFile& file) {
  if (!column_named(file.layout, {"temperature_Quality_Code"})) return false;
  describe(file, "NOAA GHCNh",
           {{"temperature", "temperature", "°C"},
            {"dewpointtemperature", "dew_point", "°C"},
            {"sealevelpressure", "pressure", "hPa"},
            {"windspeed", "wind_speed", "m/s"},
            {"relativehumidity", "humidity", "%"},
            {"precipitation", "precipitation", "mm", kHour}});
  file.stamp_zone = "UTC";
  for (std::size_t i = 0; i < file.channels.size(); ++i) {
    Channel& channel = file.channels[i];
    channel.listed = !channel.label.empty();
    channel.doubtful = false;
    const std::optional<std::size_t> quality = column_named(file.layout, {channel.header + "_Quality_Code"});
    if (!channel.listed || !quality) continue;
    file.cells[i].decode = [i, quality](RowReader& rows) {
      return rows.cell(*quality).size() == 1 && is_suspect(rows.cell(*quality)) ? kMissing : rows.number(i);
    };
  }
  file.source.decimal = DecimalMark::point;
  return true;
}

/// Two rows above the header give the place, and the one offset that all the stamps have, whatever the season.
bool adapt_open_meteo(TableFile& file) {
  const Layout::Rows& title = file.layout.title;
  for (std::size_t row = 0; row + 1 < title.size(); ++row) {
    const std::vector<std::size_t> found = matching_headers(title[row], "utc_offset_seconds");
    if (found.empty() || found[0] >= title[row + 1].size()) continue;
    const std::optional<double> offset = parse_number(title[row + 1][found[0]], DecimalMark::point);
    if (!offset || std::abs(*offset) > kDay || std::fmod(*offset, kMinute) != 0) {
      throw InputError("{}: above it, utc_offset_seconds is not an offset like 3600", file.place);
    }
    file.stamp_zone = format_offset(static_cast<Seconds>(*offset));
    const Layout::Rows& rows = file.layout.first_rows;
    const auto clock = [&](std::size_t at) {
      return parse_stamp(rows[at][file.layout.time_column], DateOrder::ymd).value_or(Stamp()).clock;
    };
    const Seconds lag = rows.size() >= 2 && clock(1) - clock(0) == 15 * kMinute ? 15 * kMinute : kHour;
    // Sums and means are of the interval before their stamp. Daily ones, named "..._sum", are of their own day.
    describe(file, "Open-Meteo",
             {{"temperature2m(", "temperature"},
              {"temperature2mmean", "temperature"},
              {"relativehumidity", "humidity"},
              {"dewpoint", "dew_point"},
              {"windspeed", "wind_speed"},
              {"precipitationsum", "precipitation"},
              {"precipitation(", "precipitation", "", lag},
              {"rain(", "rain", "", lag},
              {"snowfall(", "snowfall", "", lag},
              {"shortwaveradiation(", "irradiance", "", lag},
              {"directradiation(", "direct_irradiance", "", lag},
              {"diffuseradiation(", "diffuse_irradiance", "", lag}});
    return true;
  }
  return false;
}

bool adapt_nasa_power(TableFile& file) {
  std::string title;
  for (const std::vector<std::string>& row : file.layout.title) {
    for (const std::string& cell : row) title += cell + ' ';
  }
  if (title.find("-END HEADER-") == std::string::npos) return false;
  // Each parameter has a line of the title, which ends in its unit. That depends on the community that was chosen.
  for (const std::vector<std::string>& row : file.layout.title) {
    const std::string line = fmt::to_string(fmt::join(row, ","));
    const std::optional<std::size_t> column = column_named(file.layout, {line.substr(0, line.find(' '))});
    if (column && line.ends_with(')')) file.channels[*column].other_unit = channel_for_header(line).other_unit;
  }
  describe(file, "NASA POWER",
           {{"t2mdew", "dew_point", "°C"},
            {"t2mwet", "wet_bulb", "°C"},
            {"t2m", "temperature", "°C"},
            {"allskysfcswdwn", "irradiance", file.layout.date_parts > 3 ? "W/m²" : ""},
            {"rh2m", "humidity", "%"},
            {"ws10m", "wind_speed", "m/s"},
            {"ws2m", "wind_speed", "m/s"},
            {"ps", "pressure", "kPa"},
            {"prectot", "precipitation"}});
  for (Cell& cell : file.cells) cell.missing = -999;
  file.stamp_zone = "UTC";
  if (has_word(title, {"in utc"})) return true;
  // Local solar time is an hour ahead for each 15° east.
  std::string_view rest = title;
  rest.remove_prefix(std::min(lower_case(title).find("longitude"), rest.size()));
  rest = trimmed(rest.substr(std::min(rest.find(' '), rest.size())));
  const std::optional<double> longitude = parse_number(rest.substr(0, rest.find(' ')), DecimalMark::point);
  if (longitude && std::abs(*longitude) <= 180) {
    file.stamp_zone = format_offset(std::lround(*longitude / 15) * kHour);
  } else if (!file.source.timezone) {
    throw InputError("{}: the title gives neither \"in UTC\" nor a longitude; {}", file.place,
                     file.source.advice("timezone", "UTC, or the offset of its stamps"));
  }
  return true;
}

bool adapt_environment_canada(TableFile& file) {
  if (!column_named(file.layout, {"Temp Flag"}) || !column_named(file.layout, {"Dew Point Temp Flag"})) return false;
  describe(file, "Environment Canada",
           {{"temp(", "temperature"},
            {"dewpointtemp(", "dew_point"},
            {"relhum", "humidity"},
            {"windspd", "wind_speed"},
            {"stnpress", "pressure"},
            {"precip", "precipitation", "mm", kHour}});
  for (Channel& channel : file.channels) channel.listed &= channel.measure == Measure::weather;
  for (const std::string_view header : {"Day", "Data Quality", "Weather"}) {
    if (const std::optional<std::size_t> column = column_named(file.layout, {header}))
      file.channels[*column].listed = false;
  }
  file.standard_time = true;
  return true;
}

}  // namespace

bool adapt_weather(TableFile& file) {
  return adapt_noaa(file) || adapt_ghcnh(file) || adapt_open_meteo(file) || adapt_nasa_power(file) ||
         adapt_environment_canada(file);
}

std::unique_ptr<TableFile> open_isd_lite(const Source& source, const std::vector<std::string_view>& row) {
  if (row.size() != 12 || row[0].size() != 4 || !std::ranges::all_of(row, is_number)) return nullptr;
  auto file =
      open_headerless(source, {"year", "month", "day", "hour", "temperature", "dew_point", "pressure", "wind_direction",
                               "wind_speed", "sky_cover", "precipitation", "precipitation_6h"});
  file->layout.date_parts = 4;
  describe(*file, "NOAA ISD-Lite",
           {{"temperature", "temperature", "°C"},
            {"dewpoint", "dew_point", "°C"},
            {"pressure", "pressure", "hPa"},
            {"winddirection", "wind_direction", "°"},
            {"windspeed", "wind_speed", "m/s"},
            {"precipitation6h", "precipitation_6h", "mm/h", 6 * kHour},
            {"precipitation", "precipitation", "mm/h", kHour}});
  for (std::size_t i = 0; i < file->cells.size(); ++i) {
    Channel& channel = file->channels[i];
    Cell& cell = file->cells[i];
    channel.listed = i >= file->layout.date_parts;
    cell.missing = -9999;
    if (channel.header != "wind_direction" && channel.header != "sky_cover") cell.scale = 0.1;
    if (channel.lag == 0) continue;
    cell.scale /= static_cast<double>(channel.lag) / kHour;
    // A trace of rain is written as -1.
    cell.decode = [i](RowReader& rows) { return rows.number(i) == -1 ? 0 : rows.number(i); };
  }
  return file;
}

}  // namespace wattsplit::inline data
