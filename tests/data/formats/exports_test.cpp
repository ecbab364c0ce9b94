// Counters, spikes, the long form and runs of files; and what inspection and guessing make of them.

#include "data/guess.h"
#include "data/inspect.h"
#include "tests/data/files.h"

namespace wattsplit {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class Exports : public WithFiles {
 protected:
  Source counter(const Column& values) {
    Source source = meter(series(kHour, values, "kWh"), "kWh");
    source.cumulative = true;
    return source;
  }
};

TEST_F(Exports, ACounterKeepsItsLastDigitsAndIsRecognised) {
  const Frame frame =
      load(meter("time,kWh\n2024-01-01 00:00,98765.432\n2024-01-01 01:00,98765.433\n"
                 "2024-01-01 02:00,98765.436\n",
                 "kWh"));
  EXPECT_THAT(mains_of(frame), has_values({1, 3}));
  EXPECT_THAT(frame.notes, Contains(HasSubstr("running total")));
}

TEST_F(Exports, ACounterMayResetStrayOrRunBackwards) {
  EXPECT_THAT(mains_of(load(counter({50, 51, 2, 3}))), has_values({1000, 2000, 1000}));
  EXPECT_THAT(mains_of(load(counter({50, 51, 49, 48}))), has_values({1000, -2000, -1000}));
  for (const float stray : {0.0F, 40.0F, 9999.0F}) {
    Source source = counter({50, 51, 52, stray, 54, 55});
    EXPECT_THAT(mains_of(load(source)), has_values({1000, 1000, kMissing, kMissing, 1000})) << stray;
    EXPECT_DOUBLE_EQ(*inspect(source).columns[0].energy_kwh, 5);
    source.max_gap = 2 * kHour;
    EXPECT_THAT(mains_of(load(source)), has_values(Column(5, 1000)));
  }
  // A daily counter of one wash a day falls and jumps just as a stray reading does.
  EXPECT_THAT(mains_of(load(counter({0, 1, 1, 0, 0, 1, 1}))), has_values({1000, 0, 0, 0, 1000, 0}));
  // A new meter that starts at 900 did not use that in an hour.
  EXPECT_THAT(mains_of(load(counter({5000, 5001, 5002, 900, 901}))), has_values({1000, 1000, kMissing, 1000}));
}

TEST_F(Exports, ADailyCounterOfARareLoadIsRecognised) {
  Column values;
  for (int hour = 0; hour < 240; ++hour)
    values.push_back(float(hour % 24 > 8) + float(hour % 24 > 12) + float(hour % 24 > 18));
  EXPECT_DOUBLE_EQ(*inspect(meter(series(kHour, values, "kWh"))).columns[0].energy_kwh, 30);
}

TEST_F(Exports, SeveralReadingsASecondAreAveraged) {
  std::string text = "time,power\n";
  for (int i = 0; i < 40; ++i) text += fmt::format("{},{}\n", kNewYear * 1000 - 250 + 500 * i, i % 2 == 0 ? 10 : 30);
  EXPECT_THAT(mains_of(load(meter(text))), has_values(Column(20, 20)));
}

TEST_F(Exports, GuessedNamesKeepTheirLetters) {
  const Source source = meter("t,Wärmepumpe [kW],grid_heater,Gesamt [kW]\n2024-01-01,1,50,2\n2024-01-02,1,50,2\n");
  EXPECT_THAT(guess_home(source).targets, ElementsAre("wärmepumpe", "grid_heater"));
}

TEST_F(Exports, ACounterWithoutAUnitIsRefused) {
  Column values;
  for (int i = 0; i < 30; ++i) values.push_back(8000.0F + float(i));
  Source source = meter(series(kHour, values));
  EXPECT_THAT([&] { load(source); }, is_refused_with("running total", "\"unit\""));
  EXPECT_EQ(inspect(source).columns[0].energy_kwh, std::nullopt);
  source.cumulative = true;
  EXPECT_THAT([&] { load(source); }, is_refused_with("\"cumulative\"", "\"unit\""));
}

TEST_F(Exports, TariffsAreSummedAndExportSubtracted) {
  Source source = meter(
      "time,Import T1 kWh,Import T2 kWh,Export T1 kWh\n2024-01-01 00:00,8000,500,70\n"
      "2024-01-01 01:00,8001,500,70\n2024-01-01 02:00,8001,500,72\n");
  source.columns = {{"mains", {"Import T1 kWh", "Import T2 kWh", "-Export T1 kWh"}}};
  EXPECT_THAT(mains_of(load(source)), has_values({1000, -2000}));
  EXPECT_TRUE(has_columns(source));
  EXPECT_THAT(guess_home(source).home.sources[0].columns[0].headers, ElementsAre("Import T1 kWh", "Import T2 kWh"));
  source.columns[0].headers.emplace_back("Gas");
  EXPECT_FALSE(has_columns(source));
}

TEST_F(Exports, SpikesAreMissingButKettlesAndSubstationsAreNot) {
  Column watts(500, 1);
  watts[100] = 3000;
  watts[200] = 65535;
  watts[300] = -4e9;
  Source source = in_watts(meter(series(kMinute, watts)));
  const ColumnReport report = inspect(source).columns[0];
  EXPECT_EQ(report.spikes, 2);
  EXPECT_EQ(report.first_spikes[0].time, kNewYear + 200 * kMinute);
  watts[200] = watts[300] = kMissing;
  EXPECT_THAT(mains_of(load(source)), has_values(watts));
  EXPECT_THAT(load(source).notes, Contains(HasSubstr("2 impossible spike")));
  source.max_watts = 2000;
  EXPECT_EQ(inspect(source).columns[0].spikes, 3);
  EXPECT_THAT(mains_of(load(meter(series(kHour, {2, 6, 9999, -1, 3}, "MW"), "MW"))),
              has_values({2e6, 6e6, kMissing, -1e6, 3e6}));
}

TEST_F(Exports, TheGapLimitCanBeSet) {
  Source source = in_watts(meter(series(kMinute, {1, 2, kMissing, kMissing, 5, 6, 7})));
  const Inspection inspection = inspect(source);
  EXPECT_EQ(inspection.gaps, 1);
  EXPECT_EQ(inspection.longest_gaps[0].start, kNewYear + 2 * kMinute);
  EXPECT_EQ(inspection.gap_seconds, 2 * kMinute);
  source.max_gap = 3 * kMinute;
  EXPECT_THAT(mains_of(load(source)), has_values({1, 2, 2, 2, 5, 6, 7}));
  source.max_gap = 2 * kMinute;
  EXPECT_THAT(mains_of(load(source)), has_values({1, 2, kMissing, kMissing, 5, 6, 7}));
}

TEST_F(Exports, HomeAssistantsEntitiesAreColumnsThatHoldTheirStates) {
  Source source = meter(
      "entity_id,state,last_changed\n"
      "sensor.house,100,2024-01-01T00:00:00.000Z\nsensor.house,300,2024-01-01T00:30:00.000Z\n"
      "sensor.house,unavailable,2024-01-01T02:00:00.000Z\nsensor.house,50,2024-01-01T03:00:00.000Z\n"
      "sensor.house,50,2024-01-01T03:59:00.000Z\nlight.hall,on,2024-01-01T00:00:00.000Z\n"
      "sensor.oven,7,2024-01-01T00:00:00.000Z\nsensor.oven,9,2024-01-01T03:00:00.000Z\n",
      "state");
  EXPECT_THAT(list_headers(source), ElementsAre("sensor.house", "sensor.oven"));
  EXPECT_THAT([&] { load(source); }, is_refused_with("\"state\"", "by its name"));
  source.columns = {{"mains", {"sensor.house"}}, {"oven", {"sensor.oven"}}};
  const Frame frame = load(source, kHour);
  EXPECT_THAT(rows_of(frame.column("mains"), 0, 4), has_values({200, 300, kMissing, 50}));
  EXPECT_THAT(rows_of(frame.column("oven"), 0, 4), has_values({7, 7, 7, 9}));
}

TEST_F(Exports, FluviusRegistersTakeTurns) {
  std::string text = "Van datum;Van tijdstip;Tot datum;Tot tijdstip;EAN;Register;Volume;Eenheid\n";
  for (const char* row : {"06:45:00;13-07-2024;07:00:00;=\"54\";Afname Nacht;0,250",
                          "06:45:00;13-07-2024;07:00:00;=\"54\";Injectie Nacht;0,000",
                          "07:00:00;13-07-2024;07:15:00;=\"54\";Afname Dag;0,100",
                          "07:00:00;13-07-2024;07:15:00;=\"54\";Injectie Dag;0,300"}) {
    text += fmt::format("13-07-2024;{};kWh\n", row);
  }
  Source source = meter(text);
  source.columns = {{"mains", {"Afname", "-Injectie"}}};
  EXPECT_THAT(mains_of(load(source)), has_values({1000, -800}));
  EXPECT_EQ(format_time(inspect(source).first), "2024-07-13T04:45:00Z");
  EXPECT_DOUBLE_EQ(*inspect(source).columns[0].energy_kwh, 0.25);
}

TEST_F(Exports, AnyLongFormAndAColumnOfUnitsAreRead) {
  const Source source =
      meter("t,what,reading,unit\n2024-01-01,a,1,kW\n2024-01-01,b,2,W\n2024-01-02,a,3,kW\n2024-01-02,b,4,W\n", "a");
  EXPECT_THAT(mains_of(load(source)), has_values({1000, 3000}));
  EXPECT_THAT(mains_of(load(meter("t,power,unit\n2024-01-01,1,kW\n2024-01-02,2,kW\n"))), has_values({1000, 2000}));
}

TEST_F(Exports, ACounterRunsOnThroughMonthlyFiles) {
  const std::map<std::string, std::string> files = {
      {"feb.csv", "time;kWh\n2024-02-01 00:00;9003,0\n2024-02-01 01:00;9006,0\n"},
      {"jan.csv", "time,kWh\n2024-01-31 22:00,9000\n2024-01-31 23:00,9001\n"}};
  for (const auto& [name, text] : files) folder.write(name, text);
  folder.write("all.zip", zipped(files));
  for (const char* file : {"*.csv", "all.zip", "all.zip/???.csv", "."}) {
    EXPECT_THAT(mains_of(load({.file = folder.path() / file, .columns = {{"mains", {"kWh"}}}})),
                has_values({1000, 2000, 3000}))
        << file;
  }
  EXPECT_THAT([&] { inspect({.file = folder.path() / "x*.csv"}); }, is_refused_with("x*.csv", "matches"));
}

TEST_F(Exports, InspectionAndGuessingTellTheColumnsApart) {
  const Source source = meter(
      "when,Heat pump power (kW),House (W),S (VA),Q (kvar),Voltage,Outside temp (°C),note\n"
      "2024-01-01 00:00,1,1500,1700,0.1,230,4,a\n2024-01-01 01:00,,2500,2700,0.2,231,5,b\n");
  const Inspection inspection = inspect(source);
  std::vector<std::string> found;
  found.reserve(inspection.columns.size());
  for (const ColumnReport& column : inspection.columns) {
    found.push_back(fmt::format("{} {} {:g} {}", measure_name(column.kind), column.unit, column.energy_kwh.value_or(-1),
                                column.missing));
  }
  EXPECT_THAT(found, ElementsAre("active kW 1 1", "active W 4 0", "apparent VA 4.4 0", "reactive kvar 0.3 0",
                                 "other  -1 0", "weather °C -1 0"));
  EXPECT_EQ(inspection.rows, 2);
  EXPECT_EQ(inspection.step, kHour);

  const GuessedHome guess = guess_home(source);
  EXPECT_THAT(guess.targets, ElementsAre("heat_pump"));
  EXPECT_THAT(guess.weather, ElementsAre("temperature"));
  EXPECT_THAT(mains_of(load_home(guess.home)), has_values({1500, 2500}));
}

TEST_F(Exports, ACellInAUnitOfAnotherKindIsRefused) {
  EXPECT_THAT([&] { inspect(meter("time,house,oven\n2024-01-01,5 kW,1\n2024-01-02,6 kWh,2\n")); },
              is_refused_with("line 3", "\"6 kWh\""));
}

TEST_F(Exports, AFileThatUnpacksWithoutEndIsRefused) {
  // Gzip members may follow one another.
  std::string bytes = gzipped("time,power\n2024-01-01,1\n");
  std::string padding;
  while (padding.size() < (1 << 20)) padding += '#' + std::string(5000, 'x') + '\n';
  const std::string member = gzipped(padding);
  for (int i = 0; i < 100; ++i) bytes += member;
  EXPECT_THAT([&] { load(meter(bytes)); }, is_refused_with("unpacks past the limit"));
}

}  // namespace
}  // namespace wattsplit
