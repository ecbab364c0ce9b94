#pragma once

// Made-up loads. Each call invents one machine, with ratings and habits drawn from the ranges that homes have, and
// runs it through the scene's days. Powers are in watts and lengths in minutes.

#include "experiments/household/scene.h"
#include "models/household/loads.h"

namespace wattsplit::household {

// appliances.cpp

/// Adds one run from the given minute on, and returns when it ends.
using Appliance = std::function<double(Trace&, double begin, Random&)>;

/// For any of kAppliances but the fridge.
Appliance invent_machine(Load load, const Scene& scene, Random& random);
/// Runs it when people would. `least_per_day` makes a rare one common, so that a short scene has it.
Trace use_machine(Load load, const Appliance& machine, const Scene& scene, Random& random, double least_per_day = 0);
Trace invent_fridge(const Scene& scene, Random& random);
/// The share of homes that have it.
double ownership(Load load, const Scene& scene);

// background.cpp

/// What has no name in a breakdown: standby, lights, screens, cooking and small machines.
Trace invent_background(const Scene& scene, Random& random);
/// Nothing in most homes, and in some a load that could pass for a named one, such as a pool's pump or a sauna.
Trace invent_lookalikes(const Scene& scene, Random& random);

// heating.cpp

Trace invent_heating(const Scene& scene, Random& random);
Trace invent_cooling(const Scene& scene, Random& random);
Trace invent_water_heating(const Scene& scene, Random& random);

// car.cpp and panels.cpp

Trace invent_car(const Scene& scene, Random& random);
/// What panels of 1 kW at their peak make.
Trace invent_panels(const Scene& scene, Random& random);

}  // namespace wattsplit::household
