// The oracle of a stream is the same lines as a file.

#include "home/predict/follow.h"

#include <fmt/format.h>

#include <cmath>

#include "kernels/device.h"
#include "support/json.h"
#include "support/random.h"
#include "tests/helpers.h"

namespace wattsplit::home {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr Seconds kStart = 1'698'451'200;  // 2023-10-28, the day before Europe's clocks go back.

/// A stored model, told that its step is a minute and that the files are plain.
SavedModel minute_model(const std::string& type) {
  SavedModel saved = SavedModel::read(fmt::format("{}/format_1/models/{}-0.safetensors", WATTSPLIT_FIXTURES, type));
  saved.description["homes"] = parse_json(
      R"([{"step": "1min", "sources": [{"file": "", "columns": {"mains": "mains", "temperature": "temperature"}}]}])");
  return saved;
}

struct Sender {
  Seconds interval = kMinute;
  Seconds jitter = 0;
  int readings = 1500;
  double gaps = 0;  ///< The chance of one after each reading.
  double blanks = 0;

  Names lines(uint64_t seed = 0) const {
    Random random(seed);
    Names lines{"time,mains,temperature"};
    Seconds time = kStart + 7 * interval;
    for (int n = 0; n < readings; ++n) {
      const std::string watts = random.uniform() < blanks ? "" : std::to_string(200 + random.below(3000));
      lines.push_back(fmt::format("{},{},{}", time, watts, 5 + random.below(10)));
      time += interval + (jitter > 0 && random.uniform() < 0.4 ? random.below(2 * jitter + 1) - jitter : 0);
      if (random.uniform() < gaps) time += interval * (1 + random.below(200));
    }
    return lines;
  }
};

class Following : public testing::Test {
 protected:
  /// Sends `sent` a line at a time, and expects the values that the file of `kept` gives.
  void expect_as_file(const Names& sent, const Names& kept, const std::string& type = "dae") {
    const SavedModel saved = minute_model(type);
    const auto device = open_cpu(1);
    PredictRequest from_file = request;
    from_file.files = {folder.write("meter.csv", fmt::format("{}\n", fmt::join(kept, "\n")))};
    auto [frame, holidays] = read_home(saved, from_file);
    const Prediction whole = predict_frame(saved, frame, holidays, {device.get()});

    Follower follower(saved, request, {device.get()}, [&](const std::string& note) { notes.push_back(note); });
    int64_t row = 0;
    const auto compare = [&] {
      const std::optional<Prediction> part = follower.take();
      for (int64_t n = 0; part && n < part->rows.size(); ++n, ++row) {
        ASSERT_LT(row, whole.rows.size());
        const std::string time = format_time(part->grid.time(part->rows.begin + n));
        ASSERT_EQ(time, format_time(whole.grid.time(whole.rows.begin + row)));
        ASSERT_THAT(part->watts.at(n, 0), testing::NanSensitiveFloatEq(whole.watts.at(row, 0))) << time;
      }
    };
    for (const std::string& line : sent) {
      follower.add(line + "\r\n");
      ASSERT_NO_FATAL_FAILURE(compare());
      most_held = std::max(most_held, follower.rows_held());
    }
    steps_at_end = whole.rows.size() - row;
    follower.end();
    compare();
    EXPECT_EQ(row, whole.rows.size());
  }
  void expect_as_file(const Names& lines) { expect_as_file(lines, lines); }

  ScratchFolder folder;
  PredictRequest request{.files = {"stream"}};
  Names notes;
  std::size_t most_held = 0;
  int64_t steps_at_end = 0;  ///< That waited for the end of the stream.
};

TEST_F(Following, EveryTypeGivesTheFilesValuesWithinItsStatedDelay) {
  const Names lines = Sender{.readings = 300}.lines();
  for (const char* type : {"dae", "mlstm", "lstm", "seq2point", "layers", "knn", "random_forest", "co"}) {
    SCOPED_TRACE(type);
    expect_as_file(lines, lines, type);
    EXPECT_EQ(steps_at_end, minute_model(type).model->reach()->after + 13);
  }
}

TEST_F(Following, GapsAndBlanks) { expect_as_file(Sender{.readings = 3500, .gaps = 0.004, .blanks = 0.02}.lines()); }

TEST_F(Following, FineAndUnevenReadingsInConstantMemory) {
  const Names lines = Sender{.interval = 20, .jitter = 6, .readings = 12'000, .gaps = 0.001}.lines();
  expect_as_file(lines, lines, "knn");
  EXPECT_LT(most_held, 6000);  // A day of the temperature, and rows to judge the interval by.
}

TEST_F(Following, ALongOutageThatIsWrittenAsBlanks) {
  Names lines = Sender{.readings = 1200}.lines();
  for (int n = 200; n < 900; ++n) lines[n] = lines[n].substr(0, 10) + ",unavailable,";
  expect_as_file(lines);
}

TEST_F(Following, AStretchAtAnotherInterval) {
  Names lines = Sender{.readings = 900}.lines();
  for (int n = 300; n < 320; ++n) lines.erase(lines.begin() + n, lines.begin() + n + 4);
  expect_as_file(lines);
}

TEST_F(Following, RepeatedSwappedLateAndBadLines) {
  Names kept = Sender{.readings = 400}.lines();
  kept.insert(kept.begin() + 100, Names::value_type(kept[100]));
  kept.insert(kept.begin() + 150, kept[150].substr(0, 10) + ",77,9");
  std::swap(kept[200], kept[208]);
  Names sent = kept;
  sent.insert(sent.begin() + 300, {kept[250].substr(0, 10) + ",9999,9", "4000000000,500,9", "", sent[0]});
  sent.insert(sent.begin() + 60, {"\"unclosed", "Connection lost", std::string(300'000, 'x')});
  sent.insert(sent.begin() + 10, kept[10].substr(0, 10) + ",12o,9");
  expect_as_file(sent, kept);
  for (const char* words : {"line 11: \"12o\"", "line 62: a quote", "line 63: \"Connection lost\"", "line 64: longer",
                            "line 305: 2023-10-28T04:14:00Z comes too late", "line 306: 2096-10-02T07:06:40Z is far"})
    EXPECT_THAT(notes, Contains(HasSubstr(words)));
}

TEST_F(Following, ACounterWithAStrayAndAReset) {
  Names lines{"time;Import (kWh);temperature"};
  Random random(1);
  int64_t watt_hours = 8'000'000;
  for (int n = 0; n < 600; ++n) {
    watt_hours = (n == 400 ? 0 : watt_hours) + 5 + random.below(40);
    const int64_t shown = n >= 200 && n < 230 ? 0 : watt_hours;
    lines.push_back(fmt::format("{};{},{:03};7", kStart + n * kMinute, shown / 1000, shown % 1000));
  }
  expect_as_file(lines);
  EXPECT_THAT(notes, Contains(HasSubstr("took \"Import (kWh)\" for the mains")));
}

TEST_F(Following, ACounterThatStandsStillInTheSun) {
  Names lines{"time,Import (kWh),temperature"};
  Random random(2);
  int64_t watt_hours = 8'000'000;
  for (int n = 0; n < 4400; ++n) {
    watt_hours += n < 100 || (n > 1200 && n < 4000) ? 0 : 5 + random.below(40);
    lines.push_back(fmt::format("{},{:.3f},7", kStart + n * kMinute, watt_hours / 1000.0));
  }
  expect_as_file(lines, lines, "knn");
}

TEST_F(Following, LocalTimesAcrossTheClockChange) {
  request.timezone = "Europe/London";
  const Zone zone("Europe/London");
  Names lines = Sender{.readings = 1700}.lines();
  for (std::string& line : std::span(lines).subspan(1)) {
    const Seconds time = std::stoll(line);
    line.replace(0, 10, format_time(time + zone.offset_at(time)).substr(0, 19));
  }
  expect_as_file(lines);
}

TEST_F(Following, ARowForEachSensor) {
  Names lines{"entity_id,state,last_changed"};
  for (int n = 0; n < 900; ++n) {
    const std::string time = format_time(kStart + 30 * n);
    lines.push_back(fmt::format("sensor.house_power,{},{}", 300 + n * 37 % 2000, time));
    if (n % 20 == 0) lines.push_back(fmt::format("temperature,{},{}", 5 + n % 7, time));
  }
  expect_as_file(lines);
}

TEST_F(Following, StrayLinesAreSkippedAndItGoesOn) {
  const Names kept = Sender{.readings = 400}.lines();
  const auto strays = [](Seconds start, int count) {
    Names lines;
    for (int n = 0; n < count; ++n) lines.push_back(format_time(start + n * kMinute) + ",500,9");
    return lines;
  };
  for (const auto& [at, lines] : std::vector<std::pair<int, Names>>{{200, strays(kStart + 365 * kDay, 13)},
                                                                    {200, strays(kStart + 365 * kDay, 500)},
                                                                    {200, strays(kStart + kDay, 40)},
                                                                    {1, strays(5, 1)},
                                                                    {1, strays(5, 20)},
                                                                    {1, strays(kStart + 365 * kDay, 3)},
                                                                    {401, strays(kStart + 365 * kDay, 2)}}) {
    SCOPED_TRACE(fmt::format("{} from {} at line {}", lines.size(), lines[0], at + 1));
    Names sent = kept;
    sent.insert(sent.begin() + at, lines.begin(), lines.end());
    notes.clear();
    expect_as_file(sent, kept);
    EXPECT_THAT(notes, Contains(HasSubstr(fmt::format("line {}: {} is far", at + 1, lines[0].substr(0, 20)))));
  }
}

TEST_F(Following, AnyNumberOfLinesWithOneStampTakeOneRow) {
  Names lines = Sender{.readings = 200}.lines();
  lines.insert(lines.begin() + 100, 20'000, Names::value_type(lines[100]));
  expect_as_file(lines);
  EXPECT_LE(most_held, 200);
}

TEST_F(Following, UnsoundStretchesAreHeldBackUntilTheyShowThemselves) {
  Names lines = Sender{.readings = 3600}.lines();
  const auto hold = [&](int first, int count, const char* watts) {
    for (int n = first; n < first + count; ++n) lines[n] = fmt::format("{},{},7", lines[n].substr(0, 10), watts);
  };
  hold(300, 1500, "0");
  hold(2000, 400, "0");  // A sunny noon.
  hold(2600, 200, "2900");
  hold(3000, 60, "2900");
  hold(3200, 120, "65535");
  expect_as_file(lines, lines, "knn");
  for (const char* words : {"25.0 hours", "3.3 hours", "120 impossible"})
    EXPECT_THAT(notes, Contains(HasSubstr(words)).Times(1));
}

TEST_F(Following, AWeatherFileMayBeAbsentEmptyOrCutShortForAMoment) {
  std::string weather = "time,temperature\n", meter = "time,mains\n";
  for (int hour = 0; hour < 12; ++hour) weather += fmt::format("{},{}\n", kStart + hour * kHour, hour);
  for (int n = 0; n < 600; ++n) meter += fmt::format("{},{}\n", kStart + n * kMinute, 200 + n * 37 % 2000);
  const SavedModel saved = minute_model("dae");
  const auto device = open_cpu(1);
  const std::filesystem::path file = folder.write("weather.csv", weather);
  auto [frame, holidays] = read_home(saved, {{folder.write("meter.csv", meter), file}});
  const Prediction whole = predict_frame(saved, frame, holidays, {device.get()});

  Follower follower(saved, {{"stream", file}}, {device.get()}, [&](const std::string& note) { notes.push_back(note); });
  Column watts;
  const auto take = [&] {
    if (const std::optional<Prediction> part = follower.take())
      std::ranges::copy(part->watts.values, std::back_inserter(watts));
  };
  const std::size_t piece = meter.size() / 6 + 1;
  for (std::size_t n = 0; n < 6; ++n) {
    if (n == 1) std::filesystem::remove(file);
    if (n >= 2) folder.write("weather.csv", std::array{std::string(), weather, weather.substr(0, 43), weather}[n - 2]);
    const std::size_t before = watts.size();
    follower.add(std::string_view(meter).substr(n * piece, piece));
    take();
    EXPECT_GT(watts.size(), before);
  }
  follower.end();
  take();
  EXPECT_EQ(watts, whole.watts.values);
  EXPECT_THAT(notes, Contains(HasSubstr("what it last held")).Times(2));
}

TEST_F(Following, AStreamThatEndsWithinItsOpening) { expect_as_file(Sender{.readings = 5}.lines()); }

TEST_F(Following, WhatCannotBeFollowedIsRefused) {
  const auto follow = [&](const std::string& type, const std::string& text) {
    return [=, this] {
      const SavedModel saved = minute_model(type);
      const auto device = open_cpu(1);
      Follower follower(saved, request, {device.get()}, [](const std::string&) {});
      follower.add(text);
      follower.end();
      follower.take();
    };
  };
  EXPECT_THAT(follow("fhmm", ""), is_refused_with("fhmm", "on a file"));
  EXPECT_THAT(follow("cnn_bilstm", ""), is_refused_with("FSR inputs"));
  std::string kilowatts = "time,power,temperature\n";
  for (int n = 0; n < 40; ++n) kilowatts += fmt::format("{},0.{},7\n", kStart + n * kMinute, 3 + n % 4);
  EXPECT_THAT(follow("co", kilowatts), is_refused_with("--unit"));
  std::string negative = "time,power,temperature\n", jumps = "time,kWh,temperature\n";
  for (int n = 0; n < 1500; ++n) {
    negative += fmt::format("{},{},7\n", kStart + n * kMinute, -300 - n % 40);
    jumps += fmt::format("{},{:.1f},7\n", kStart + n * kMinute, 5000 + 0.1 * (n - n % 9) / 9);
  }
  EXPECT_THAT(follow("co", negative), is_refused_with("mains=-HEADER"));
  EXPECT_THAT(follow("co", jumps), is_refused_with("too coarsely"));
  EXPECT_THAT(follow("co", ""), is_refused_with("needs a header"));
  EXPECT_THAT(follow("co", "time,mains,temperature\n05/01/2024 10:00,300,5\n"), is_refused_with("--date-order"));
  EXPECT_THAT(follow("co", fmt::to_string(fmt::join(Sender{.interval = kHour}.lines(), "\n"))),
              is_refused_with("1h apart", "wattsplit profile"));
}

}  // namespace
}  // namespace wattsplit::home
