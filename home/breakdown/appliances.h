#pragma once

// What the network of appliances finds in a record by the minute.

#include "models/household/household_models.h"

namespace wattsplit::home {

class ApplianceEstimate {
 public:
  /// The output after household::kAppliances.
  static constexpr std::size_t kLargeLoadsSum = household::kAppliances.size();

  /// `use` is on the grid, whose step is a minute.
  ApplianceEstimate(const GatedModel& model, const Column& use, const Grid& grid, const Hardware& hardware);

  /// Supposing that the home has that appliance.
  float watts(std::size_t row, std::size_t output) const { return watts_[row * kOutputs + output]; }
  const household::Evidence& evidence(std::size_t output) const { return evidence_[output]; }

 private:
  static constexpr std::size_t kOutputs = kLargeLoadsSum + 1;

  std::vector<uint16_t> watts_;  ///< Whole watts, so that ten years fit in 84 MB.
  std::array<household::Evidence, kOutputs> evidence_{};
};

}  // namespace wattsplit::home
