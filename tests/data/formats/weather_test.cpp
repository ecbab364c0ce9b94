#include "data/inspect.h"
#include "tests/data/files.h"

namespace wattsplit {
namespace {

class WeatherFiles : public WithFiles {
 protected:
  /// The column's first hours from 00:00 UTC on `start`.
  Column hours(std::string_view text, const std::string& header, std::size_t count, const std::string& zone = "UTC",
               Seconds start = kNewYear) {
    Source weather = meter(text);
    weather.columns = {{"weather", {header}, {}, Quantity::weather}};
    const Frame frame =
        load_home({.timezone = zone, .sources = {meter(series(kHour, Column(9, 100), "power", start)), weather}});
    return rows_of(frame.column("weather"), frame.span_begin, count);
  }
};

TEST_F(WeatherFiles, NoaaGlobalHourly) {
  const std::string text = R"(STATION,DATE,REPORT_TYPE,WND,TMP,AA1,AA2
03770099999,2024-01-01T00:00:00,FM-12,"260,1,N,0120,1","-0010,1",,
03770099999,2024-01-01T01:00:00,FM-12,"999,9,9,9999,9","+9999,9","06,0120,9,1","01,0005,9,1"
03770099999,2024-01-01T02:00:00,FM-12,"260,1,N,0040,1","+0500,3","01,0000,9,1",
03770099999,2024-01-01T03:00:00,FM-12,"260,1,N,0040,1","+0020,1","01,9999,9,9",
)";
  EXPECT_THAT(hours(text, "temperature", 4, "America/Chicago"), has_values({-1, 0, 1, 2}));
  EXPECT_THAT(hours(text, "WND", 3), has_values({12, 8, 4}));
  EXPECT_THAT(hours(text, "precipitation", 3), has_values({0.5, 0, kMissing}));
}

TEST_F(WeatherFiles, IsdLite) {
  const std::string text = gzipped(
      "2024 01 01 00   -50   -62 10301   180    15     9 -9999     0\n"
      "2024 01 01 01 -9999   -64 10293   170     5     9    12 -9999\n"
      "2024 01 01 02   -30   -61 10286   190    10     9    -1 -9999\n");
  EXPECT_THAT(hours(text, "temperature", 3, "Asia/Tokyo"), has_values({-5, -4, -3}));
  EXPECT_THAT(hours(text, "precipitation", 2), has_values({1.2, 0}));
}

TEST_F(WeatherFiles, OpenMeteo) {
  const std::string text =
      "latitude,longitude,utc_offset_seconds,timezone\n48.1,11.6,3600,Europe/Berlin\n\n"
      "time,temperature_2m (°F),wind_speed_10m (km/h),shortwave_radiation (W/m²)\n"
      "2024-01-01T01:00,32,36,1\n2024-01-01T02:00,50,NaN,2\n2024-01-01T03:00,41,18,3\n";
  EXPECT_THAT(hours(text, "temperature", 3), has_values({0, 10, 5}));
  EXPECT_THAT(hours(text, "wind_speed", 3), has_values({10, 7.5, 5}));
  EXPECT_THAT(hours(text, "irradiance", 2), has_values({2, 3}));
}

TEST_F(WeatherFiles, OpenMeteoByTheQuarterHour) {
  Source weather = meter(
      "latitude,utc_offset_seconds\n48.1,0\n\ntime,shortwave_radiation (W/m²)\n"
      "2024-01-01T00:00,1\n2024-01-01T00:15,2\n2024-01-01T00:30,3\n");
  weather.columns = {{"sun", {"irradiance"}, {}, Quantity::weather}};
  const Frame frame = load_home({.sources = {meter(series(15 * kMinute, {100, 200})), weather}});
  EXPECT_THAT(rows_of(frame.column("sun"), 0, 2), has_values({2, 3}));
}

TEST_F(WeatherFiles, GhcnhIsInUtcAndHasQualityCodes) {
  const std::string text =
      "STATION|DATE|Year|Month|Day|Hour|Minute|temperature|temperature_Quality_Code|wind_speed\n"
      "USW00014732|2024-01-01T00:00:00|2024|01|01|00|00|1.5|5|2\nUSW00014732|2024-01-01T01:00:00|2024|01|01|01|00|40.0|"
      "7|3\n"
      "USW00014732|2024-01-01T02:00:00|2024|01|01|02|00|3.5|1|4\n";
  EXPECT_THAT(hours(text, "temperature", 3, "America/New_York"), has_values({1.5, 2.5, 3.5}));
  EXPECT_THAT(hours(text, "wind_speed", 3, "America/New_York"), has_values({2, 3, 4}));
}

TEST_F(WeatherFiles, NasaPowerStatesItsUnitsInItsTitle) {
  const std::string text =
      "-BEGIN HEADER-\nDates: in UTC\nALLSKY_SFC_SW_DWN   Shortwave Irradiance (MJ/hr) \nPS   Surface Pressure (kPa) \n"
      "-END HEADER-\nYEAR,MO,DY,HR,ALLSKY_SFC_SW_DWN,PS\n2024,1,1,0,2.88,101.5\n2024,1,1,1,0.36,101.0\n";
  EXPECT_THAT(hours(text, "irradiance", 2), has_values({800, 100}));
  EXPECT_THAT(hours(text, "pressure", 2), has_values({1015, 1010}));
}

TEST_F(WeatherFiles, NasaPowerInUtcOrSolarTime) {
  const auto text = [](std::string_view standard) {
    return fmt::format(
        "-BEGIN HEADER-\nDates (month/day/year): 01/01/2024 through 01/01/2024 in {}\n"
        "Location: Latitude  48.1   Longitude 14.2 \n-END HEADER-\nYEAR,MO,DY,HR,T2M,ALLSKY_SFC_SW_DWN\n"
        "2024,1,1,0,1.5,0.0\n2024,1,1,1,-999.0,4.0\n2024,1,1,2,3.5,8.0\n",
        standard);
  };
  EXPECT_THAT(hours(text("UTC"), "temperature", 3), has_values({1.5, 2.5, 3.5}));
  EXPECT_THAT(hours(text("LST"), "irradiance", 2), has_values({4, 8}));
}

TEST_F(WeatherFiles, EnvironmentCanadaKeepsStandardTimeInSummer) {
  const std::string text =
      "Date/Time (LST),Year,Month,Day,Time (LST),Temp (°C),Temp Flag,Dew Point Temp Flag\n"
      "2024-06-30 16:00,2024,06,30,16:00,20.0,,\n2024-06-30 17:00,2024,06,30,17:00,,M,\n"
      "2024-06-30 18:00,2024,06,30,18:00,18.0,,\n";
  EXPECT_THAT(hours(text, "temperature", 3, "America/Vancouver", parse_date("2024-07-01") * kDay),
              has_values({20, 19, 18}));
  EXPECT_THAT(list_headers(meter(text)), testing::ElementsAre("Temp (°C)"));
}

}  // namespace
}  // namespace wattsplit
