#pragma once

#include <map>

#include "models/saved_model.h"

namespace wattsplit::home {

struct PredictRequest {
  std::vector<std::filesystem::path> files;
  std::map<std::string, Names> columns;  ///< Our names to the files' headers, where those are not as in training.
  Json source = Json::object();          ///< Keys of a spec's source, such as "unit", to use for the meter's files.
  std::optional<std::string> timezone;
  std::optional<std::string> holidays;
  std::optional<double> missing;  ///< A value that means no reading of the mains.
  std::optional<TemperatureScale> temperature_scale;
  /// Stands in for the first of the files, which is then only a name.
  std::shared_ptr<const Recording> opened;
  MemoryTables tables;
};

struct MatchedHome {
  HomeSpec spec;  ///< Its sources are open, and it has the model's demands.

  /// Throws InputError on bad input, which readings too coarse for the model's step are.
  Frame load() const;
};

/// Works out which file holds which of the model's columns, and how to read it. A file with the headers of a training
/// file is read as that one was. Otherwise the mains is left to be found as it is read. Throws InputError if a column
/// is lacking.
MatchedHome match_files(const SavedModel& saved, const PredictRequest& request);

}  // namespace wattsplit::home
