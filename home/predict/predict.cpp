#include "home/predict/predict.h"

#include <algorithm>
#include <cmath>

#include "home/predict/temperatures.h"
#include "models/exclusions.h"
#include "models/features.h"

namespace wattsplit::home {
namespace {

/// A solar home's zeros and negative readings are sound, but they impair the estimates.
void note_signs(Frame& frame) {
  int64_t all = 0, zero = 0, negative = 0;
  for (const float watts : frame.column("mains"))
    all += std::isnan(watts) ? 0 : 1, zero += watts == 0 ? 1 : 0, negative += watts < 0 ? 1 : 0;
  if (negative > 0) {
    frame.notes.push_back(fmt::format(
        "The mains is below 0 at {} of {} steps. While the home makes power, that hides its loads and the estimates "
        "are too low. If a column holds what it makes, add it: --column mains=GRID --column mains=SOLAR.",
        negative, all));
  }
  if (20 * zero > all) {
    frame.notes.push_back(fmt::format(
        "The mains is exactly 0 at {} of {} steps, where the estimates mean little. If the meter was down, leave them "
        "out with --missing 0.",
        zero, all));
  }
}

void predict_rows(const SavedModel& saved, Frame& frame, const Holidays& holidays, const Hardware& hardware,
                  int64_t most_rows, const std::function<void(Prediction)>& use) {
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
  for (int64_t first = rows.begin; first < rows.end; first += most_rows) {
    const Rows piece{first, std::min(first + most_rows, rows.end)};
    use(blank_unmetered({"", frame.grid, piece, saved.model->predict(features.inputs, piece, hardware)}, frame));
  }
}

}  // namespace

void check_inputs(const SavedModel& saved, Frame& frame) {
  mark_steps_without_inputs(columns_for(saved.inputs()), frame);
  if (frame.lacks_inputs.empty()) return;
  const Column& mains = frame.column("mains");
  std::size_t metered = 0, lacking = 0;
  for (std::size_t row = 0; row < mains.size(); ++row) {
    if (!std::isnan(mains[row])) ++metered, lacking += frame.lacks_inputs[row] ? 1 : 0;
  }
  if (2 * lacking <= metered) return;
  const Unsound& lack = *std::ranges::find(frame.unsound, "no_input", &Unsound::cause);
  throw InputError(
      "the model's inputs cover only {} of the {} metered steps, and first lack from {} to {}; give the weather for "
      "the whole record, or only the readings that it covers",
      metered - lacking, metered, format_time(lack.stretches[0].start), format_time(lack.stretches[0].end));
}

PreparedHome read_home(const SavedModel& saved, const PredictRequest& request) {
  const MatchedHome home = match_files(saved, request);
  Frame frame = home.load();
  if (const int days = exclude_again(home.spec, frame, saved.description.at("excluded")); days > 0) {
    frame.notes.push_back(
        fmt::format("{} days hold the very readings that the model's spec excluded, and are left blank.", days));
  }
  check_inputs(saved, frame);
  TemperatureScales(saved, request.temperature_scale).apply(frame);
  note_signs(frame);
  return {std::move(frame), home.spec.holidays};
}

Prediction predict_frame(const SavedModel& saved, Frame& frame, const Holidays& holidays, const Hardware& hardware) {
  Prediction whole;
  predict_rows(saved, frame, holidays, hardware, kMaxGridRows, [&](Prediction all) { whole = std::move(all); });
  return whole;
}

void predict_in_pieces(const SavedModel& saved, Frame& frame, const Holidays& holidays, const Hardware& hardware,
                       const std::function<void(const Prediction&)>& use) {
  predict_rows(saved, frame, holidays, hardware, 1 << 18, use);
}

}  // namespace wattsplit::home
