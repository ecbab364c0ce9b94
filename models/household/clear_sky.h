#pragma once

// What a home's panels would make under a clear sky, from the physics and the whole record.

#include <span>

#include "data/frame.h"
#include "data/time/place.h"

namespace wattsplit::household {

/// Direct sunlight on a roof is in proportion to beam · (roof's direction · sun's direction), which is linear in the
/// roof's size and direction. This fits those to the moments at which the mains dips furthest, when the sky was clear
/// and little was on, and gives the fit at every step. `dip` is how far the mains is below its level at night.
Column fit_clear_sky(std::span<const float> dip, std::span<const SunDirection> sun);

}  // namespace wattsplit::household
