#pragma once

#include <optional>
#include <string_view>

#include "data/time/time.h"

namespace wattsplit::inline data {

inline constexpr double kJoulesPerKwh = 3.6e6;

/// Of power, or of energy per interval. VA and var count as W.
enum class Unit { w, kw, mw, wh, kwh, mwh };

/// Reads "W", "kW", "MW", "Wh", "kWh" or "MWh". Throws InputError on anything else.
Unit parse_unit(std::string_view text);
std::string_view unit_name(Unit unit);
bool is_energy(Unit unit);

/// The mean power of a reading that lasts for `duration`.
double to_watts(double reading, Unit unit, Seconds duration);

/// The unit that a header states, as "Power (kW)", "demand_MW" and "Active energy Wh" do.
std::optional<Unit> unit_in_header(std::string_view header);

/// True of "kWh", and false of "Use (kWh)".
bool is_unit_alone(std::string_view text);

}  // namespace wattsplit::inline data
