#include "data/table/plain_rows.h"

#include <algorithm>
#include <array>

#include "data/frame.h"
#include "data/table/numbers.h"
#include "data/table/stamps.h"
#include "support/jobs/thread.h"

namespace wattsplit::inline data {
namespace {

constexpr std::size_t kBlockBytes = 1 << 19;
constexpr std::size_t kBlocksUnderWay = 4;

/// Some whole lines, and the rows that were parsed from their front. Its memory is used again and again.
class Block {
 public:
  std::string_view text;  ///< It ends with "\n", unless it is the rest of the file or has no whole line.
  std::string buffer;

  void parse(const PlainForm& form) {
    const Layout& layout = *form.layout;
    const std::size_t last = layout.headers.size() - 1, end = text.rfind('\n') + 1;
    // A row has a separator or an end for each cell, and a stamp of six bytes at the least.
    const std::size_t most_rows = end / (last + 7) + 1;
    if (capacity_ < most_rows) reserve(form, most_rows);
    separator_ = layout.separator;
    const char mark = form.decimal ? static_cast<char>(*form.decimal) : '\0';
    const bool may_start_with_letter = layout.contents[0] == Content::text;  // Otherwise it may be a row of totals.
    const char *at = text.data(), *row_start = at;
    std::size_t row = 0;
    for (; at < text.data() + end && row < capacity_ && *at != '#' && (may_start_with_letter || !is_letter(*at));
         ++row) {
      for (std::size_t column = 0; at != nullptr; ++column) {
        at = values_[column]                ? read_number(at, mark, values_[column][row])
             : column == layout.time_column ? read_stamp(at, text.data() + end, form.date_order, row)
                                            : end_of_cell(at);
        if (at == nullptr || column == last) break;
        at = *at == layout.separator ? at + 1 : nullptr;
      }
      if (at != nullptr && *at == '\r') ++at;
      if (at == nullptr || *at != '\n') break;
      row_start = ++at;
    }
    rows_ = row;
    parsed_bytes_ = row_start - text.data();
  }

  PlainRows rows(const PlainForm& form, std::size_t first_line) const {
    PlainRows rows{first_line, {clocks_.get(), rows_}, utc_offset_};
    rows.columns.reserve(form.number_columns.size());
    for (const std::size_t column : form.number_columns) rows.columns.emplace_back(values_[column].get(), rows_);
    return rows;
  }

  /// The text after the first `rows`.
  std::string_view after(std::size_t rows) const {
    if (rows == rows_) return text.substr(parsed_bytes_);
    std::size_t at = 0;
    for (; rows > 0; --rows) at = text.find('\n', at) + 1;
    return text.substr(at);
  }

 private:
  // Unlike vectors, these are not filled, so the pages that no row needs are never touched.
  void reserve(const PlainForm& form, std::size_t rows) {
    capacity_ = rows;
    clocks_ = std::make_unique_for_overwrite<Seconds[]>(rows);
    values_.resize(form.layout->headers.size());
    for (const std::size_t column : form.number_columns)
      values_[column] = std::make_unique_for_overwrite<double[]>(rows);
  }

  bool ends_cell(char letter) const { return letter == separator_ || letter == '\n' || letter == '\r'; }

  // Each of these gives the end of the cell that starts `at`, or null if it is not plain.

  const char* end_of_cell(const char* at) const {
    while (!ends_cell(*at) && *at != '"') ++at;
    return *at == '"' ? nullptr : at;
  }

  const char* read_number(const char* at, char mark, double& number) const {
    if (is_digit(*at)) return scan_short_number(at, kLongestShortNumber, mark, number);
    number = kMissing;
    if (*at != '-') return at;  // An empty cell; anything else is not followed by a separator.
    at = is_digit(at[1]) ? scan_short_number(at + 1, kLongestShortNumber - 1, mark, number) : nullptr;
    number = -number;
    return at;
  }

  const char* read_stamp(const char* at, const char* limit, std::optional<DateOrder> order, std::size_t row) {
    const Stamp* stamp = row > 0 && stamp_length_ < limit - at ? short_cut_.recall({at, at + stamp_length_}) : nullptr;
    if (stamp != nullptr) {
      clocks_[row] = stamp->clock;
      return at + stamp_length_;
    }
    const char* end = end_of_cell(at);
    if (end == nullptr || end == at || !is_digit(*at) || end[-1] <= ' ') return nullptr;
    const std::optional<Stamp> parsed = parse_stamp({at, end}, order.value_or(DateOrder::dmy));
    if (!parsed || parsed->rounded || (!order && parsed->depends_on_order)) return nullptr;
    if (row == 0) utc_offset_ = parsed->utc_offset;
    if (parsed->utc_offset != utc_offset_) return nullptr;
    short_cut_.remember({at, end}, *parsed);
    stamp_length_ = end - at;
    clocks_[row] = parsed->clock;
    return end;
  }

  char separator_ = ',';
  std::size_t capacity_ = 0;
  std::size_t rows_ = 0;
  std::size_t parsed_bytes_ = 0;
  std::unique_ptr<Seconds[]> clocks_;
  std::vector<std::unique_ptr<double[]>> values_;  ///< By column; null unless it is wanted.
  std::optional<Seconds> utc_offset_;
  StampShortCut short_cut_;
  std::ptrdiff_t stamp_length_ = 0;
};

}  // namespace

std::size_t read_plain_rows(RecordReader& records, const PlainForm& form,
                            const std::function<std::size_t(const PlainRows&)>& visit) {
  std::array<Block, kBlocksUnderWay> blocks;
  std::array<std::future<void>, kBlocksUnderWay> parsed;  // They end first, and so wait before the blocks go.
  std::size_t started = 0, done = 0, rows = 0;
  std::string unread;
  // One block at first and more as they prove plain, so that little is wasted on a file that is not.
  for (bool is_plain = true; is_plain; ++done) {
    for (; started < done + std::min(done + 1, kBlocksUnderWay); ++started) {
      Block& block = blocks[started % kBlocksUnderWay];
      block.text = records.take_lines(block.buffer, kBlockBytes);
      parsed[started % kBlocksUnderWay] = jobs::start_thread([&] { block.parse(form); });
    }
    parsed[done % kBlocksUnderWay].get();
    const Block& block = blocks[done % kBlocksUnderWay];
    const PlainRows plain = block.rows(form, records.next_line() + rows);
    const std::size_t taken = plain.clocks.empty() ? 0 : visit(plain);
    rows += taken;
    unread = block.after(taken);
    is_plain = taken > 0 && unread.empty() && records.next_line() + rows <= kMaxLines;
  }
  for (; done < started; ++done) unread += blocks[done % kBlocksUnderWay].text;
  records.give_back(unread, rows);
  return rows;
}

}  // namespace wattsplit::inline data
