#include "data/formats/pickle.h"
#include "data/guess.h"
#include "data/inspect.h"
#include "tests/data/files.h"

namespace wattsplit {
namespace {

using namespace std::string_view_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

using Datasets = WithFiles;

Source house_of(const std::filesystem::path& file, Dataset dataset, std::optional<int> house,
                const std::string& appliance) {
  return {.file = file, .columns = {{"mains", {"mains"}}, {"target", {appliance}}}, .dataset = dataset, .house = house};
}

/// Two minutes of a channel_N.dat.
std::string channel(Seconds interval, int watts) {
  std::string text;
  for (Seconds time = 0; time < 2 * kMinute; time += interval) text += fmt::format("{} {}\n", kNewYear + time, watts);
  return text;
}

void expect_minutes(const Source& source, float mains, float target) {
  const Frame frame = load_home({.step = kMinute, .sources = {source}});
  EXPECT_THAT(mains_of(frame), has_values({mains, mains}));
  EXPECT_THAT(rows_of(frame.column("target"), frame.span_begin, 2), has_values({target, target}));
}

TEST_F(Datasets, UkDaleIsReadInsideItsArchive) {
  const auto file = folder.write(
      "ukdale.zip", zipped({{"house_1/labels.dat", "1 aggregate\n"},
                            {"house_2/labels.dat", "1 aggregate\n8 kettle\n13 dish_washer\n"},
                            {"house_2/channel_1.dat", channel(6, 300)},
                            {"house_2/channel_13.dat", channel(6, 20)},
                            {"house_2/mains.dat", "1704067200.1 280.5 301 240\n1704067201.1 280.5 301 240\n"}}));
  const Source source = house_of(file, Dataset::ukdale, 2, "dishwasher");
  expect_minutes(source, 300, 20);
  EXPECT_THAT(load(source).notes, Contains(HasSubstr("apparent")));
  EXPECT_THAT(list_headers(source),
              ElementsAre("aggregate", "kettle", "dish_washer", "mains_active", "mains_apparent", "mains_voltage"));
  EXPECT_NEAR(*inspect(source).columns[3].energy_kwh * 3.6e6, 561, 1e-6);
  EXPECT_EQ(guess_home(source).home.timezone, "Europe/London");
  EXPECT_THAT([&] { load(house_of(file, Dataset::ukdale, {}, "kettle")); }, is_refused_with("\"house\"", "1, 2"));
  EXPECT_THAT([&] { load(house_of(file, Dataset::ukdale, 2, "kettle")); }, is_refused_with("no rows", "kettle"));
  EXPECT_THAT([&] { load(house_of(file, Dataset::ukdale, 2, "ketle")); }, is_refused_with("nearest", "kettle"));
}

TEST_F(Datasets, ReddsTwoLegsAreSummed) {
  std::filesystem::create_directory(folder.path() / "house_3");
  folder.write("house_3/labels.dat", "1 mains\n2 mains\n3 refrigerator\n");
  folder.write("house_3/channel_1.dat", channel(1, 100));
  folder.write("house_3/channel_2.dat", channel(1, 50));
  folder.write("house_3/channel_3.dat", channel(3, 9));
  expect_minutes(house_of(folder.path(), Dataset::redd, 3, "fridge"), 150, 9);
  const GuessedHome guess = guess_home({.file = folder.path() / "house_3"});
  EXPECT_THAT(guess.targets, ElementsAre("fridge"));
  EXPECT_THAT(mains_of(load_home(guess.home)), has_values({150, 150}));
}

TEST_F(Datasets, RefitsAppliancesGoByNameAndItsTimesByUnix) {
  const std::string text =
      "Time,Unix,Aggregate,Appliance1,Appliance2,Issues\n2024-01-01 05:00:00,1704067200,500,80,7,0\n"
      "2024-01-01 05:01:00,1704067260,500,80,7,0\n";
  const auto file = folder.write("refit.zip", zipped({{"CLEAN_House2.csv", text}, {"CLEAN_House3.csv", text}}));
  expect_minutes(house_of(file, Dataset::refit, 2, "fridge"), 500, 80);
  expect_minutes(house_of(file, Dataset::refit, 3, "fridge"), 500, 7);
  EXPECT_EQ(inspect({.file = file / "CLEAN_House2.csv"}).first, kNewYear);
}

TEST_F(Datasets, RefitWentOverToTheWallClockInOctober2014) {
  const auto first_of = [&](Seconds stamp) {
    const std::string text = fmt::format("Time,Unix,Aggregate,Appliance1\n,{},500,80\n,{},400,80\n", stamp, stamp + 8);
    return format_time(inspect({.file = folder.write("CLEAN_House2.csv", text)}).first);
  };
  const auto seven_on = [](std::string_view date) { return parse_date(date) * kDay + 7 * kHour; };
  EXPECT_EQ(first_of(seven_on("2014-07-01")), "2014-07-01T07:00:00Z");
  EXPECT_EQ(first_of(seven_on("2015-01-01")), "2015-01-01T07:00:00Z");
  EXPECT_EQ(first_of(seven_on("2015-07-01")), "2015-07-01T06:00:00Z");

  Source copy = meter("time,power\n2015-07-01 07:00,500\n2015-07-01 07:01,400\n");
  copy.timezone = "UTC";
  copy.wall_clock_from = parse_date("2014-10-01");
  EXPECT_EQ(format_time(inspect(copy, "Europe/London").first), "2015-07-01T06:00:00Z");
}

TEST_F(Datasets, RowsThatAreMarkedAsFaultyOrImputedAreMissing) {
  for (const char* text :
       {"Time,Unix,Aggregate,Appliance1,Issues\n,1704067200,500,80,0\n,1704067260,50,80,1\n,1704067320,400,80,0\n",
        "UNIX_TS,WHE,HPE\n1704067200,500,40\n+1704067260,450,40\n1704067320,400,40\n"}) {
    const Frame frame = load(meter(text, "mains"));
    EXPECT_THAT(mains_of(frame), has_values({500, kMissing, 400}));
    EXPECT_THAT(frame.notes, Contains(HasSubstr("1 row(s) as missing")));
  }
}

TEST_F(Datasets, ReddsOwnSpellingsAreKnown) {
  folder.write("labels.dat", "1 mains\n2 dishwaser\n3 air_conditioning\n");
  for (int n = 1; n <= 3; ++n) folder.write(fmt::format("channel_{}.dat", n), channel(1, 100 / n));
  expect_minutes(house_of(folder.path(), Dataset::redd, {}, "dishwasher"), 100, 50);
  expect_minutes(house_of(folder.path(), Dataset::redd, {}, "air_conditioner"), 100, 33);
}

TEST_F(Datasets, NilmtksOldNamesOfZonesAreKnown) {
  EXPECT_EQ(Zone("US/Eastern").offset_at(kNewYear), -5 * kHour);
  EXPECT_EQ(Zone("US/Central").offset_at(kNewYear + 180 * kDay), -5 * kHour);
}

TEST_F(Datasets, Ampds2HasAFileForAllMetersAndOneForEach) {
  folder.write("Electricity_P.csv", "UNIX_TS,WHE,HPE\n1704067200,900,40\n1704067260,900,40\n");
  const auto one = folder.write("Electricity_HPE.csv",
                                "unix_ts,V,I,f,DPF,APF,P,Pt,Q,Qt,S,St\n"
                                "1704067200,240,1,60,1,1,60,7,5,3,61,8\n1704067260,240,1,60,1,1,60,8,5,3,61,9\n");
  expect_minutes(house_of(folder.path(), Dataset::ampds2, {}, "heat_pump"), 900, 40);
  std::vector<std::string> units;
  for (const ColumnReport& column : inspect({.file = one}).columns) units.push_back(column.unit);
  EXPECT_THAT(units, ElementsAre("", "", "", "", "", "W", "Wh", "var", "varh", "VA", "VAh"));
  EXPECT_THAT([&] { inspect({.file = one, .dataset = Dataset::refit}); }, is_refused_with("headers of refit"));
}

TEST_F(Datasets, DataportsMainsIsGridAndSolar) {
  const auto file = folder.write("1minute.csv",
                                 "dataid,localminute,air1,grid,solar,solar2\n"
                                 "26,2023-12-31 18:00:00-06,0.5,-1.0,3.0,\n26,2023-12-31 18:01:00-06,0.5,-1.0,3.0,\n"
                                 "43,2023-12-31 18:00:00-06,0.25,1.5,,\n43,2023-12-31 18:01:00-06,0.25,1.5,,\n");
  expect_minutes(house_of(file, Dataset::dataport, 26, "air_conditioner"), 2000, 500);
  expect_minutes(house_of(file, Dataset::dataport, 43, "air1"), 1500, 250);
  EXPECT_THAT([&] { inspect({.file = file}); }, is_refused_with("26, 43"));
}

// tests/oracles/data_nilmtk.py writes the file: house 1 with Blosc and house 2 with zlib.
TEST_F(Datasets, NilmtkGoesByItsPickledMetadata) {
  const std::filesystem::path file = WATTSPLIT_FIXTURES "/data_nilmtk.h5";
  expect_minutes(house_of(file, Dataset::nilmtk, 1, "washer"), 1100, 30);
  expect_minutes(house_of(file, Dataset::nilmtk, 2, "washing machine"), 2200, 60);
  const Source source{.file = file, .house = 1};
  EXPECT_THAT(list_headers(source),
              ElementsAre("mains_1", "mains_2", "washing machine", "washing machine (reactive power)"));
  EXPECT_EQ(inspect(source).columns[0].kind, Measure::apparent);
  EXPECT_EQ(guess_home(source).home.timezone, "Europe/London");
  const auto cut = folder.write("cut.h5", read_file(file, 1 << 20).substr(0, 3000));
  EXPECT_THAT([&] { inspect({.file = cut}); }, is_refused_with("cut.h5", "damaged"));
}

TEST(Pickles, TextAndBinaryProtocolsGiveTheSameValues) {
  // {"a": [-2, 1.5, "x"]} in protocols 0 and 4.
  for (const std::string_view bytes :
       {"(dp0\nVa\np1\n(lp2\nI-2\naF1.5\naS'x'\np3\nas."sv,
        "\x80\x04}\x94\x8c\x01\x61\x94]\x94(J\xfe\xff\xff\xffG?\xf8\0\0\0\0\0\0\x8c\x01x\x94\x65s."sv}) {
    const Pickle pickle(bytes);
    const std::vector<const PickleValue*>& items = pickle.root()["a"].items;
    ASSERT_EQ(items.size(), 3);
    EXPECT_EQ(items[0]->number, -2);
    EXPECT_EQ(items[1]->number, 1.5);
    EXPECT_EQ(items[2]->text, "x");
    for (std::size_t size = 0; size < bytes.size(); ++size) EXPECT_THROW(Pickle(bytes.substr(0, size)), InputError);
  }
}

TEST(Pickles, ACallIsAPlaceholderAndDepthDoesNoHarm) {
  EXPECT_EQ(Pickle("cdatetime\ndate\n(I2024\nI1\nI1\ntR.").root().kind, PickleValue::Kind::placeholder);
  EXPECT_EQ(Pickle("N" + std::string(200'000, '\x85') + ".").root().kind, PickleValue::Kind::list);
  EXPECT_THAT([] { Pickle(std::string(kMaxPickleBytes + 1, 'N')); }, is_refused_with("limit"));
}

}  // namespace
}  // namespace wattsplit
