#include "fetch/catalogue.h"

#include <fmt/format.h>

#include <algorithm>

#include "data/table/text.h"
#include "fetch/url.h"
#include "fetch/weather.h"
#include "support/json.h"
#include "support/names.h"

namespace wattsplit::inline downloads {

/// The text of catalogue.json.
std::string_view catalogue_text();

namespace {

template <class T>
std::optional<T> optional_member(const Json& object, const char* key) {
  return object.contains(key) ? std::optional(object.at(key).get<T>()) : std::nullopt;
}

CatalogueEntry describe(const Json& record) {
  CatalogueEntry entry{.name = record.at("name"),
                       .provider = record.value("provider", ""),
                       .description = record.at("description"),
                       .credit = record.at("credit"),
                       .licence = record.at("licence")};
  for (const Json& file : record.value("files", Json::array())) {
    if (file.contains("house")) entry.houses.push_back(file.at("house"));
  }
  return entry;
}

/// The records whose `key` is `wanted`, whatever the letter case. There is at least one.
Json records_with(const Json& records, const char* key, const std::string& wanted) {
  Json matches = Json::array();
  std::vector<std::string> known;
  for (const Json& record : records) {
    const std::string value = record.at(key);
    if (value == lower_case(wanted)) matches.push_back(record);
    if (std::ranges::find(known, value) == known.end()) known.push_back(value);
  }
  if (matches.empty()) {
    throw InputError("unknown {} {}; did you mean \"{}\"? The choices are {}", key, in_quotes(wanted),
                     nearest_name(wanted, known), fmt::join(known, ", "));
  }
  return matches;
}

/// An option that is silently ignored leaves the user believing that it had an effect.
void refuse_options_that_do_not_apply(const FetchRequest& request, const CatalogueEntry& entry) {
  const bool has_weather_option = request.latitude || request.longitude || !request.from.empty() ||
                                  !request.to.empty() || !request.provider.empty() || !request.station.empty();
  if (has_weather_option && entry.provider.empty()) {
    throw InputError("{} takes no coordinates, dates or provider; those are for weather", entry.name);
  }
  if (request.house && entry.houses.empty()) {
    throw InputError("{} is not published house by house; leave out --house", entry.name);
  }
}

std::vector<RemoteFile> data_set_files(const Json& record, std::optional<int> house) {
  std::vector<RemoteFile> files;
  for (const Json& file : record.at("files")) {
    if (optional_member<int>(file, "house") != house) continue;
    files.push_back({.name = file.at("name"),
                     .url = file.at("url"),
                     .bytes = optional_member<std::int64_t>(file, "bytes"),
                     .md5 = file.value("md5", "")});
  }
  if (files.empty()) {
    const CatalogueEntry entry = describe(record);
    throw InputError("{} has files of their own for houses {} only, not {}; leave out --house to fetch every house",
                     entry.name, fmt::join(entry.houses, ", "), *house);
  }
  return files;
}

WeatherService weather_service(const Json& record) {
  const Json& service = record.at("service");
  return {.provider = record.at("provider"),
          .url = service.at("url"),
          .date_separator = service.at("date_separator"),
          .first_day = parse_date(service.at("first_day").get<std::string>())};
}

}  // namespace

std::vector<CatalogueEntry> list_catalogue() {
  std::vector<CatalogueEntry> entries;
  for (const Json& record : parse_json(catalogue_text())) entries.push_back(describe(record));
  return entries;
}

FetchPlan plan_fetch(const FetchRequest& request) {
  Json records = records_with(parse_json(catalogue_text()), "name", request.name);
  refuse_options_that_do_not_apply(request, describe(records.front()));
  if (!request.provider.empty()) records = records_with(records, "provider", request.provider);
  const Json& record = records.front();

  FetchPlan plan{.entry = describe(record)};
  if (record.contains("service")) {
    plan.files = weather_files(weather_service(record), request);
  } else {
    plan.files = data_set_files(record, request.house);
  }
  if (!request.mirror.empty()) {
    for (RemoteFile& file : plan.files) file.url = on_mirror(file.url, request.mirror);
  }
  return plan;
}

}  // namespace wattsplit::inline downloads
