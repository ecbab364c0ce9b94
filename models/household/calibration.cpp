#include "models/household/calibration.h"

#include <algorithm>
#include <cmath>

#include "support/json.h"

namespace wattsplit::household {

double Calibration::chance(const Evidence& evidence, double days) const {
  const double logit = presence[0] + presence[1] * evidence.logit + presence[2] * std::log(evidence.kwh / days + 0.01);
  // A few dozen homes cannot vouch for more than this.
  return std::clamp(1 / (1 + std::exp(-logit)), 0.01, 0.99);
}

std::array<Calibration, kLoads> parse_calibrations(const Json& json) {
  std::array<Calibration, kLoads> calibrations;
  for (std::size_t load = 0; load < kLoads; ++load) {
    const Json& entry = json.at(std::string(kLoadNames[load]));
    calibrations[load] = {entry.at("reported"), entry.at("presence"), entry.at("interval")};
  }
  return calibrations;
}

}  // namespace wattsplit::household
