// Seeded random meters against sums taken second by second. The files are long enough to be read in several batches.

#include <algorithm>
#include <numeric>

#include "data/inspect.h"
#include "data/table/numbers.h"
#include "data/table/stamps.h"
#include "data/table/table.h"
#include "support/random.h"
#include "tests/data/files.h"

namespace wattsplit {
namespace {

/// Steady loads of random length, as a logger of power and a counter would record them.
struct RandomMeter {
  RandomMeter(Random& random, const Zone& zone, Seconds start, std::size_t count) {
    double joules = 3.6e10;
    for (std::size_t i = 0; i <= count; ++i) {
      const Seconds time = start + std::ssize(watts);
      const auto load = static_cast<double>(random.below(4000) - 500);
      rows.push_back(fmt::format("{:.19},{},{}\n", format_time(time + zone.offset_at(time)), load, joules / 3600));
      if (i == count) break;
      const Seconds duration = 3 + random.below(10);
      watts.insert(watts.end(), duration, load);
      joules += load * static_cast<double>(duration);
    }
  }

  std::string text() const {
    std::string text = "time,power W,total Wh\n";
    for (const std::string& row : rows) text += row;
    return text;
  }

  std::vector<std::string> rows;
  std::vector<double> watts;  ///< For each second.
};

using Properties = WithFiles;

TEST_F(Properties, EveryStepHasItsEnergyThroughClockChangesInAnyOrder) {
  const std::vector<std::pair<const char*, const char*>> changes = {{"Europe/London", "2024-03-31"},
                                                                    {"America/Vancouver", "2024-11-03"},
                                                                    {"Australia/Lord_Howe", "2024-04-07"},
                                                                    {"America/Santiago", "2024-09-08"}};
  Random random(1);
  for (const auto& [zone, date] : changes) {
    // A batch lasts 5.7 days, so its end falls near the change.
    const Seconds start = (parse_date(date) - 6) * kDay + 8 * kHour;
    RandomMeter logger(random, Zone(zone), start, RowBatches::kRows + 5 * RowBatches::kLookAhead);
    for (const Seconds step : {60, 900}) {
      Source source = meter(logger.text(), "power W");
      source.columns.push_back({"counter", {"total Wh"}});
      source.cumulative = true;
      const Frame frame = load_home({.timezone = zone, .step = step, .sources = {source}});
      ASSERT_EQ(frame.grid.time(frame.span_begin), start);
      for (std::size_t i = 0; i < logger.watts.size() / step; ++i) {
        const double mean =
            std::accumulate(&logger.watts[i * step], &logger.watts[i * step] + step, 0.0) / double(step);
        ASSERT_NEAR(frame.column("mains")[frame.span_begin + i], mean, 0.01) << zone << " at step " << i;
        ASSERT_NEAR(frame.column("counter")[frame.span_begin + i], mean, 0.01) << zone << " at step " << i;
      }
      std::ranges::reverse(logger.rows);
    }
  }
}

TEST_F(Properties, ShufflingAndRepeatingRowsChangesNoBit) {
  Random random(2);
  RandomMeter logger(random, Zone(), kNewYear, RowBatches::kRows + 5 * RowBatches::kLookAhead);
  const Column in_order = mains_of(load(meter(logger.text(), "power W"), kMinute));
  for (int i = 0; i < 1000; ++i) logger.rows.push_back(logger.rows[random.below(std::ssize(logger.rows))]);
  random.shuffle(logger.rows);
  EXPECT_THAT(mains_of(load(meter(logger.text(), "power W"), kMinute)),
              testing::Pointwise(testing::NanSensitiveFloatNear(0), in_order));
}

TEST(ShortCuts, AgreeWithTheFullParsers) {
  Random random(3);
  const std::vector<std::string> stamps = {"2024-03-31T13:30:05.750+01:00", "3/31/24 12:30 AM", "31.03.2024 9:05:59"};
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string text = stamps[trial % stamps.size()];
    StampShortCut short_cut;
    short_cut.remember(text, *parse_stamp(text, trial % 3 == 1 ? DateOrder::mdy : DateOrder::dmy));
    text[random.below(std::ssize(text))] = "0123456789:x"[random.below(12)];
    if (const Stamp* stamp = short_cut.recall(text)) {
      ASSERT_EQ(stamp->clock, parse_stamp(text, trial % 3 == 1 ? DateOrder::mdy : DateOrder::dmy).value().clock)
          << text;
    }
    const std::string cell = fmt::format("{:.{}f}", random.uniform(0, 1e6), random.below(9));
    double number = 0;
    ASSERT_TRUE(parse_short_number(cell, '.', number));
    ASSERT_EQ(number, std::strtod(cell.c_str(), nullptr)) << cell;
  }
}

}  // namespace
}  // namespace wattsplit
