#include "data/table/rows.h"

#include <algorithm>

#include "data/frame.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

/// True of 24-03-01, which is as likely to start with the year as to end with it.
bool has_three_short_parts(std::string_view date) {
  return date.size() >= 8 && date[2] == '-' && date[5] == '-' && (date.size() == 8 || !is_digit(date[8]));
}

/// Nothing if the cell is a number with either mark, or with neither.
std::optional<DecimalMark> mark_shown_by(std::string_view cell) {
  const bool with_point = parse_number(cell, DecimalMark::point).has_value();
  if (with_point == parse_number(cell, DecimalMark::comma).has_value()) return std::nullopt;
  return with_point ? DecimalMark::point : DecimalMark::comma;
}

}  // namespace

RowReader::RowReader(const Source& source, const Layout& layout, std::vector<std::size_t> columns)
    : source_(source),
      layout_(layout),
      columns_(std::move(columns)),
      records_(records_of(source, layout.separator)),
      date_order_(source.date_order),
      decimal_(source.decimal) {}

bool RowReader::next() {
  follows_header_ = false;
  while (records_.next()) {
    if (records_.line() < layout_.first_data_line || records_.cell(0).starts_with('#')) continue;
    time_text_ = records_.cell(layout_.time_column);
    const bool starts_like_a_time = !time_text_.empty() && is_digit(time_text_[0]);
    if (!starts_like_a_time && std::ranges::equal(records_.cells(), layout_.headers)) {
      follows_header_ = true;
      continue;
    }
    if (joins_time()) join_time_text();
    return true;
  }
  return false;
}

std::size_t RowReader::read_plain(const std::function<std::size_t(const PlainRows&)>& visit) {
  const bool is_clear = layout_.separator != ' ' && DecimalMark(layout_.separator) != decimal_ &&
                        std::ranges::count(columns_, layout_.time_column) == 0;
  if (!records_.has_much_left() || !is_clear || joins_time() || layout_.midnight_ends_date || layout_.period_column)
    return 0;
  return read_plain_rows(records_, {&layout_, columns_, date_order_, decimal_}, visit);
}

std::string_view RowReader::joined(std::span<const std::size_t> columns) {
  joined_cells_.clear();
  for (const std::size_t column : columns) joined_cells_.append(column == columns[0] ? "" : ": ").append(cell(column));
  // A name that was typed again must not start a series of its own.
  for (std::size_t at = 0; (at = joined_cells_.find(kNoBreakSpace, at)) != std::string::npos;)
    joined_cells_.replace(at, kNoBreakSpace.size(), 1, ' ');
  return joined_cells_;
}

void RowReader::append_time_cell(std::size_t column) {
  const std::string_view text = cell(column);
  if (std::ranges::count(layout_.day_numbers, column) > 0) {
    joined_time_ += spell_day_number(text).value_or(std::string(text));
    return;
  }
  const std::optional<TimeSpan> span = layout_.spans ? split_span(text) : std::nullopt;
  joined_time_ += span ? span->start : text;
}

void RowReader::join_time_text() {
  joined_time_.clear();
  append_time_cell(layout_.time_column);
  if (layout_.clock_column) {
    joined_time_ += ' ';
    constexpr std::size_t kDigitsOfClock = 4;
    if (layout_.clock_without_colon)
      joined_time_.append(kDigitsOfClock - std::min(kDigitsOfClock, cell(*layout_.clock_column).size()), '0');
    append_time_cell(*layout_.clock_column);
    if (layout_.minute_column) joined_time_.append(":").append(cell(*layout_.minute_column));
  }
  for (std::size_t part = 1; part < layout_.date_parts; ++part) {
    joined_time_.append(1, "-- :"[part - 1]).append(cell(layout_.time_column + part));
  }
  if (layout_.date_parts == 4) joined_time_ += ":00";
  time_text_ = joined_time_;
}

const Stamp* RowReader::parse_and_remember_stamp() {
  stamp_ = parse_any_stamp();
  if (!stamp_) return nullptr;
  if (layout_.midnight_ends_date) {
    if (floor_mod(stamp_->clock, kDay) == 0) stamp_->clock += kDay;
  } else {
    short_cut_.remember(time_text_, *stamp_);
  }
  return &*stamp_;
}

std::optional<Stamp> RowReader::parse_any_stamp() {
  if (!date_order_) {
    const std::optional<Stamp> day_first = parse_stamp(time_text_, DateOrder::dmy);
    if (day_first && !day_first->depends_on_order) return day_first;
    if (!day_first && !parse_stamp(time_text_, DateOrder::mdy)) return std::nullopt;
    date_order_ = search_date_order();
  }
  return parse_stamp(time_text_, *date_order_);
}

DateOrder RowReader::search_date_order() const {
  if (!has_three_short_parts(time_text_)) {
    bool order_matters = false;
    for (RowReader rows(source_, layout_, {}); rows.next();) {
      const std::optional<Stamp> day_first = parse_stamp(rows.time_text(), DateOrder::dmy);
      const std::optional<Stamp> month_first = parse_stamp(rows.time_text(), DateOrder::mdy);
      if (day_first.has_value() != month_first.has_value()) return day_first ? DateOrder::dmy : DateOrder::mdy;
      order_matters |= day_first && day_first->clock != month_first->clock;
    }
    // Those who write dates with dots put the day first.
    if (!order_matters || time_text_.find('.') <= 2) return source_.date_order_in_doubt.value_or(DateOrder::dmy);
  }
  if (source_.date_order_in_doubt) return *source_.date_order_in_doubt;
  throw InputError("{}: nothing in the file tells the day from the month or year in dates like {}; {}", place(),
                   in_quotes(time_text_), source_.advice("date_order", "dmy (day first), mdy (month first) or ymd"));
}

double RowReader::parse_any_number(std::string_view cell, std::size_t column) {
  if (!decimal_ && cell.find_first_of(".,") != std::string_view::npos && is_number(cell)) {
    decimal_ = search_decimal_mark(cell);
  }
  const DecimalMark mark = decimal_.value_or(DecimalMark::point);
  if (const std::optional<double> number = parse_number(cell, mark)) return *number;
  if (means_no_reading(cell)) return kMissing;
  throw InputError("{}: {} under {} is not a number like 1234{}5; correct it, or leave the cell empty", place(),
                   in_quotes(cell), in_quotes(layout_.headers[column]), static_cast<char>(mark));
}

DecimalMark RowReader::search_decimal_mark(std::string_view cell) const {
  if (const std::optional<DecimalMark> mark = mark_shown_by(cell)) return *mark;
  // Those who group thousands with points do not part cells with commas, so there a look at the head is enough.
  const bool likely_point = layout_.separator == ',' && cell.find(',') == std::string_view::npos;
  constexpr std::size_t kLinesOfHead = 4000;
  for (RowReader rows(source_, layout_, {}); rows.next() && (!likely_point || rows.line() <= kLinesOfHead);) {
    for (const std::size_t column : columns_) {
      const std::optional<Measurement> quantity = split_quantity(rows.cell(column));
      if (const auto mark = mark_shown_by(quantity ? quantity->number : rows.cell(column))) return *mark;
    }
  }
  if (likely_point) return DecimalMark::point;
  if (source_.decimal_in_doubt) return *source_.decimal_in_doubt;
  throw InputError(
      "{}: nothing in the file tells whether {} has decimals or thousands; {}, whichever is the file's decimal mark",
      place(), in_quotes(cell), source_.advice("decimal", R"("." or ",")"));
}

void RowReader::check_width() const {
  for (std::size_t column = layout_.headers.size(); column < records_.cells().size(); ++column) {
    if (records_.cell(column).empty()) continue;
    throw InputError("{}: the row has {} cells and the header {}; put quotes around any cell that holds a \"{}\"",
                     place(), records_.cells().size(), layout_.headers.size(), layout_.separator);
  }
}

}  // namespace wattsplit::inline data
