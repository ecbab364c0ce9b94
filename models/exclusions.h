#pragma once

// A spec excludes days whose readings are faulty. FSR's windows reach back a year, so those days would change later
// predictions. A model therefore remembers a fingerprint of each: `predict` leaves out the same faulty readings again,
// while another home's readings on that date are kept. A model is passed around, and a fingerprint tells neither the
// date nor the readings.

#include "data/home/home_spec.h"

namespace wattsplit::inline models {

/// Loads a home, and adds to `fingerprints` those of the days that its `exclude` took readings from.
Frame load_excluding(const HomeSpec& spec, Names& fingerprints);

/// Blanks the power on the days that a model's `excluded` stands for, and returns how many they are.
int exclude_again(const HomeSpec& spec, Frame& frame, const Json& excluded);

}  // namespace wattsplit::inline models
