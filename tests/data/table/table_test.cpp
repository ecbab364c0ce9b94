#include "data/table/table.h"

#include <algorithm>
#include <random>

#include "data/formats/catalogue.h"
#include "data/table/layout.h"
#include "data/table/records.h"
#include "tests/data/files.h"

namespace wattsplit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The rows of the source's one header, as the file has them.
Table read_table(const Source& source, const Zone& zone) {
  const Catalogue catalogue(source);
  const SourceColumn& column = source.columns[0];
  const Wanted wanted{catalogue.channel(column.headers[0]).header, column.missing};
  Table table{.columns = {{}}};
  RowBatches batches("", false, [&](const Batch& batch) {
    std::ranges::copy(batch.times.first(batch.count), std::back_inserter(table.times));
    std::ranges::copy(batch.columns[0].first(batch.count), std::back_inserter(table.columns[0]));
  });
  ReadLog log;
  catalogue.recordings()[0]->read({&wanted, 1}, zone, batches, log);
  batches.finish();
  return table;
}

class Tables : public WithFiles {
 protected:
  Table read(std::string_view text, const std::string& zone = "UTC") { return read_table(meter(text), Zone(zone)); }
};

TEST_F(Tables, SavedAndTypedFormsGiveTheCleanResult) {
  const std::vector<std::string> forms = {
      "time,power\n2024-01-13 00:00,1234.5\n2024-01-13 01:00,7\n",
      "\uFEFFtime,power\r\n2024-01-13 00:00,1234.5\r\n2024-01-13 01:00,7",
      "time,power\r2024-01-13 00:00,1234.5\r2024-01-13 01:00,7\r",
      "sep=;\nTime;POWER\n13.01.2024 00:00;1.234,5\n13.01.2024 01:00;7\n",
      "time\t Power \t\n1/13/2024 12:00 AM\t1 234.5\t\n1/13/2024 1:00 AM\t+7\t\n",
      "power|time\n7|1705107600000\n1234.5|1705104000000\n",
      ",power,\n2024-01-13T01:00+01:00,1.2345e3,\n2024-01-13T02:00+01:00,7,\n",
      "note,time,power\n\"a \"\"b\"\",\nc\",\"Jan 13, 2024 00:00\", \"1,234.5\"\n5\" pipe,2024-01-13 01:00,7\n",
      "My meter\nExported,2024-02-01\n\ntime,power\n2024-01-13,1234.5\n2024-01-13 01:00,7\n",
      "time,power\n,\n2024-01-13 00:00,1234.5\n\n# moved\n2024-01-13 01:00,7\nTotal,1241.5\n",
      "clock,date,power\n00:00,2024-01-13,1234.5\n01:00,2024-01-13,7\n",
      "serial,unix,power\n1234567890,1705104000,1234.5\n1234567890,1705107600,7\n",
      "time,power\n,W\n2024-01-13 00:00,1234.5\n2024-01-13 01:00,7\n",
      "time,power\n1705104000,1234.5\n1705107600,NA\ntime,power\n1705104000,1234.5\n1705107600,7\n",
      "end,start,power\n1705107600,1705104000,1234.5\n1705111200,1705107600,7\n",
      "n,unix,power\n1,1705104000,1234.5\n2,1705107600,7\nTotal,3410211600,1241.5\n",
      "YEAR,MO,DY,HR,power\n2024,1,13,0,1234.5\n2024,1,13,1,7\n",
      gzipped("time,power\n2024-01-13 00:00,1234.5\n2024-01-13 01:00,7\n"),
      zipped({{"a/meter.csv", "time,power\n1705104000,1234.5\n1705107600,7\n"}, {"__MACOSX/a/._meter.csv", "?"}}),
  };
  for (const std::string& form : forms) {
    SCOPED_TRACE(form);
    const Table table = read(form);
    EXPECT_THAT(table.times, ElementsAre(1705104000, 1705107600));
    EXPECT_THAT(table.columns[0], ElementsAre(1234.5, 7));
  }
}

TEST_F(Tables, EitherHalfOfATimeMayBeNamed) {
  for (const char* header : {"day", "at"}) {
    Source source = meter("day,at,to day,to,power\n2024-01-01,00:30,2024-01-01,01:00,1\n");
    source.time = header;
    EXPECT_THAT(read_table(source, Zone()).times, ElementsAre(kNewYear + 1800));
  }
}

TEST_F(Tables, DailyRowsGoByTheirDatesAndNotByAnEventOfTheDay) {
  EXPECT_THAT(read("day,sunrise,power\n2024-01-01,2024-01-01T08:06,1\n2024-01-02,2024-01-02T08:05,2\n").times,
              ElementsAre(kNewYear, kNewYear + kDay));
}

TEST_F(Tables, NoReadingIsNaN) {
  Source source = meter("t,power\n1705104000,\n1705104001,N/A\n1705104002,unavailable\n1705104003,-99.9\n1705104004\n");
  source.columns[0].missing = -99.9;
  EXPECT_THAT(read_table(source, Zone()).columns[0],
              testing::AllOf(testing::SizeIs(5), testing::Each(testing::IsNan())));
}

TEST_F(Tables, AnAmbiguousDateIsSettledByALaterRowOrBySetting) {
  const std::string text = "time,power\n01/02/2024,1\n";
  EXPECT_THAT([&] { read(text); }, is_refused_with("line 2", "01/02/2024", "date_order"));
  EXPECT_THAT([&] { read("time,power\n24-01-13,1\n"); }, is_refused_with("date_order"));
  EXPECT_EQ(format_time(read(text + "13/02/2024,2\n").times[0]), "2024-02-01T00:00:00Z");
  EXPECT_EQ(format_time(read(text + "01/13/2024,2\n").times[0]), "2024-01-02T00:00:00Z");
  Source source = meter(text);
  source.date_order = DateOrder::mdy;
  EXPECT_EQ(format_time(read_table(source, Zone()).times[0]), "2024-01-02T00:00:00Z");
}

TEST_F(Tables, AnAmbiguousNumberIsSettledByALaterRowOrBySetting) {
  const std::string text = "time;power\n2024-01-01;1,234\n";
  EXPECT_THAT([&] { read(text); }, is_refused_with("line 2", "1,234", "\"decimal\""));
  EXPECT_DOUBLE_EQ(read(text + "2024-01-02;0,125\n").columns[0][0], 1.234);
  EXPECT_DOUBLE_EQ(read(text + "2024-01-02;12.5\n").columns[0][0], 1234);
  EXPECT_DOUBLE_EQ(read("time,power\n2024-01-01,1.234\n").columns[0][0], 1.234);
  Source source = meter(text);
  source.decimal = DecimalMark::point;
  EXPECT_DOUBLE_EQ(read_table(source, Zone()).columns[0][0], 1234);
}

TEST_F(Tables, FaultsNameTheirPlaceAndCause) {
  const std::string start = "time,power\n2024-01-01,1\n2024-01-02,2\n";
  const std::vector<std::array<std::string, 3>> cases = {
      {start + "2024-01-03,lots\n", "line 4", "\"lots\""},
      {start + "2024-01-03,inf\n", "line 4", "not a number"},
      {start + "2024-01-03,1,5\n", "line 4", "3 cells"},
      {start + "9999-01-03,1\n", "line 4", "2099"},
      {start + "soon,1\n2024-01-04,1\n", "line 4", "\"soon\""},
      {start + "2024-01-03,\"1\n", "line 4", "never closed"},
      {start + std::string(kMaxLineBytes + 1, 'x'), "line 4", "limit"},
      {"time,powr,volts\n2024-01-01,1,2\n", "line 1", "nearest header is \"powr\""},
      {"time,power,power\n2024-01-01,1,2\n", "line 1", "\"power (column2)\""},
      {"time,power\n12.5,1\n", "line 2", "no time"},
      {"time,power\n", ".csv", "at least one row"},
      {"", ".csv", "empty"},
      {std::string("\1\2\0\0\3", 5), ".csv", "neither text"},
      {zipped({{"[Content_Types].xml", "<>"}}), ".csv", "workbook"},
      {gzipped(start).substr(0, 30), ".csv", "cannot read"},
  };
  for (const auto& fault : cases) EXPECT_THAT([&] { read(fault[0]); }, is_refused_with(fault[1], fault[2]));
  EXPECT_THAT([&] { read_headers(folder.path() / "absent.csv"); }, is_refused_with("absent.csv", "cannot read"));
}

TEST_F(Tables, RowsThatShareATimeAreAveragedUnlessThereAreMany) {
  const Frame frame = load_home({.sources = {meter("time,power\n2024-01-01,100\n2024-01-02,500\n2024-01-01,200\n")}});
  EXPECT_THAT(mains_of(frame), ElementsAre(150, 500));
  EXPECT_THAT(frame.notes, testing::Contains(HasSubstr("mean")));
  std::string two_meters = "time,power\n";
  for (int i = 0; i < 20; ++i) two_meters += fmt::format("{},{}\n", kNewYear + i / 2, i);
  EXPECT_THAT([&] { load_home({.sources = {meter(two_meters)}}); }, is_refused_with("each meter"));
}

TEST_F(Tables, ATimeThatTheClocksSkippedShowsTheZoneToBeWrong) {
  const std::string rows = ",power\n2024-03-31 00:30,1\n2024-03-31 01:30,2\n";
  EXPECT_THAT([&] { read("time" + rows, "Europe/London"); }, is_refused_with("line 3", "skipped", "\"timezone\""));
  EXPECT_EQ(read("Time (UTC)" + rows, "Europe/London").times.size(), 2);
}

// The file is longer than the reader's buffer, so rows and line ends also fall across its edge.
TEST_F(Tables, AYearOfLocalStampsLosesAndDoublesNothingInEitherOrder) {
  std::mt19937 random(2);
  for (const char* name : {"Europe/Dublin", "America/Vancouver", "Australia/Lord_Howe", "America/Santiago"}) {
    const Zone zone(name);
    std::vector<Seconds> times;
    std::vector<double> values;
    std::vector<std::string> rows;
    for (Seconds time = kNewYear; time < kNewYear + 366 * kDay; time += 600 + Seconds(random() % 200)) {
      times.push_back(time);
      values.push_back(static_cast<double>(random() % 5000));
      rows.push_back(fmt::format("{:.19},{}\r\n", format_time(time + zone.offset_at(time)), values.back()));
    }
    for (int order = 0; order < 2; ++order, std::ranges::reverse(rows)) {
      std::string text = "time,power\r\n";
      for (const std::string& row : rows) text += row;
      const Table table = read(text, name);
      EXPECT_TRUE(table.times == times && table.columns[0] == values) << name << " in order " << order;
    }
  }
}

TEST_F(Tables, ADamagedFileIsReadOrRefusedAndNeverCrashes) {
  const std::string clean = "Title\ndate;at;power\n13/01/2024;00:00;\"1,5\"\n13/01/2024;01:00;2\n14/01/2024;02:00;3\n";
  const std::string_view damage = "\",;.:/-\n\r 09e#";
  std::mt19937 random(3);
  for (int trial = 0; trial < 150; ++trial) {
    std::string text = clean;
    for (int hit = 0; hit < 3; ++hit) text[random() % text.size()] = damage[random() % damage.size()];
    try {
      const Table table = read(text);
      EXPECT_EQ(table.times.size(), table.columns[0].size());
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr(".csv"));
    }
  }
}

TEST_F(Tables, HeadersAreListedAndMatched) {
  const std::vector<std::string> headers = read_headers(meter("Title\ntime;Heat pump;a;A\n2024-01-01;1;2;3\n").file);
  EXPECT_THAT(headers, ElementsAre("time", "Heat pump", "a", "A"));
  EXPECT_THAT(matching_headers(headers, "heat_pump"), ElementsAre(1));
  EXPECT_THAT(matching_headers(headers, "A"), ElementsAre(3));
  EXPECT_THAT(matching_headers(headers, "pump"), ElementsAre());
}

}  // namespace
}  // namespace wattsplit
