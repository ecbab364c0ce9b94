#pragma once

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "data/load.h"
#include "tests/helpers.h"

namespace wattsplit {

inline constexpr Seconds kNewYear = 1704067200;  ///< 2024-01-01 00:00 UTC.

/// Matches a column with these values, and with NaN exactly where they have it.
inline auto has_values(const Column& expected) {
  return testing::Pointwise(testing::NanSensitiveFloatNear(1e-3F), expected);
}

inline Column rows_of(const Column& column, std::size_t first, std::size_t count) {
  return {column.begin() + std::ptrdiff_t(first), column.begin() + std::ptrdiff_t(first + count)};
}

/// The mains from the first power reading to the last.
inline Column mains_of(const Frame& frame) {
  return rows_of(frame.column("mains"), frame.span_begin, frame.span_end - frame.span_begin);
}

/// A file with a row every `interval` from `start` on. NaN leaves the row out.
inline std::string series(Seconds interval, const Column& values, std::string_view header = "power",
                          Seconds start = kNewYear) {
  std::string text = fmt::format("time,{}\n", header);
  for (const float value : values) {
    if (!std::isnan(value)) text += fmt::format("{},{}\n", start, value);
    start += interval;
  }
  return text;
}

std::string gzipped(std::string_view text);
/// From the members' names and contents.
std::string zipped(const std::map<std::string, std::string>& members);

/// For tests that write their own small files.
class WithFiles : public testing::Test {
 protected:
  /// A new file, whose column `header` is our "mains".
  Source meter(std::string_view text, const std::string& header = "power") {
    return {.file = folder.write(fmt::format("{}.csv", ++files_), text), .columns = {{"mains", {header}}}};
  }

  /// For values that are easy to check by hand, and too small to pass for a home's unless their unit is stated.
  static Source in_watts(Source source) {
    source.unit = Unit::w;
    return source;
  }

  static Frame load(const Source& source, std::optional<Seconds> step = {}) {
    return load_home({.step = step, .sources = {source}});
  }

  ScratchFolder folder;

 private:
  int files_ = 0;
};

}  // namespace wattsplit
