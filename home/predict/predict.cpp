#include "home/predict/predict.h"

#include <algorithm>
#include <cmath>

#include "models/exclusions.h"
#include "models/features.h"

namespace wattsplit::home {
namespace {

std::vector<ExcludedDay> excluded_days(const SavedModel& saved) {
  std::vector<ExcludedDay> days;
  for (const Json& entry : saved.description.at("excluded"))
    days.push_back({parse_date(entry.at("day").get<std::string>()), entry.at("watts")});
  return days;
}

struct Signs {
  int64_t positive = 0;
  int64_t zero = 0;
  int64_t negative = 0;
  float least_positive = INFINITY;

  int64_t all() const { return positive + zero + negative; }
};

Signs signs_of(const Column& mains) {
  Signs signs;
  for (const float watts : mains) {
    if (!std::isnan(watts)) ++(watts > 0 ? signs.positive : watts < 0 ? signs.negative : signs.zero);
    if (watts > 0) signs.least_positive = std::min(signs.least_positive, watts);
  }
  return signs;
}

/// Throws InputError if zeros or negative readings show that the mains is unfit, and adds a note if they only impair
/// it.
void check_signs(const SavedModel& saved, Frame& frame, bool guessed) {
  const Signs signs = signs_of(frame.column("mains"));
  if (guessed && signs.negative > 9 * signs.positive && signs.all() * frame.grid.step >= kDay) {
    throw InputError(
        "the mains is below 0 at {} of {} steps; if the meter counts use as negative, turn it round with "
        "--column mains=-HEADER",
        signs.negative, signs.all());
  }
  // Such as a counter in steps of 0.1 kWh, which stands still for minutes and then shows 6 kW.
  if ((guessed || saved.shipped) && 3 * signs.zero > signs.all() && signs.positive > 0 &&
      signs.least_positive > mean_magnitude(frame.column("mains"))) {
    throw InputError(
        "the mains reads 0 at {} of {} steps and never less than {:.0f} W otherwise, so the meter counts too coarsely "
        "to show loads; `wattsplit profile` tells what does show",
        signs.zero, signs.all(), signs.least_positive);
  }
  if (signs.negative > 0) {
    frame.notes.push_back(fmt::format(
        "The mains is below 0 at {} of {} steps. While the home makes power, that hides its loads and the estimates "
        "are too low. If a column holds what it makes, add it: --column mains=GRID --column mains=SOLAR.",
        signs.negative, signs.all()));
  }
  if (20 * signs.zero > signs.all()) {
    frame.notes.push_back(fmt::format(
        "The mains is exactly 0 at {} of {} steps, where the estimates mean little. If the meter was down, leave them "
        "out with --missing 0.",
        signs.zero, signs.all()));
  }
}

}  // namespace

void check_unit(const SavedModel& saved, const Column& mains, bool guessed) {
  // A meter's unit is the commonest thing to get wrong. Wh a minute are off by 60, and most others by a thousand.
  const double implausible_ratio = guessed || saved.shipped ? 20 : 100;
  const double usual = saved.description.at("mean_watts"), here = mean_magnitude(mains);
  if (here < usual * implausible_ratio && here > usual / implausible_ratio) return;
  throw InputError(
      "the mains averages {:.4g} W here, but {:.4g} W where the model was trained; give the file's unit with --unit",
      here, usual);
}

PreparedHome read_home(const SavedModel& saved, const PredictRequest& request) {
  const MatchedHome home = match_files(saved, request);
  Frame frame = home.load();
  if (const int days = exclude_again(home.spec, frame, excluded_days(saved)); days > 0) {
    frame.notes.push_back(
        fmt::format("{} days hold the very readings that the model's spec excluded, and are left blank.", days));
  }
  std::ranges::copy(check_coverage(columns_for(saved.inputs()), frame), std::back_inserter(frame.notes));
  if (!request.source.contains("unit")) check_unit(saved, frame.column("mains"), home.guessed);
  check_signs(saved, frame, home.guessed);
  return {std::move(frame), home.spec.holidays};
}

Prediction predict_frame(const SavedModel& saved, Frame& frame, const Holidays& holidays, const Hardware& hardware) {
  if (frame.grid.step != saved.step()) {
    throw InputError("the readings have a step of {}, and the model one of {}", format_duration(frame.grid.step),
                     format_duration(saved.step()));
  }
  const Features features = make_features(saved.inputs(), frame, holidays, saved.description.at("fsr"));
  if (const auto days = std::ranges::count(features.short_history, true); days > 0) {
    frame.notes.push_back(fmt::format(
        "{} of {} days have less than the year of history that FSR's longest window takes.", days, frame.grid.days));
  }
  const Rows rows{static_cast<int64_t>(frame.span_begin), static_cast<int64_t>(frame.span_end)};
  const auto mains = std::span(frame.column("mains")).subspan(rows.begin, rows.size());
  if (const auto blank = std::ranges::count_if(mains, [](float watts) { return std::isnan(watts); }); blank > 0) {
    frame.notes.push_back(fmt::format("{} of {} steps have no mains reading, and are left blank.", blank, rows.size()));
  }
  return blank_unmetered({"", frame.grid, rows, saved.model->predict(features.inputs, rows, hardware)}, frame);
}

}  // namespace wattsplit::home
