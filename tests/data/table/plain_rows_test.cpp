// A long file takes the fast lane, and the same lines from memory do not. Both must give the same rows and messages.

#include <cmath>

#include "data/formats/catalogue.h"
#include "support/random.h"
#include "tests/helpers.h"

namespace wattsplit {
namespace {

struct Reading {
  std::vector<Seconds> times;
  std::vector<std::vector<double>> columns{2};
  std::size_t rows = 0;
  std::vector<std::string> said;  ///< The notes, the offsets, or the refusal.

  explicit Reading(const Source& source) {
    RowBatches batches("table", /*streaming=*/false, [&](const Batch& batch) {
      std::ranges::copy(batch.times.first(batch.count), std::back_inserter(times));
      for (std::size_t n = 0; n < columns.size(); ++n) {
        for (const double value : batch.columns[n].first(batch.count))
          columns[n].push_back(std::isnan(value) ? -1e9 : value);
      }
    });
    ReadLog log;
    try {
      source.open()->recordings()[0]->read(std::vector<Wanted>{{"a"}, {"b"}}, Zone("Europe/Berlin"), batches, log);
      batches.finish();
    } catch (const InputError& error) {
      said.emplace_back(error.what());
    }
    rows = log.rows;
    said.insert(said.end(), log.notes.begin(), log.notes.end());
    for (const StampOffset& stamp : log.offsets) said.push_back(fmt::format("{} {}", stamp.time, stamp.offset));
  }

  bool operator==(const Reading&) const = default;
};

/// 100,000 rows through both changes of the clocks, with a few odd cells and lines.
std::string random_table(int style, Random& random) {
  const Zone berlin("Europe/Berlin");
  const bool continental = style == 1;
  const std::string separator = continental ? ";" : ",", end = style == 2 ? "\r\n" : "\n";
  const std::vector<std::string> odd_cells{"", "NA", " 5", "\"7\"", "-", "1e3", "-0", "1234567890123456", "+3"};
  const std::vector<std::string> odd_lines{"", "# a remark", fmt::format("time{0}a{0}note{0}b", separator)};
  std::string text = odd_lines.back() + end;
  for (Seconds row = 0; row < 100'000; ++row) {
    const Seconds time = 1'700'000'000 / 300 * 300 + 300 * row + (row == 61'000 ? 900 * kDay : 0),
                  offset = berlin.offset_at(time);
    const std::string local = format_time(time + offset).substr(0, 19);
    const std::string stamp = style == 3 ? std::to_string(time) : style == 2 ? local + format_offset(offset) : local;
    const std::string a = fmt::format("{}{}{}", random.below(9000) - 800, continental ? ',' : '.', random.below(99));
    const std::string b =
        random.chance(5e-5) ? odd_cells[random.below(std::ssize(odd_cells))] : std::to_string(row % 97);
    text +=
        fmt::format("{1}{0}{2}{0}{3}{0}{4}{5}", separator, stamp, a, random.chance(1e-5) ? "\"x\ny\"" : "ok", b, end);
    if (random.chance(2e-5)) text += odd_lines[random.below(std::ssize(odd_lines))] + end;
  }
  return text;
}

TEST(PlainRows, GiveWhatTheSlowWayGives) {
  const ScratchFolder folder;
  for (int seed = 0; seed < 8; ++seed) {
    Random random(seed);
    std::string text = random_table(seed % 4, random);
    const bool is_damaged = seed >= 6;
    if (seed == 4) text += "Total,1,,2\n";
    if (seed == 5) text.pop_back();
    if (is_damaged) text.insert(text.find(",ok", text.size() / 2), "x");
    Source source{.file = folder.write("table.csv", text)};
    const Reading fast(source);
    source.lines = Lines{.text = text, .is_whole_file = true};
    EXPECT_TRUE(fast == Reading(source)) << seed;
    EXPECT_EQ(fast.rows == 100'000, !is_damaged) << seed << testing::PrintToString(fast.said);
  }
}

}  // namespace
}  // namespace wattsplit
