#include "models/features.h"

#include <algorithm>
#include <cmath>

#include "data/time/calendar.h"
#include "data/weather/interpolate.h"
#include "fsr/features.h"
#include "support/json.h"

namespace wattsplit::inline models {
namespace {

constexpr std::string_view kFsr = "fsr.";

bool is_calendar(const std::string& input) { return input.starts_with("calendar."); }
bool is_fsr(const std::string& input) { return input.starts_with(kFsr); }

std::size_t channels_of(const std::string& input) {
  return is_calendar(input) ? calendar_channel_count(input) : is_fsr(input) ? 2 : 1;
}

/// Throws InputError if that is all of them.
std::size_t metered_steps_without(const std::string& name, const Frame& frame) {
  const Column &mains = frame.column("mains"), &column = frame.column(name);
  std::size_t known = 0, lacking = 0;
  for (std::size_t row = 0; row < mains.size(); ++row) {
    if (!std::isnan(mains[row])) ++(std::isnan(column[row]) ? lacking : known);
  }
  if (known > 0) return lacking;
  throw InputError("\"{}\" has no reading {}from {} to {}", name, name == "mains" ? "" : "beside the mains' ",
                   format_date(frame.grid.first_day), format_date(frame.grid.day(frame.grid.rows() - 1)));
}

}  // namespace

Names columns_for(const Names& inputs) {
  Names columns;
  for (const std::string& input : inputs) {
    const std::string column = is_fsr(input) ? input.substr(kFsr.size()) : input;
    if (!is_calendar(input) && std::ranges::count(columns, column) == 0) columns.push_back(column);
  }
  return columns;
}

Names channel_names(const Names& inputs) {
  Names names;
  for (const std::string& input : inputs) {
    const std::size_t count = channels_of(input);
    for (std::size_t n = 0; n < count; ++n) {
      const std::string which = !is_fsr(input) ? std::to_string(n) : n == 0 ? "mains" : input.substr(kFsr.size());
      names.push_back(count == 1 ? input : fmt::format("{}.{}", input, which));
    }
  }
  return names;
}

bool uses_fsr(const Names& inputs) { return std::ranges::any_of(inputs, is_fsr); }

fsr::Settings fsr_settings(const Json& entry, const Grid& grid) {
  const Json& window = entry.at("window");
  return {grid.steps_per_day(), weekday_of(grid.first_day),
          window == "centred"   ? fsr::Window::centred
          : window == "forward" ? fsr::Window::forward
                                : fsr::Window::backward,
          entry.at("threshold")};
}

Signature make_signature(const Names& inputs, const Names& targets, const HomeSpec& home, Seconds step) {
  using Kind = Signature::Kind;
  Signature signature{.targets = targets, .step = step};
  for (const std::string& input : inputs) {
    if (input == "mains") signature.mains = static_cast<int>(signature.inputs.size());
    const Kind kind = is_calendar(input)                       ? Kind::indicator
                      : !is_fsr(input) && home.is_power(input) ? Kind::power
                                                               : Kind::measure;
    signature.inputs.insert(signature.inputs.end(), channels_of(input), kind);
  }
  return signature;
}

Features make_features(const Names& inputs, const Frame& frame, const Holidays& holidays, const Json& fsr_entry) {
  const Grid& grid = frame.grid;
  int channels = 0;
  for (const std::string& input : inputs) channels += static_cast<int>(channels_of(input));
  Features features{{StepMatrix(static_cast<int64_t>(grid.rows()), channels), grid.first_step()},
                    std::vector<bool>(grid.days)};
  int channel = 0;
  const auto append = [&](Column column) {
    bridge_gaps(column);
    for (int64_t row = 0; row < features.inputs.steps; ++row) features.inputs.at(row, channel) = column[row];
    ++channel;
  };
  for (const std::string& input : inputs) {
    if (is_calendar(input)) {
      for (Column& column : calendar_channels(input, grid, frame.zone, holidays)) append(std::move(column));
    } else if (is_fsr(input)) {
      fsr::Features waves = fsr::make_features(frame.column("mains"), frame.column(input.substr(kFsr.size())),
                                               fsr_settings(fsr_entry, grid));
      append(std::move(waves.load));
      append(std::move(waves.weather));
      for (std::size_t day = 0; day < grid.days; ++day) features.short_history[day] = waves.lacks_history[day].any();
    } else {
      append(frame.column(input));
    }
  }
  return features;
}

Names check_coverage(const Names& columns, const Frame& frame) {
  Names notes;
  for (const std::string& name : columns) {
    if (const std::size_t lacking = metered_steps_without(name, frame); lacking > 0)
      notes.push_back(fmt::format("\"{}\" is missing at {} metered step(s).", name, lacking));
  }
  return notes;
}

void mark_steps_without_inputs(const Names& columns, Frame& frame) {
  const Column& mains = frame.column("mains");
  const Grid& grid = frame.grid;
  for (const std::string& name : columns) {
    std::size_t bridged = metered_steps_without(name, frame);
    if (bridged == 0) continue;
    const Column& column = frame.column(name);
    Unsound lacking{"no_input", fmt::format("The input \"{}\" is missing for over {}, so the loads are not estimated",
                                            name, format_duration(kLongestWeatherGap))};
    for (std::size_t first = frame.span_begin, end = first; first < frame.span_end; first = ++end) {
      while (end < frame.span_end && std::isnan(column[end])) ++end;
      if (grid.time(end) - grid.time(first) <= std::max(kLongestWeatherGap, grid.step)) continue;
      frame.lacks_inputs.resize(grid.rows());
      const std::size_t before = bridged;
      for (std::size_t row = first; row < end; ++row) {
        frame.lacks_inputs[row] = true;
        bridged -= std::isnan(mains[row]) ? 0 : 1;
      }
      if (bridged < before) lacking.add({grid.time(first), grid.time(end)});
    }
    add_unsound(std::move(lacking), frame.unsound, frame.notes);
    if (bridged > 0)
      frame.notes.push_back(
          fmt::format("\"{}\" is missing at {} metered step(s), and is bridged there.", name, bridged));
  }
}

}  // namespace wattsplit::inline models
