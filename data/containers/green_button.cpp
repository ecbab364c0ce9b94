// Green Button: an Atom feed whose entries link blocks of readings to what they measure (NAESB REQ.21, ESPI).

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "data/containers/containers.h"
#include "data/containers/csv_text.h"
#include "data/containers/xml.h"
#include "data/formats/houses.h"
#include "data/table/numbers.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

struct IntervalReading {
  double start = NAN;
  double duration = 0;
  double value = NAN;
};

struct FeedEntry {
  std::string kind;  ///< "MeterReading", "ReadingType", "IntervalBlock", ...
  std::string self;
  std::string up;
  std::vector<std::string> related;
  std::map<std::string, int, std::less<>> codes;
  std::vector<IntervalReading> readings;

  int code(std::string_view name, int otherwise) const {
    const auto found = codes.find(name);
    return found == codes.end() ? otherwise : found->second;
  }
};

std::vector<FeedEntry> read_entries(const std::filesystem::path& file) {
  constexpr std::size_t kMostEntries = 100'000, kMostReadings = 6'000'000, kMostLinks = 100;
  constexpr auto kKinds =
      std::to_array<std::string_view>({"MeterReading", "ReadingType", "IntervalBlock", "LocalTimeParameters"});
  constexpr auto kCodes =
      std::to_array<std::string_view>({"uom", "powerOfTenMultiplier", "flowDirection", "tzOffset", "dstOffset"});
  std::vector<FeedEntry> entries(1);
  std::optional<IntervalReading> reading;
  std::size_t readings = 0;
  const auto open = [&](const XmlElement& element) {
    if (element.name == "entry") entries.emplace_back();
    FeedEntry& entry = entries.back();
    if (entry.kind.empty() && std::ranges::count(kKinds, element.name) > 0) entry.kind = element.name;
    if (element.name == "IntervalReading") reading.emplace();
    if (entries.size() > kMostEntries || readings > kMostReadings)
      throw InputError("{}: past the limit of {} entries or {} readings", file.string(), kMostEntries, kMostReadings);
    if (element.name != "link") return;
    const std::string_view relation = element.attribute("rel"), target = element.attribute("href");
    if (relation == "self") entry.self = target;
    if (relation == "up") entry.up = target;
    if (relation == "related" && entry.related.size() < kMostLinks) entry.related.emplace_back(target);
  };
  const auto close = [&](std::string_view name, std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    text = text.substr(0, text.find_first_of(" \t\r\n"));
    if (!reading) {
      if (std::ranges::count(kCodes, name) > 0) entries.back().codes.emplace(name, whole_number(text).value_or(0));
    } else if (name == "start" || name == "duration" || name == "value") {
      const std::optional<double> number = parse_ungrouped(text);
      if (!number && !text.empty())
        throw InputError("{}: <{}> holds {}, which is not a number", file.string(), name, in_quotes(text));
      (name == "start" ? reading->start : name == "value" ? reading->value : reading->duration) = number.value_or(NAN);
    } else if (name == "IntervalReading") {
      if (std::isnan(reading->start)) throw InputError("{}: reading {} has no <start>", file.string(), readings + 1);
      entries.back().readings.push_back(*std::exchange(reading, std::nullopt));
      ++readings;
    }
  };
  read_xml(file, {open, close});
  return entries;
}

/// The blocks of one MeterReading.
struct BlockSeries {
  const FeedEntry* type = nullptr;
  std::string usage_point;
  std::vector<IntervalReading> readings;
};

/// A feed without links has its entries in order, each type before its blocks.
std::vector<BlockSeries> link_blocks(const std::filesystem::path& file, const std::vector<FeedEntry>& entries) {
  std::map<std::string, const FeedEntry*> types, owners;
  std::vector<const FeedEntry*> all_types;
  for (const FeedEntry& entry : entries) {
    if (entry.kind == "ReadingType") types[entry.self] = all_types.emplace_back(&entry);
    if (entry.kind != "MeterReading") continue;
    owners[entry.self] = &entry;
    for (const std::string& link : entry.related) owners[link] = &entry;
  }
  owners.erase("");
  std::map<std::pair<const FeedEntry*, const FeedEntry*>, BlockSeries> found;
  const FeedEntry* last_type = all_types.size() == 1 ? all_types[0] : nullptr;
  for (const FeedEntry& block : entries) {
    if (block.kind == "ReadingType") last_type = &block;
    if (block.readings.empty()) continue;
    const FeedEntry *owner = nullptr, *type = last_type;
    for (const std::string& link : {block.self, block.up, block.self.substr(0, block.self.rfind("/IntervalBlock"))})
      owner = owners.contains(link) ? owners[link] : owner;
    for (const std::string& link : owner ? owner->related : std::vector<std::string>())
      type = types.contains(link) ? types[link] : type;
    if (type == nullptr) throw InputError("{}: no ReadingType gives the unit of its readings", file.string());
    BlockSeries& series = found[{owner, type}];
    series.type = type;
    if (owner && owner->self.find("/MeterReading") != std::string::npos)
      series.usage_point = owner->self.substr(0, owner->self.find("/MeterReading"));
    std::ranges::copy(block.readings, std::back_inserter(series.readings));
  }
  std::vector<BlockSeries> all;
  all.reserve(found.size());
  for (auto& entry : found) all.push_back(std::move(entry.second));
  return all;
}

/// A feed gives only offsets, but all these zones change their clocks on the same days.
std::string zone_of(const FeedEntry& clock) {
  const std::map<int, std::string> zones{{-4, "America/Halifax"},     {-5, "America/New_York"},
                                         {-6, "America/Chicago"},     {-7, "America/Denver"},
                                         {-8, "America/Los_Angeles"}, {-9, "America/Anchorage"}};
  const auto zone = zones.find(clock.code("tzOffset", 0) / static_cast<int>(kHour));
  return zone != zones.end() && clock.code("dstOffset", 0) != 0 ? zone->second : "";
}

}  // namespace

bool is_xml(std::string_view top) {
  top.remove_prefix(std::min(top.find_first_not_of(" \t\r\n\xEF\xBB\xBF"), top.size()));
  return top.starts_with('<') && top.substr(0, 1000).find("xml") != std::string_view::npos;
}

std::string green_button_as_csv(const std::filesystem::path& file) {
  const std::map<int, std::string> units{{38, "W"}, {72, "Wh"}}, directions{{1, "Import"}, {4, "Net"}, {19, "Export"}};
  const std::vector<FeedEntry> entries = read_entries(file);
  std::vector<BlockSeries> all = link_blocks(file, entries);
  if (all.empty())
    throw InputError(
        "{}: this is XML, but has none of Green Button's IntervalReadings, which are all that is read of XML",
        file.string());
  std::erase_if(all, [&](const BlockSeries& series) { return !units.contains(series.type->code("uom", 0)); });
  if (all.empty())
    throw InputError("{}: its readings are not in Wh or W, so they are of gas or water, and not of electricity",
                     file.string());

  // The same flow may be there by the quarter of an hour, by the day and by the bill, and as energy and as demand.
  const auto direction = [](const BlockSeries& series) { return std::max(series.type->code("flowDirection", 1), 1); };
  const auto grain = [](const BlockSeries& series) {
    return std::pair(series.readings[0].duration, -series.type->code("uom", 0));
  };
  std::map<std::string, std::map<int, const BlockSeries*>> finest;
  for (const BlockSeries& series : all) {
    const BlockSeries*& best = finest[series.usage_point][direction(series)];
    if (best == nullptr || grain(series) < grain(*best)) best = &series;
  }
  CsvText csv(file);
  if (const auto clock = std::ranges::find(entries, "LocalTimeParameters", &FeedEntry::kind); clock != entries.end())
    csv.row("Time zone", zone_of(*clock));
  csv.row("start", "register", "value", "unit");
  for (const BlockSeries& series : all) {
    if (grain(series) != grain(*finest[series.usage_point][direction(series)])) continue;
    std::string name = directions.contains(direction(series)) ? directions.at(direction(series))
                                                              : fmt::format("Flow{}", direction(series));
    if (finest.size() > 1)
      name += fmt::format(" of meter{}", std::distance(finest.begin(), finest.find(series.usage_point)) + 1);
    const double scale = std::pow(10.0, std::clamp(series.type->code("powerOfTenMultiplier", 0), -12, 12));
    const std::string& unit = units.at(series.type->code("uom", 0));
    for (const IntervalReading& reading : series.readings) {
      // Some utilities write what flows in reverse as negative.
      const double value = scale * (name.starts_with("Export") ? std::abs(reading.value) : reading.value);
      csv.row(fmt::format("{:.0f}", reading.start), name, fmt::to_string(value), unit);
    }
  }
  return std::move(csv.text);
}

}  // namespace wattsplit::inline data
