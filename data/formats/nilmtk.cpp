// NILMTK's HDF5: a pandas table at /buildingN/elec/meterM/table for each meter, with an index of UTC times and arrays
// of values. The names of those values, and which appliance is on which meter, are pickled in attributes.

#include <algorithm>
#include <cmath>
#include <utility>

#include "data/formats/formats.h"
#include "data/formats/hdf5.h"
#include "data/formats/houses.h"
#include "data/formats/pickle.h"
#include "data/frame.h"
#include "data/table/records.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

/// One of a meter's columns, such as ("power", "active"), and where it is.
struct Measurement {
  std::string table;
  std::string field;
  std::size_t element = 0;
  std::string quantity;
  std::string type;
};

/// The building's entry for that meter; of kind `none` if it has none.
const PickleValue& meter_entry(const PickleValue& building, int meter) {
  const std::vector<const PickleValue*>& items = building["elec_meters"].items;
  for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
    if (items[i]->number == meter) return *items[i + 1];
  }
  return building["elec_meters"]["no such meter"];
}

/// The meters whose sum is the mains. A house may have been measured twice over; then the last kind of device counts.
std::set<int> site_meters(const PickleValue& building, const std::set<int>& meters) {
  std::set<int> site;
  std::string device;
  for (const int meter : meters) {
    const PickleValue& entry = meter_entry(building, meter);
    if (entry["site_meter"].number == 0 || entry["disabled"].number != 0) continue;
    if (std::exchange(device, entry["device_model"].text) != entry["device_model"].text) site.clear();
    site.insert(meter);
  }
  return site;
}

/// The type of the meter's dominant appliance, or else of its first, or else "meterN".
std::string appliance_on(const PickleValue& building, int meter) {
  std::string type;
  for (const PickleValue* appliance : building["appliances"].items) {
    const bool is_on_it = std::ranges::count((*appliance)["meters"].items, meter, &PickleValue::number) > 0;
    if (is_on_it && (type.empty() || (*appliance)["dominant_appliance"].number != 0)) type = (*appliance)["type"].text;
  }
  return type.empty() ? fmt::format("meter{}", meter) : type;
}

Channel channel_of(const Measurement& measurement, const PickleValue& device) {
  Channel channel{.measure = Measure::other};
  if (measurement.quantity == "power" || measurement.quantity.ends_with("energy")) {
    channel.measure = measure_in_header(measurement.type);
    channel.unit = measurement.quantity == "power" ? Unit::w : Unit::kwh;
    channel.cumulative = measurement.quantity == "cumulative energy";
  }
  const double longest = device["max_sample_period"].number;
  if (longest >= 1 && longest <= kDay) channel.max_gap = static_cast<Seconds>(longest);
  return channel;
}

class NilmtkHouse : public Recording {
 public:
  explicit NilmtkHouse(const Source& source) : file_(source.file), name_(source.file.string()) {
    const std::string building = fmt::format("/building{}", choose_house(source, numbered("/", "building")));
    place = fmt::format("{}, {}", name_, building.substr(1));
    format = "NILMTK HDF5";
    const Pickle dataset = unpickle("/", "metadata");
    const Pickle house = unpickle(building, "metadata");
    if (!dataset.root()["timezone"].text.empty()) local_zone = dataset.root()["timezone"].text;

    const std::set<int> meters = numbered(building + "/elec", "meter");
    const std::set<int> site = site_meters(house.root(), meters);
    const std::vector<int> numbers(meters.begin(), meters.end());
    std::vector<Channel> names;
    names.reserve(meters.size());
    for (const int meter : meters) {
      names.push_back({.label = site.contains(meter) ? "mains" : appliance_on(house.root(), meter)});
    }
    name_by_labels(names, numbers);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const std::string& model = meter_entry(house.root(), numbers[i])["device_model"].text;
      add_meter(fmt::format("{}/elec/meter{}/table", building, numbers[i]), names[i],
                dataset.root()["meter_devices"][model]);
    }
  }

  void read(std::span<const Wanted> wanted, const Zone&, RowBatches& batches, ReadLog& log) const override {
    std::set<std::string> counted;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const std::optional<std::size_t> channel = find(wanted[i].header);
      if (!channel) continue;
      const Measurement& measurement = measurements_[*channel];
      const std::size_t rows = file_.rows(measurement.table);
      if (rows > kMaxLines)
        throw InputError("{}: {} is past the limit of {} rows", name_, measurement.table, kMaxLines);
      log.rows += counted.insert(measurement.table).second ? rows : 0;
      Table& table = batches.table(i, 1);
      for (std::size_t first = 0; first < rows; first += RowBatches::kRows) {
        append_rows(measurement, first, std::min(RowBatches::kRows, rows - first), wanted[i].missing, table, log);
        if (batches.is_ready(table)) batches.pass_on(i);
      }
    }
  }

 private:
  std::set<int> numbered(const std::string& group, std::string_view prefix) const {
    std::set<int> numbers;
    for (const std::string& child : file_.children(group)) {
      if (const std::optional<int> number = number_after(child, prefix)) numbers.insert(*number);
    }
    return numbers;
  }

  /// An attribute that is absent reads as None.
  Pickle unpickle(const std::string& object, const std::string& attribute) const {
    const std::string bytes = file_.attribute(object, attribute).value_or("N.");
    try {
      return Pickle(bytes);
    } catch (const InputError& error) {
      throw InputError("{}: {} of {}: {}", name_, attribute, object, error.what());
    }
  }

  std::vector<Measurement> measurements_in(const std::string& table) const {
    std::vector<Measurement> found;
    for (int block = 0;; ++block) {
      const std::string field = fmt::format("values_block_{}", block);
      const Pickle names = unpickle(table, field + "_kind");
      if (names.root().items.empty()) return found;
      for (std::size_t element = 0; element < names.root().items.size(); ++element) {
        const std::vector<const PickleValue*>& pair = names.root().items[element]->items;
        if (pair.size() == 2) found.push_back({table, field, element, pair[0]->text, pair[1]->text});
      }
    }
  }

  /// The meter's name goes to its active power or, failing that, its apparent power. The other columns are named like
  /// "kettle (reactive power)".
  void add_meter(const std::string& table, const Channel& name, const PickleValue& device) {
    std::vector<Measurement> all = measurements_in(table);
    std::ranges::sort(all, {}, [](const Measurement& one) {
      return std::tuple(one.quantity != "power", one.type != "active", one.type != "apparent", one.field, one.element);
    });
    for (const Measurement& measurement : all) {
      Channel& channel = channels.emplace_back(channel_of(measurement, device));
      const bool is_main = &measurement == all.data();
      const std::string what = measurement.type + (measurement.type.empty() ? "" : " ") + measurement.quantity;
      channel.header = is_main ? name.header : fmt::format("{} ({})", name.header, what);
      channel.label = is_main ? name.label : "";
      measurements_.push_back(measurement);
    }
  }

  void append_rows(const Measurement& measurement, std::size_t first, std::size_t count, std::optional<double> missing,
                   Table& table, ReadLog& log) const {
    const std::string kind = file_.attribute(measurement.table, "index_kind").value_or("");
    const std::int64_t ticks = kind.ends_with("[s]")    ? 1
                               : kind.ends_with("[ms]") ? 1'000
                               : kind.ends_with("[us]") ? 1'000'000
                                                        : 1'000'000'000;
    const Hdf5File::Rows rows = file_.read(measurement.table, measurement.field, measurement.element, first, count);
    for (std::size_t row = 0; row < count; ++row) {
      const Seconds time = rows.index[row] / ticks + (2 * (rows.index[row] % ticks) >= ticks ? 1 : 0);
      // Rows that were never written read as zeros.
      if (time <= 0 || time >= kEndOfLastYear) {
        throw InputError("{}: row {} of {} has no time from 1970 to {}", name_, first + row, measurement.table,
                         kLastYear);
      }
      log.rounded_rows += rows.index[row] % ticks != 0 ? 1 : 0;
      const double value = rows.values[row];
      table.times.push_back(time);
      table.columns[0].push_back(value == missing || std::isinf(value) ? kMissing : value);
    }
  }

  Hdf5File file_;
  std::string name_;
  std::vector<Measurement> measurements_;  ///< For each channel.
};

}  // namespace

std::unique_ptr<Recording> open_nilmtk(const Source& source) { return std::make_unique<NilmtkHouse>(source); }

}  // namespace wattsplit::inline data
