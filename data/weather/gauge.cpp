#include "data/weather/gauge.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "data/table/text.h"

namespace wattsplit::inline data {
namespace {

/// What weather services and loggers write for no reading. 999 is not among them, as pressure and sunshine reach it.
constexpr auto kCodes = std::to_array<double>(
    {-999, -999.9, -999.99, -9999, -9999.9, -99999, -32768, -32767, 9999, 9999.9, 99999, 32767, 65535});

bool is_code(double value) { return std::abs(value) >= 999 && std::ranges::count(kCodes, value) > 0; }

int degree_of(double value) { return static_cast<int>(std::floor(std::clamp(value, -2000.0, 2000.0))); }

}  // namespace

Gauge::Gauge(std::string file, Channel channel, const std::string& name, bool totals_only)
    : file_(std::move(file)),
      channel_(std::move(channel)),
      is_temperature_(is_outdoor_temperature(name, channel_)),
      totals_only_(totals_only) {}

void Gauge::add(std::span<const Seconds> times, std::span<const double> values, Seconds interval) {
  constexpr std::size_t kMostStretches = 100;
  auto degree = degrees_.end();
  for (std::size_t row = 0; row < values.size(); ++row) {
    const double value = values[row];
    if (std::isnan(value)) continue;
    const Seconds time = times[row] - channel_.lag;
    if (is_code(value)) {
      example_ = value;
      unsound_.add({time, time + interval});
      continue;
    }
    if (!totals_only_) series_.add(time, static_cast<float>(value));
    if (!is_temperature_) continue;
    if (degree == degrees_.end() || degree->first != degree_of(value))
      degree = degrees_.try_emplace(degree_of(value)).first;
    ++degree->second.count;
    std::vector<Stretch>& stretches = degree->second.first_stretches;
    if (!stretches.empty() && stretches.back().end == time) {
      stretches.back().end += interval;
    } else if (stretches.size() < kMostStretches) {
      stretches.push_back({time, time + interval});
    }
  }
}

// The scale may not be known, so a reading is judged by its company. The weather passes through all the degrees between
// its extremes, and a code lies beyond a wide empty band.
void Gauge::leave_out_impossible_temperatures() {
  constexpr int kEmptyBand = 15;
  struct Band {
    int low = 0;
    int high = 0;
    std::size_t count = 0;
  };
  std::vector<Band> bands;
  for (const auto& [degree, readings] : degrees_) {
    if (bands.empty() || degree > bands.back().high + kEmptyBand) bands.push_back({degree});
    bands.back().high = degree;
    bands.back().count += readings.count;
  }
  const auto is_air_on_some_scale = [](const Band& band) { return band.high >= -95 && band.low <= 335; };
  const Band main =
      std::ranges::max(bands, {}, [&](const Band& band) { return std::pair(is_air_on_some_scale(band), band.count); });
  const TemperatureScale scale = stated_scale(channel_).value_or(likeliest_scale(main.high));
  std::vector<Stretch> stretches = std::exchange(unsound_.stretches, {});
  const std::size_t erased = std::erase_if(degrees_, [&](const auto& entry) {
    const auto& [degree, readings] = entry;
    if ((degree >= main.low && degree <= main.high) || is_air_temperature(to_celsius(degree, scale))) return false;
    example_ = degree;
    std::ranges::copy(readings.first_stretches, std::back_inserter(stretches));
    return true;
  });
  std::ranges::sort(stretches, {}, &Stretch::start);
  for (const Stretch& stretch : stretches) unsound_.add(stretch);
  if (erased == 0) return;
  std::exchange(series_, {}).for_each([&](Seconds time, float value) {
    if (degrees_.contains(degree_of(value))) series_.add(time, value);
  });
}

void Gauge::finish() {
  if (!degrees_.empty()) {
    leave_out_impossible_temperatures();
    thermometer_ = {fmt::format("{}: {}", file_, in_quotes(channel_.header)), stated_scale(channel_),
                    static_cast<float>(degrees_.begin()->first), static_cast<float>(degrees_.rbegin()->first)};
  }
  unsound_.finding = fmt::format("{}: {} has values such as {:g}, which are codes for no reading", file_,
                                 in_quotes(channel_.header), example_);
}

}  // namespace wattsplit::inline data
