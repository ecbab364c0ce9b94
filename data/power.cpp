#include "data/power.h"

#include <algorithm>
#include <cmath>

#include "data/text.h"
#include "support/error.h"

namespace wattsplit {
namespace {

Unit unit_of(const Source& source, const std::string& header, std::optional<Unit> stated,
             std::vector<std::string>& notes) {
  const Unit unit = source.unit.value_or(stated.value_or(Unit::w));
  if (stated && *stated != source.unit.value_or(Unit::w)) {
    notes.push_back(fmt::format("{}: read {} as {}, {}", source.file.string(), in_quotes(header), unit_name(unit),
                                source.unit ? "as \"unit\" says, though the header says otherwise"
                                            : "as the header says; \"unit\" overrides that"));
  }
  return unit;
}

/// True if the values rise time and again, never fall, and start far above what they gain in a step.
bool is_counter(const Column& values) {
  float first = kMissing;
  float last = kMissing;
  float rises = 0;
  for (const float value : values) {
    if (std::isnan(value)) continue;
    if (value < last) return false;
    rises += value > last ? 1 : 0;
    if (std::isnan(first)) first = value;
    last = value;
  }
  return rises >= 500 || (rises >= 10 && first > 50 * (last - first) / rises);
}

}  // namespace

PowerReadings::PowerReadings(const Source& source, const SourceColumn& column, const Table& table, std::size_t first,
                             std::vector<std::string>& notes)
    : source_(&source),
      table_(&table),
      terms_(std::span(table.columns).subspan(first, column.headers.size())),
      interval_(usual_interval(table.times)),
      end_row_(table.times.size()) {
  for (std::size_t i = first; i < first + terms_.size(); ++i) {
    units_.push_back(unit_of(source, table.headers[i], table.units[i], notes));
    if (is_energy(units_.back()) && is_counter(table.columns[i])) {
      throw InputError("{}: {} only ever rises, like a meter's running total; give the energy used in each interval",
                       source.file.string(), in_quotes(table.headers[i]));
    }
  }
  while (first_row_ < end_row_ && std::isnan(watts(first_row_, 1))) ++first_row_;
  while (first_row_ < end_row_ && std::isnan(watts(end_row_ - 1, 1))) --end_row_;
}

double PowerReadings::watts(std::size_t row, Seconds duration) const {
  double sum = 0;
  for (std::size_t i = 0; i < terms_.size(); ++i) sum += to_watts(terms_[i][row], units_[i], duration);
  return sum;
}

void PowerReadings::add_to(PowerAverager& averager, Seconds usual) const {
  const std::vector<std::int32_t> durations =
      reading_durations(table_->times, interval_ > 0 ? interval_ : usual, std::ranges::any_of(units_, is_energy));
  for (std::size_t row = first_row_; row < end_row_; ++row) {
    const double power = watts(row, durations[row]);
    if (!std::isnan(power)) averager.add(table_->times[row], durations[row], power);
  }
}

}  // namespace wattsplit
