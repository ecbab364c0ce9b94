#include "experiments/predict.h"

#include <algorithm>
#include <cmath>

#include "experiments/features.h"

namespace wattsplit {
namespace {

std::vector<ExcludedDay> excluded_days(const SavedModel& saved) {
  std::vector<ExcludedDay> days;
  for (const Json& entry : saved.description.at("excluded"))
    days.push_back({parse_date(entry.at("day").get<std::string>()), entry.at("watts")});
  return days;
}

/// A meter's unit is the commonest thing to get wrong, and it is wrong by a factor of a thousand.
void check_level(const SavedModel& saved, const Frame& frame) {
  constexpr double kImplausibleRatio = 100;
  const double usual = saved.description.at("mean_watts"), here = mean_magnitude(frame.column("mains"));
  if (here < usual * kImplausibleRatio && here > usual / kImplausibleRatio) return;
  throw InputError(
      "the mains averages {:.4g} W here, but {:.4g} W where the model was trained; give the file's unit with --unit",
      here, usual);
}

}  // namespace

Prediction predict_home(const SavedModel& saved, const PredictRequest& request, const Machine& machine,
                        Console& console) {
  const HomeSpec home = match_files(saved, request);
  Frame frame = home.load();
  Names notes = frame.notes;
  if (const int days = exclude_again(home, frame, excluded_days(saved)); days > 0) {
    notes.push_back(
        fmt::format("{} days hold the very readings that the model's spec excluded, and are left blank.", days));
  }
  std::ranges::copy(check_coverage(columns_for(saved.inputs()), frame), std::back_inserter(notes));
  if (!request.source.contains("unit")) check_level(saved, frame);

  const Features features = make_features(saved.inputs(), frame, home.holidays, saved.description.at("fsr"));
  if (const auto days = std::ranges::count(features.short_history, true); days > 0) {
    notes.push_back(fmt::format("{} of {} days have less than the year of history that FSR's longest window takes.",
                                days, frame.grid.days));
  }
  const Rows rows{static_cast<int64_t>(frame.span_begin), static_cast<int64_t>(frame.span_end)};
  const auto mains = std::span(frame.column("mains")).subspan(rows.begin, rows.size());
  if (const auto blank = std::ranges::count_if(mains, [](float watts) { return std::isnan(watts); }); blank > 0) {
    notes.push_back(fmt::format("{} of {} steps have no mains reading, and are left blank.", blank, rows.size()));
  }
  for (const std::string& note : notes) console.say("note: " + note);

  const auto device = machine.open();
  console.say(fmt::format("Predicting {} steps of {} in {} on {}", rows.size(), format_duration(frame.grid.step),
                          frame.zone.name(), device->description()));
  return blank_unmetered(
      {"", frame.grid, rows, saved.model->predict(features.inputs, rows, {device.get(), machine.threads})}, frame);
}

}  // namespace wattsplit
