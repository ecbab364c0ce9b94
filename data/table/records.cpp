#include "data/table/records.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr std::string_view kByteOrderMark = "\uFEFF";

/// The place of the quote that closes the one at `open`; text.size() if there is none. A doubled quote closes nothing.
std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t at = text.find('"', open + 1);
  while (at != std::string_view::npos && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return std::min(at, text.size());
}

constexpr int kWindow = 48;

/// Bit i is set if text[i], of the next kWindow bytes, ends a cell.
std::uint64_t cell_ends(const char* text, char separator) {
  std::uint64_t ends = 0;
#ifdef __SSE2__
  for (int i = 0; i < kWindow; i += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text + i));
    const auto equal_to = [&](char c) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)); };
    ends |= std::uint64_t(_mm_movemask_epi8(equal_to(separator) | equal_to('\n') | equal_to('\r'))) << i;
  }
#else
  for (int i = 0; i < kWindow; ++i)
    ends |= std::uint64_t(text[i] == separator || text[i] == '\n' || text[i] == '\r') << i;
#endif
  return ends;
}

/// True of spaces, quotes and bytes past ASCII.
constexpr bool is_low(char c) { return static_cast<signed char>(c) <= '"'; }

std::string_view unquoted(std::string_view cell) {
  cell = trimmed(cell);
  if (cell.starts_with("=\"")) cell.remove_prefix(1);  // ="0123" keeps a spreadsheet from taking it for a number.
  const bool quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
  return quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

}  // namespace

RecordReader::RecordReader(std::filesystem::path file, char separator)
    : file_(std::move(file)), separator_(separator), bytes_(file_), buffer_(kMaxLineBytes) {
  refill();
  check_start();
}

RecordReader::RecordReader(std::filesystem::path file, char separator, std::string_view top, std::size_t first_line)
    : file_(std::move(file)), separator_(separator), unread_(top), at_end_(true), next_line_(first_line) {
  check_start();
}

RecordReader records_of(const Source& source, char separator) {
  return source.lines ? RecordReader(source.file, separator, source.lines->text, source.lines->first)
                      : RecordReader(source.file, separator);
}

void RecordReader::check_start() {
  consume(unread_, kByteOrderMark);
  if (unread_.substr(0, 1024).find('\0') != std::string_view::npos) {
    throw InputError("{}: this is neither text nor a kind of file that is read; save it as CSV", file_.string());
  }
}

std::string RecordReader::place() const { return fmt::format("{}, line {}", file_.string(), line_); }

bool RecordReader::next() {
  while (!unread_.empty() || !at_end_) {
    line_ = next_line_;
    if (bytes_ && line_ > kMaxLines)
      throw InputError("{}: past the limit of {} lines; split the file", place(), kMaxLines);
    if (!split_plain_row() && !split_row()) {
      refill();
    } else if (!std::ranges::all_of(cells_, &std::string_view::empty)) {
      return true;
    }
  }
  return false;
}

bool RecordReader::split_plain_row() {
  const char* const limit = unread_.data() + unread_.size();
  const char separator = separator_;
  const char* start = unread_.data();
  cells_.clear();
  // One byte more than the window is kept in reach, for the "\n" of "\r\n".
  for (const char* at = start; limit - at > kWindow; at += kWindow) {
    for (std::uint64_t ends = cell_ends(at, separator); ends != 0; ends &= ends - 1) {
      const char* const end = at + std::countr_zero(ends);
      // A cell that may need trimming or unquoting takes the long way.
      if (start == end ? separator == ' ' : (is_low(start[0]) || start[0] == '=' || is_low(end[-1]))) return false;
      cells_.emplace_back(start, end);
      start = end + 1;
      if (*end == separator) continue;
      unread_ = {start + (end[0] == '\r' && end[1] == '\n' ? 1 : 0), limit};
      ++next_line_;
      return true;
    }
  }
  return false;
}

bool RecordReader::split_row() {
  const std::string_view text = unread_;
  const char separator = separator_;
  cells_.clear();
  std::size_t lines = 1;
  std::size_t at = 0;
  for (bool more_cells = true; more_cells; ++at) {
    const std::size_t start = at;
    while (at < text.size() && text[at] == ' ') ++at;
    if (at < text.size() && text[at] == '"') {
      at = closing_quote(text, at);
      if (at == text.size() && at_end_) throw InputError("{}: a quote (\") is never closed", place());
      lines += std::ranges::count(text.substr(start, at - start), '\n');
    }
    while (at < text.size() && text[at] != separator && text[at] != '\n' && text[at] != '\r') ++at;
    cells_.push_back(unquoted(text.substr(start, at - start)));
    more_cells = at < text.size() && text[at] == separator;
  }
  // `at` is now just past the line's end, which may be the first half of "\r\n".
  if (at >= text.size() && !at_end_) return false;
  if (at < text.size() && text[at - 1] == '\r' && text[at] == '\n') ++at;
  unread_.remove_prefix(std::min(at, text.size()));
  next_line_ += lines;
  return true;
}

std::string_view RecordReader::take_lines(std::string& buffer, std::size_t size) {
  buffer.resize(size);
  std::size_t filled = unread_.copy(buffer.data(), size);
  unread_.remove_prefix(filled);
  for (std::size_t count = 1; filled < size && count > 0; filled += count)
    count = bytes_->read(std::span(buffer).subspan(filled));
  const std::string_view text(buffer.data(), filled);
  const std::size_t last_end = text.rfind('\n');
  if (filled < size || last_end == std::string_view::npos) return text;
  give_back(text.substr(last_end + 1), 0);
  return text.substr(0, last_end + 1);
}

void RecordReader::give_back(std::string_view text, std::size_t lines) {
  given_back_ = std::string(text).append(unread_);
  unread_ = given_back_;
  next_line_ += lines;
}

void RecordReader::refill() {
  const std::size_t kept = unread_.size();
  if (kept >= buffer_.size()) {
    throw InputError("{}: longer than the limit of {} bytes; is a quote left open?", place(), kMaxLineBytes);
  }
  if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
  const std::size_t count = bytes_->read(std::span(buffer_).subspan(kept));
  at_end_ = count == 0;
  unread_ = {buffer_.data(), kept + count};
}

}  // namespace wattsplit::inline data
