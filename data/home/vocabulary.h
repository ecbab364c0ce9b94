#pragma once

// What a column's name says about its role in a home.

#include <string>

#include "data/table/recording.h"

namespace wattsplit::inline data {

/// "heat_pump" from "Heat pump power (kW)" or "sensor.heat_pump_energy".
std::string target_name(const Channel& channel);

/// What the home makes itself.
bool is_production(const Channel& channel);
/// What it gives to the grid.
bool is_export(const Channel& channel);
/// What it takes from the grid.
bool is_import(const Channel& channel);

/// The file's format calls it the mains.
bool is_labelled_mains(const Channel& channel);
/// Its words do: "Import", "aggregate".
bool is_named_mains(const Channel& channel);
/// True of "Power (W)", "Total kWh" and "Power L1", which name no load in particular.
bool has_general_name(const Channel& channel);
/// Import less export.
bool is_net(const Channel& channel);
/// True of "fridge" and "EV charger".
bool names_an_appliance(const Channel& channel);

/// One of the supply's two or three wires.
bool is_phase(const Channel& channel);
/// One tariff's register, such as "Import T1".
bool is_tariff(const Channel& channel);
/// Either of those.
bool is_share(const Channel& channel);

/// True of "Energy", which is not a name for watts.
bool names_energy(const Channel& channel);
/// True of that and of "Consumption", which may be either.
bool may_name_energy(const Channel& channel);

}  // namespace wattsplit::inline data
