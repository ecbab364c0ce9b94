// NEM12, the Australian market's format for interval data (AEMO's Meter Data File Format). A 200 record names a
// channel, each 300 record below it holds a day, and 400 records give the quality of parts of that day.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "data/containers/containers.h"
#include "data/containers/csv_text.h"
#include "data/formats/houses.h"
#include "data/table/numbers.h"
#include "data/table/records.h"
#include "data/table/sample.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr std::size_t kRowsOfOpening = 10;
constexpr Seconds kMarketOffset = 10 * kHour;  // In every state, all year.

/// The line of its first record, or 0 if these are not the first rows of NEM12. Not every file has a 100 record.
std::size_t first_line_of_nem12(const Sample& sample) {
  const auto opens = [](const SampleRow& row, const SampleRow& next) {
    return (row.cells[0] == "100" && row.cells.size() >= 2 && row.cells[1].starts_with("NEM1")) ||
           (row.cells[0] == "200" && row.cells.size() > 8 && next.cells[0] == "300" && next.cells.size() > 24);
  };
  const auto first = std::ranges::adjacent_find(sample.rows, opens);
  return first == sample.rows.end() ? 0 : first->line;
}

class Nem12 {
 public:
  void add(const RecordReader& row) {
    const std::string_view record = row.cell(0);
    if (record == "100" && row.cell(1) != "NEM12")
      throw InputError("{}: this is {}, which has only a reading for each bill; ask for NEM12", row.place(),
                       in_quotes(row.cell(1)));
    if (record == "200") open_channel(row);
    if (record == "300") add_day(row);
    if (record == "400") mark_quality(row);
    // A title may stand between the records, but a row that starts with a digit is meant as one.
    if (!record.empty() && is_digit(record[0]) && (record.size() != 3 || !record.ends_with("00")))
      throw InputError("{}: {} is not a kind of NEM12 record", row.place(), in_quotes(record));
  }

  std::string text(const std::filesystem::path& file) const {
    CsvText csv(file);
    csv.row("start", "register", "value", "unit", "NMI");
    const bool has_several_sites =
        !channels_.empty() && channels_.begin()->first.first != channels_.rbegin()->first.first;
    for (const auto& [key, channel] : channels_) {
      const auto& [site, suffix] = key;
      const std::string_view role = suffix[0] == 'E' ? "Import " : suffix[0] == 'B' ? "Export " : "";
      const std::string name = fmt::format("{}{}{}", has_several_sites ? site + ' ' : "", role, suffix);
      for (const auto& [midnight, values] : channel.days) {
        const std::string date = format_date(midnight / kDay);
        for (std::size_t i = 0; i < values.size(); ++i) {
          const auto minutes = i * (kDay / kMinute) / values.size();
          csv.row(fmt::format("{}T{:02}:{:02}+{}:00", date, minutes / 60, minutes % 60, kMarketOffset / kHour), name,
                  values[i], channel.unit, site);
        }
      }
    }
    return std::move(csv.text);
  }

 private:
  struct MarketChannel {
    std::string unit;
    std::map<Seconds, std::vector<std::string>> days;
  };

  void open_channel(const RecordReader& row) {
    const int minutes = whole_number(row.cell(8)).value_or(0);
    if (minutes <= 0 || kDay % (minutes * kMinute) != 0 || row.cell(4).empty())
      throw InputError("{}: a 200 record needs a suffix such as E1 in cell 5, and the interval's minutes in cell 9",
                       row.place());
    per_day_ = kDay / (minutes * kMinute);
    channel_ = &channels_[{std::string(row.cell(1)), std::string(row.cell(4))}];
    if (!channel_->unit.empty() && lower_case(channel_->unit) != lower_case(row.cell(7)))
      throw InputError("{}: the unit of {} changes; split the file there", row.place(), in_quotes(row.cell(4)));
    if (row.cell(4).starts_with('E') && !unit_in_header(std::string(row.cell(7))))
      throw InputError("{}: the unit of {} in cell 8 is {}, and not one such as KWH", row.place(),
                       in_quotes(row.cell(4)), in_quotes(row.cell(7)));
    channel_->unit = row.cell(7);
    day_ = nullptr;
  }

  // A day that comes again is a correction.
  void add_day(const RecordReader& row) {
    constexpr std::size_t kMostReadings = 6'000'000;
    const std::optional<Stamp> date = parse_stamp(row.cell(1), DateOrder::dmy);
    if (channel_ == nullptr || !date)
      throw InputError("{}: a 300 record needs a date, and a 200 record above it", row.place());
    const std::string_view quality = row.cell(2 + per_day_);
    if (row.cells().size() < 2 + per_day_ || (!quality.empty() && !is_letter(quality[0])) ||
        (!row.cell(1 + per_day_).empty() && is_letter(row.cell(1 + per_day_)[0])))
      throw InputError("{}: the day does not have the {} readings that its 200 record promises", row.place(), per_day_);
    readings_ += per_day_;
    if (readings_ > kMostReadings) throw InputError("{}: past the limit of {} readings", row.place(), kMostReadings);
    day_ = &channel_->days[date->clock];
    day_->assign(row.cells().begin() + 2, row.cells().begin() + 2 + static_cast<std::ptrdiff_t>(per_day_));
    for (std::string& value : *day_) {
      std::ranges::replace(value, ',', '.');  // The format has no groups of thousands.
      if (!is_number(value) && !means_no_reading(value))
        throw InputError("{}: {} is not a number", row.place(), in_quotes(value));
    }
    if (quality.starts_with('N')) std::ranges::fill(*day_, "");
  }

  /// N marks null data, which is written as 0. Substitutes and estimates are what the bill is made from, and stay.
  void mark_quality(const RecordReader& row) {
    const int first = whole_number(row.cell(1)).value_or(0), last = whole_number(row.cell(2)).value_or(0);
    if (day_ == nullptr || first < 1 || last < first || last > std::ssize(*day_))
      throw InputError("{}: a 400 record needs a range of the intervals in the day above it", row.place());
    if (row.cell(3).starts_with('N')) std::fill(day_->begin() + first - 1, day_->begin() + last, "");
  }

  std::map<std::pair<std::string, std::string>, MarketChannel> channels_;  ///< By the site's NMI and the suffix.
  MarketChannel* channel_ = nullptr;
  std::vector<std::string>* day_ = nullptr;
  std::size_t per_day_ = 0;
  std::size_t readings_ = 0;
};

}  // namespace

std::optional<std::string> nem12_as_csv(const Source& source, std::string_view top) {
  const std::vector<Sample> samples = read_samples(source.file, top, kRowsOfOpening);
  const auto sample = std::ranges::find_if(samples, first_line_of_nem12);
  if (sample == samples.end()) return std::nullopt;
  Nem12 file;
  const std::size_t first_line = first_line_of_nem12(*sample);
  for (RecordReader row = records_of(source, sample->separator); row.next();) {
    if (row.line() >= first_line) file.add(row);
  }
  return file.text(source.file);
}

}  // namespace wattsplit::inline data
