#pragma once

// Weather keeps its file's unit, so a model that learnt from °C would take °F for a heat wave.

#include <map>

#include "models/saved_model.h"

namespace wattsplit::home {

/// Holds a home's temperatures to the scales that a model learnt from.
class TemperatureScales {
 public:
  /// `given` is the files' scale, if the user has said it.
  TemperatureScales(const SavedModel& saved, std::optional<TemperatureScale> given);

  /// Converts from the given scale. Without one, throws InputError if a column states another scale than the model's,
  /// or looks like one. A stream calls this for each of its pieces.
  void apply(Frame& frame);

 private:
  struct Learnt {
    TemperatureScale scale = TemperatureScale::celsius;
    std::optional<double> warmest;  ///< Nothing if the model's file does not tell.
  };

  std::map<std::string, Learnt> learnt_;
  std::optional<TemperatureScale> given_;
  bool is_first_ = true;
};

}  // namespace wattsplit::home
