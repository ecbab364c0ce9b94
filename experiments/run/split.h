#pragma once

#include "experiments/spec/spec.h"
#include "models/exclusions.h"
#include "models/model.h"

namespace wattsplit::experiments {

struct HomeData {
  std::string name;
  HomeSpec spec;
  Frame frame;
  Names excluded;  ///< The days' fingerprints.
  Rows test;
  std::vector<Part> parts;
};

/// Sets each home's `test` and `parts` by a spec's `split`. Throws InputError if a part that is needed comes out empty.
/// A `test` of 0, which no spec can have, is for a training that is not followed by a test.
/// Returns true if gaps in the readings moved the start of a test part.
bool split_homes(std::vector<HomeData>& homes, const Spec& spec);

}  // namespace wattsplit::experiments
