#pragma once

// Applying a saved model to one home's files.

#include <map>

#include "experiments/predictions.h"
#include "experiments/saved_model.h"
#include "experiments/session.h"

namespace wattsplit {

struct PredictRequest {
  std::vector<std::filesystem::path> files;
  std::map<std::string, Names> columns;  ///< Our names to the files' headers, where those are not as in training.
  Json source = Json::object();          ///< Keys of a spec's source, such as "unit", to use for the meter's files.
  std::optional<std::string> timezone;
  std::optional<std::string> holidays;
};

/// Works out which file holds which of the model's columns, and how to read it. A file with the headers of a training
/// file is read as that one was.
HomeSpec match_files(const SavedModel& saved, const PredictRequest& request);

/// Every step from the first mains reading to the last. Notes on the data go to the console.
Prediction predict_home(const SavedModel& saved, const PredictRequest& request, const Machine& machine,
                        Console& console);

}  // namespace wattsplit
