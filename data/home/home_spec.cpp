#include "data/home/home_spec.h"

#include <algorithm>
#include <ranges>

#include "data/home/judge.h"
#include "data/load.h"
#include "data/power/derive.h"
#include "support/json.h"
#include "support/names.h"

namespace wattsplit::inline data {
namespace {

/// Sets `field` to parse(entry[key]) if the key is there, and names the key in any error.
template <class Field, class Parse>
void read(const Json& entry, const char* key, Field& field, const Parse& parse) {
  if (entry.contains(key)) field = in_context(key, [&] { return parse(entry.at(key)); });
}

template <class Value>
void read(const Json& entry, const char* key, std::optional<Value>& field) {
  if (entry.contains(key)) field = entry.at(key).get<Value>();
}

Day day_from(const Json& text) { return parse_date(text.get<std::string>()); }

std::vector<Day> days_from(const Json& list) {
  std::vector<Day> days;
  for (const Json& text : list) days.push_back(day_from(text));
  return days;
}

Seconds duration_from(const Json& text) { return parse_duration(text.get<std::string>()); }

std::string zone_from(const Json& name) { return Zone(name.get<std::string>()).name(); }

Holidays holidays_from(const Json& entry) {
  if (entry.is_object()) return {entry.value("region", ""), days_from(entry.value("dates", Json::array()))};
  return entry.is_string() ? Holidays{entry} : Holidays{"", days_from(entry)};
}

}  // namespace

Source source_from(const Json& entry, std::set<std::string> power, const std::filesystem::path& data_dir) {
  Source source{.file = data_dir / entry.at("file").get<std::string>()};
  read(entry, "time", source.time);
  read(entry, "timezone", source.timezone, zone_from);
  read(entry, "unit", source.unit, [](const Json& unit) { return parse_unit(unit.get<std::string>()); });
  read(entry, "interpolate", source.interpolate,
       [](const Json& how) { return how == "cubic" ? Interpolation::cubic : Interpolation::linear; });
  read(entry, "date_order", source.date_order, [](const Json& order) {
    return order == "dmy" ? DateOrder::dmy : order == "mdy" ? DateOrder::mdy : DateOrder::ymd;
  });
  read(entry, "decimal", source.decimal,
       [](const Json& mark) { return mark == "," ? DecimalMark::comma : DecimalMark::point; });

  read(entry, "stamps", source.stamps, [](const Json& end) { return end == "end" ? Stamps::end : Stamps::start; });
  read(entry, "wall_clock_from", source.wall_clock_from, day_from);
  read(entry, "dataset", source.dataset, [](const Json& name) { return parse_dataset(name.get<std::string>()); });
  read(entry, "house", source.house);
  read(entry, "cumulative", source.cumulative);
  read(entry, "max_gap", source.max_gap, duration_from);
  read(entry, "max_watts", source.max_watts);

  const Json columns = entry.value("columns", Json::object());
  const Json missing = entry.value("missing", Json::object());
  power.merge(entry.value("power", std::set<std::string>()));
  Names names;
  for (const auto& [name, headers] : columns.items()) {
    const bool is_power = power.contains(name) || name.starts_with("mains") || name.starts_with("reactive") ||
                          name.starts_with("apparent");
    source.columns.push_back({.name = name,
                              .headers = headers.is_array() ? headers.get<Names>() : Names{headers},
                              .quantity = is_power ? Quantity::power : Quantity::weather});
    read(missing, name.c_str(), source.columns.back().missing);
    names.push_back(name);
  }
  for (const auto& [name, unused] : missing.items()) {
    if (columns.contains(name)) continue;
    throw InputError("missing.{}: this source has no such column; did you mean \"{}\"?", name,
                     nearest_name(name, names));
  }
  return source;
}

Source source_from_options(const std::filesystem::path& file, const Json& options) {
  Json entry{{"file", file.string()}};
  entry.update(options);
  Source source = source_from(entry, {}, "");
  source.wording = Wording::flags;
  return source;
}

HomeSpec::HomeSpec(const Json& entry, const Names& targets, const std::filesystem::path& data_dir) {
  read(entry, "timezone", home.timezone, zone_from);
  read(entry, "step", home.step, duration_from);
  read(entry, "from", home.from, day_from);
  read(entry, "to", home.to, day_from);
  read(entry, "exclude", exclude, days_from);
  read(entry, "holidays", holidays, holidays_from);

  std::set<std::string> power(targets.begin(), targets.end());
  const Json recipes = entry.value("derived", Json::object());
  for (const auto& [name, recipe] : recipes.items()) {
    const bool reactive = !recipe.contains("sum");
    derived.push_back(
        {name, reactive ? Names{recipe.at("apparent"), recipe.at("active")} : recipe.at("sum").get<Names>(), reactive});
    power.insert(derived.back().operands.begin(), derived.back().operands.end());
  }
  for (const Json& source : entry.at("sources")) {
    home.sources.push_back(in_context(fmt::format("sources[{}]", home.sources.size()),
                                      [&] { return source_from(source, power, data_dir); }));
    for (const SourceColumn& column : home.sources.back().columns) {
      if (recipes.contains(column.name))
        throw InputError("derived.{}: a source has a column of that name too", column.name);
    }
  }
}

void HomeSpec::keep_only(const Names& wanted) {
  std::set<std::string> needed(wanted.begin(), wanted.end());
  for (const DerivedColumn& column : std::views::reverse(derived)) {  // Each may build on those before it.
    if (needed.contains(column.name)) needed.insert(column.operands.begin(), column.operands.end());
  }
  Names provided;
  for (const DerivedColumn& column : derived) provided.push_back(column.name);
  std::erase_if(derived, [&](const DerivedColumn& column) { return !needed.contains(column.name); });
  for (Source& source : home.sources) {
    for (const SourceColumn& column : source.columns) provided.push_back(column.name);
    std::erase_if(source.columns, [&](const SourceColumn& column) { return !needed.contains(column.name); });
  }
  std::erase_if(home.sources, [](const Source& source) { return source.columns.empty(); });
  for (const std::string& name : needed) {
    if (std::ranges::count(provided, name) > 0) continue;
    throw InputError(R"(no source has "{}" among its "columns"; the nearest is "{}")", name,
                     nearest_name(name, provided));
  }
}

bool HomeSpec::is_power(const std::string& name) const {
  for (const Source& source : home.sources) {
    const auto column = std::ranges::find(source.columns, name, &SourceColumn::name);
    if (column != source.columns.end()) return column->quantity == Quantity::power;
  }
  return true;  // Derived.
}

Frame HomeSpec::load() const {
  Frame frame = load_home(home);
  for (const DerivedColumn& column : derived) {
    std::vector<std::span<const float>> terms;
    for (const std::string& name : column.operands) {
      terms.emplace_back(in_context("derived." + column.name, [&] { return std::span(frame.column(name)); }));
    }
    frame.columns[column.name] = column.reactive ? reactive_power(terms[0], terms[1]) : sum_columns(terms);
    if (column.name == "mains") judge_sum_of_loads(frame, home);
  }
  return frame;
}

}  // namespace wattsplit::inline data
