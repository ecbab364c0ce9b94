#pragma once

// Finding the outdoor temperature in a file, and telling its scale.

#include <optional>
#include <span>
#include <string>

namespace wattsplit::inline data {

struct Channel;
struct Source;

enum class TemperatureScale { celsius, fahrenheit, kelvin };

/// Reads "C", "F" or "K". Throws InputError on anything else.
TemperatureScale parse_scale(std::string_view text);
/// "C", "F" or "K".
std::string_view scale_name(TemperatureScale scale);

double to_celsius(double reading, TemperatureScale scale);
void convert(std::span<float> readings, TemperatureScale from, TemperatureScale to);
bool is_air_temperature(double celsius);

/// By our name for it, if it has one, or by its header: true of "Temp (°C)", and false of "Dew point" and "Indoor
/// temp".
bool is_outdoor_temperature(std::string_view name, const Channel& channel);
/// The header of the source's outdoor temperature, if it has one. Throws InputError if several columns could be it.
std::optional<std::string> find_outdoor_temperature(const Source& source);

/// What the channel's unit or header states.
std::optional<TemperatureScale> stated_scale(const Channel& channel);
/// For a record that states none, from its warmest reading.
TemperatureScale likeliest_scale(double warmest);

/// Any two months in °F pass this, except in the far north, and few in °C do.
inline constexpr double kHottestUnstated = 40;

/// What is known of a column of air temperatures.
struct Thermometer {
  std::string place;  ///< The file and the header, to open a message.
  std::optional<TemperatureScale> stated;
  float coldest = 0;  ///< In whole degrees of its own scale.
  float warmest = 0;
};

/// A column's scale: as the user has `given` it; else as its file states; else the `expected` one, if the readings fit
/// that. `hottest_celsius` is how warm they may be and still pass for °C. Throws InputError if they do not fit, or
/// cannot be the weather's on that scale.
TemperatureScale scale_of(const Thermometer& thermometer, std::optional<TemperatureScale> given,
                          TemperatureScale expected = TemperatureScale::celsius,
                          double hottest_celsius = kHottestUnstated);

}  // namespace wattsplit::inline data
