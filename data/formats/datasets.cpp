// The data sets that come as CSV tables: AMPds2, REFIT and Pecan Street's Dataport.

#include <algorithm>
#include <array>

#include "data/formats/formats.h"
#include "data/formats/houses.h"
#include "data/table/rows.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr auto kAmpdsMeters = std::to_array<std::array<std::string_view, 2>>({
    {"WHE", "mains"},          {"RSE", "rental_suite"},  {"GRE", "garage"},       {"MHE", "main_house"},
    {"B1E", "north_bedroom"},  {"B2E", "south_bedroom"}, {"BME", "basement"},     {"CDE", "clothes_dryer"},
    {"CWE", "clothes_washer"}, {"DNE", "dining_room"},   {"DWE", "dishwasher"},   {"EBE", "workbench"},
    {"EQE", "equipment"},      {"FGE", "fridge"},        {"FRE", "furnace_fan"},  {"HPE", "heat_pump"},
    {"HTE", "hot_water"},      {"OFE", "office"},        {"OUE", "outside_plug"}, {"TVE", "tv"},
    {"UTE", "utility_room"},   {"WOE", "oven"},          {"UNE", "unmetered"},
});

std::string ampds_label(std::string_view code) {
  const auto found = std::ranges::find(kAmpdsMeters, code, [](const auto& meter) { return meter[0]; });
  return found == kAmpdsMeters.end() ? "" : std::string((*found)[1]);
}

/// Electricity_P.csv has a column of watts for each meter, and Electricity_HPE.csv one meter's every quantity.
bool adapt_ampds(TableFile& file) {
  const bool one_meter = column_named(file.layout, {"DPF"}) && column_named(file.layout, {"Pt"});
  if (!column_named(file.layout, {"unix_ts"}) || !(one_meter || column_named(file.layout, {"WHE"}))) return false;
  file.format = "AMPds2";
  file.local_zone = "America/Vancouver";
  file.is_distrusted = [](const RowReader& rows) { return rows.time_text().starts_with('+'); };  // It was imputed.
  const std::string name = file.source.file.filename().string();
  const std::string code = name.substr(name.rfind('_') + 1, name.find('.') - name.rfind('_') - 1);
  for (Channel& channel : file.channels) {
    const std::string& quantity = one_meter ? channel.header : code;
    const bool is_total = quantity.size() == 2 && quantity[1] == 't';
    const std::string_view symbol = std::string_view(quantity).substr(0, is_total ? 1 : 3);
    channel.measure = symbol == "Q" ? Measure::reactive : symbol == "S" ? Measure::apparent : Measure::active;
    if (symbol == "V" || symbol == "I" || symbol == "f" || symbol.ends_with("PF")) {
      channel.measure = Measure::other;
      continue;
    }
    channel.unit = is_total ? Unit::wh : Unit::w;
    channel.cumulative = is_total;
    if (!one_meter || quantity == "P") channel.label = ampds_label(one_meter ? code : channel.header);
  }
  return true;
}

// What Appliance1 to Appliance9 measured in houses 1 to 21 when the study began. There is no house 14.
constexpr auto kRefitAppliances = std::to_array<std::string_view>({
    "fridge freezer freezer dryer washer dishwasher computer tv heater",
    "fridge washer dishwasher tv microwave toaster hifi kettle fan",
    "toaster fridge freezer dryer dishwasher washer tv microwave kettle",
    "fridge freezer fridge washer washer computer tv microwave kettle",
    "fridge dryer washer dishwasher computer tv microwave kettle toaster",
    "freezer washer dishwasher computer tv microwave kettle toaster computer",
    "fridge freezer freezer dryer washer dishwasher tv toaster kettle",
    "fridge freezer dryer washer toaster computer tv microwave kettle",
    "fridge washer washer dishwasher tv microwave kettle hifi heater",
    "blender freezer freezer fridge washer dishwasher tv microwave mixer",
    "fridge fridge washer dishwasher computer microwave kettle router hifi",
    "fridge tv microwave kettle toaster tv",
    "tv unknown washer dishwasher dryer tv computer microwave kettle",
    "",
    "fridge dryer washer dishwasher computer tv microwave kettle toaster",
    "fridge fridge heater heater washer dishwasher computer tv dehumidifier",
    "freezer fridge dryer washer computer tv microwave kettle plugs",
    "fridge freezer fridge washer washer dishwasher computer tv microwave",
    "fridge washer tv microwave kettle toaster breadmaker lamp hifi",
    "fridge freezer dryer washer dishwasher computer tv microwave kettle",
    "fridge dryer washer dishwasher mixer tv kettle vivarium pump",
});

bool adapt_refit(TableFile& file) {
  const std::optional<std::size_t> unix_time = column_named(file.layout, {"Unix"});
  if (!unix_time || !column_named(file.layout, {"Aggregate"}) || !column_named(file.layout, {"Appliance1"}))
    return false;
  file.format = "REFIT";
  file.local_zone = "Europe/London";
  if (!file.source.time) {
    file.layout.time_column = *unix_time;
    file.layout.clock_column.reset();
  }
  // Its first kettle of each day shows that the logger went over to the wall clock then, also in the Unix times.
  if (!file.source.wall_clock_from) file.source.wall_clock_from = parse_date("2014-10-01");
  if (const std::optional<std::size_t> issues = column_named(file.layout, {"Issues"}))
    file.is_distrusted = [column = *issues](const RowReader& rows) { return rows.cell(column) == "1"; };
  const std::optional<int> named = number_after(file.source.file.filename().string(), "house");
  const int house = named ? choose_house(file.source, {*named}) : file.source.house.value_or(0);
  const bool known = house >= 1 && house <= std::ssize(kRefitAppliances);
  const std::vector<std::string_view> appliances = words_of(known ? kRefitAppliances[house - 1] : "");
  for (Channel& channel : file.channels) {
    const int number = number_after(channel.header, "appliance").value_or(0);
    if (number >= 1 && number <= std::ssize(appliances)) channel.label = appliances[number - 1];
    if (simplified(channel.header) == "aggregate") channel.label = "mains";
    if (is_electric(channel.measure)) channel.unit = Unit::w;
    channel.max_gap = 2 * kMinute;
  }
  return true;
}

/// Skims the file for its houses, keeps to one, and unlists the circuits that it does not have.
void keep_to_house(TableFile& file, std::size_t id_column) {
  std::set<int> houses;
  std::vector<bool> filled(file.channels.size());
  std::string id;
  bool is_ours = false;
  for (RowReader rows(file.source, file.layout, {}); rows.next();) {
    if (rows.cell(id_column) != id) {
      id = rows.cell(id_column);
      const std::optional<int> house = whole_number(id);
      if (house) houses.insert(*house);
      is_ours = house && house == file.source.house.value_or(*house);
      if (is_ours) file.only = {id_column, id};
    }
    for (std::size_t i = 0; is_ours && i < filled.size(); ++i) filled[i] = filled[i] || !rows.cell(i).empty();
  }
  choose_house(file.source, houses);
  for (std::size_t i = 0; i < filled.size(); ++i) file.channels[i].listed &= filled[i];
}

bool adapt_dataport(TableFile& file) {
  const std::optional<std::size_t> id_column = column_named(file.layout, {"dataid"});
  if (!id_column || !column_named(file.layout, {"localminute", "local_15min", "localhour"})) return false;
  file.format = "Dataport";
  file.local_zone = "America/Chicago";
  file.hold_in_memory();
  keep_to_house(file, *id_column);
  file.channels[*id_column].listed = false;
  const std::optional<std::size_t> use = column_named(file.layout, {"use"});
  const std::optional<std::size_t> grid = column_named(file.layout, {"grid"});
  const auto has = [&](std::optional<std::size_t> column) { return column && file.channels[*column].listed; };
  for (Channel& channel : file.channels) {
    const std::string name = lower_case(channel.header);
    if (name == "leg1v" || name == "leg2v") {
      channel.measure = Measure::other;
      continue;
    }
    channel.measure = Measure::active;
    channel.unit = Unit::kw;
    if (!channel.listed) continue;
    // What the house uses is what it draws from the grid and what its panels make.
    const bool in_mains = has(use) ? name == "use" : has(grid) && (name == "grid" || name.starts_with("solar"));
    channel.label = in_mains ? "mains" : name.substr(0, name.find_last_not_of("0123456789") + 1);
  }
  return true;
}

}  // namespace

bool adapt_dataset(TableFile& file) {
  const auto may_be = [&](Dataset dataset) { return file.source.dataset.value_or(dataset) == dataset; };
  return (may_be(Dataset::ampds2) && adapt_ampds(file)) || (may_be(Dataset::refit) && adapt_refit(file)) ||
         (may_be(Dataset::dataport) && adapt_dataport(file));
}

}  // namespace wattsplit::inline data
