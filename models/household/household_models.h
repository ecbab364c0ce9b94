#pragma once

#include <filesystem>
#include <mutex>

#include "models/default/default_model.h"
#include "models/household/calibration.h"

namespace wattsplit::household {

/// The two networks behind a breakdown, and their calibration. Threads may share them.
class HouseholdModels {
 public:
  /// Those that are compiled in, or else the ones in a folder with the same three files as models/shipped/. Throws
  /// InputError if one is missing or damaged.
  explicit HouseholdModels(std::filesystem::path folder = {});

  const LargeLoadsNetwork& large_loads() const { return large_loads_; }
  /// Its targets are kAppliances and then the large loads' sum. It is read when first asked for.
  const GatedModel& appliances() const;
  const Calibration& calibration(Load load) const { return calibrations_[load]; }

  bool is_shipped() const { return folder_.empty(); }
  /// Changes when any of the files does.
  std::string checksum() const;

 private:
  std::string bytes_of(const std::string& file) const;

  std::filesystem::path folder_;
  LargeLoadsNetwork large_loads_;
  std::array<Calibration, kLoads> calibrations_;
  mutable std::once_flag appliances_read_;
  mutable std::unique_ptr<Model> appliances_;
};

}  // namespace wattsplit::household
