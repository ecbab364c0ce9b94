#include "models/household/household_models.h"

#include "models/checksum.h"
#include "models/saved_model.h"
#include "models/shipped_models.h"
#include "support/digest.h"
#include "support/files.h"

namespace wattsplit::household {
namespace {

constexpr const char* kLargeLoadsFile = "large-loads.safetensors";
constexpr const char* kAppliancesFile = "appliances.safetensors";
constexpr const char* kCalibrationFile = "calibration.json";

}  // namespace

HouseholdModels::HouseholdModels(std::filesystem::path folder)
    : folder_(std::move(folder)), large_loads_(Parameters::kBlank) {
  const std::string weights = bytes_of(kLargeLoadsFile), calibration = bytes_of(kCalibrationFile);
  in_context((folder_ / kLargeLoadsFile).string(), [&] {
    const Safetensors stored = Safetensors::parse(weights);
    if (!is_shipped()) verify_checksum(stored);
    large_loads_.parameters.load(stored.arrays);
  });
  calibrations_ =
      in_context((folder_ / kCalibrationFile).string(), [&] { return parse_calibrations(parse_json(calibration)); });
}

const GatedModel& HouseholdModels::appliances() const {
  std::call_once(appliances_read_, [&] {
    const std::string bytes = bytes_of(kAppliancesFile);
    in_context((folder_ / kAppliancesFile).string(), [&] {
      SavedModel saved = SavedModel::parse(Safetensors::parse(bytes));
      if (saved.description.at("model").at("type") != "default" || saved.inputs().size() != 1 ||
          saved.targets().size() != kAppliances.size() + 1)
        throw InputError("it is not a network of appliances, as appliances.json trains");
      appliances_ = std::move(saved.model);
    });
  });
  return dynamic_cast<const GatedModel&>(*appliances_);
}

std::string HouseholdModels::checksum() const {
  Digest digest("SHA256");
  for (const char* file : {kLargeLoadsFile, kAppliancesFile, kCalibrationFile}) {
    const std::string bytes = bytes_of(file);
    digest.add(std::as_bytes(std::span(bytes)));
  }
  return digest.finish();
}

std::string HouseholdModels::bytes_of(const std::string& file) const {
  return is_shipped() ? std::string(shipped_file(file)) : read_file(folder_ / file, 1 << 28);
}

}  // namespace wattsplit::household
