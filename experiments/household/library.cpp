#include "experiments/household/library.h"

#include <glob.h>

#include <cmath>
#include <regex>

#include "data/load.h"
#include "data/time/place.h"
#include "support/json.h"

namespace wattsplit::household {
namespace {

std::vector<std::string> files_like(const std::filesystem::path& pattern) {
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<std::string> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  if (files.empty()) throw InputError("{}: there is no such file", pattern.string());
  return files;
}

Frame load_frame(const Json& entry, const std::string& file, Seconds step) {
  Source source{.file = file, .timezone = entry.value("stamps_in", "UTC"), .unit = Unit::w};
  for (const auto& [name, header] : entry.at("columns").items()) {
    source.columns.push_back(
        {name,
         {header},
         name == "mains" && entry.contains("missing") ? std::optional<double>(entry.at("missing")) : std::nullopt,
         name == "temperature" ? Quantity::weather : Quantity::power});
  }
  Home home{.timezone = entry.at("timezone"), .step = step, .sources = {source}, .demands = {.any_meter = true}};
  if (entry.contains("from")) home.from = parse_date(entry.at("from").get<std::string>());
  if (entry.contains("to")) home.to = parse_date(entry.at("to").get<std::string>());
  return load_home(home);
}

RealRecord read_record(const Json& entry, const std::string& file, Seconds step) {
  const Seconds meter_step = entry.contains("step") ? parse_duration(entry.at("step").get<std::string>()) : step;
  const Frame frame = load_frame(entry, file, meter_step);
  RealRecord record{file, frame.grid, meter_step, place_of(frame.zone).value_or(Place{45}).latitude,
                    entry.value("weight", 1.0)};
  record.grid.step = step;
  const auto column = [&](std::string_view name) {
    Column values;
    if (!frame.has(name)) return values;
    for (const float value : frame.column(name)) values.insert(values.end(), meter_step / step, value);
    return values;
  };
  record.celsius = column("temperature");
  record.background = column("mains");
  record.other = column("other");
  const Json unknown = entry.value("unknown", Json::array());
  for (std::size_t load = 0; load < kLoads; ++load) {
    record.unknown[load] = std::ranges::count(unknown, Json(kLoadNames[load])) > 0;
    const Column& watts = record.loads[load] = column(kLoadNames[load]);
    for (std::size_t row = 0; row < std::min(watts.size(), record.background.size()); ++row)
      record.background[row] += load == kSolar ? watts[row] : -watts[row];
  }
  return record;
}

}  // namespace

std::vector<RealRecord> read_library(const Json& records, const std::filesystem::path& data_dir, Seconds step,
                                     const std::optional<std::string>& leave_out) {
  std::vector<RealRecord> library;
  for (const Json& entry : records) {
    for (const std::string& file : files_like(data_dir / entry.at("files").get<std::string>())) {
      if (!leave_out || !std::regex_search(file, std::regex(*leave_out)))
        library.push_back(read_record(entry, file, step));
    }
  }
  return library;
}

std::vector<std::size_t> whole_days(const Column& column, const Grid& grid, double gaps) {
  std::vector<std::size_t> days;
  const std::size_t steps = grid.steps_per_day();
  for (std::size_t day = 0; day < column.size() / steps; ++day) {
    const auto missing = std::ranges::count_if(std::span(column).subspan(day * steps, steps),
                                               [](float value) { return std::isnan(value); });
    if (static_cast<double>(missing) <= gaps * static_cast<double>(steps)) days.push_back(day);
  }
  return days;
}

void append_day(Column& out, const Column& column, const Grid& grid, std::size_t day, float gain) {
  for (const float value : std::span(column).subspan(day * grid.steps_per_day(), grid.steps_per_day()))
    out.push_back(!std::isnan(value) ? gain * value : out.empty() ? 0 : out.back());
}

}  // namespace wattsplit::household
