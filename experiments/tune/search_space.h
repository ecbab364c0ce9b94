#pragma once

// The ranges in a model's settings, as a space to search.

#include "bayesopt/search.h"
#include "support/json.h"

namespace wattsplit::experiments {

class SearchSpace {
 public:
  /// Finds the ranges, and checks the ends or options of each against the schema. Throws InputError with the JSON path.
  /// Without a `model`, the settings are those of some other objective, and may be anything.
  SearchSpace(std::string model, Json settings);

  bool empty() const { return ranges_.empty(); }
  bayesopt::Space space() const { return bayesopt::Space(dimensions_); }
  /// Whether any range's path starts with `prefix`, such as "train.loss".
  bool varies(std::string_view prefix) const;

  /// A point for people and files: each range's path, such as "hidden[0]", with its value.
  Json params_of(const bayesopt::Point& point) const;
  bayesopt::Point point_of(const Json& params) const;

  /// The model's complete settings with these values in place of the ranges.
  Json settings_with(const Json& params) const;
  /// Likewise with each range's first value.
  Json lowest() const;

 private:
  struct Range {
    Json::json_pointer place;
    Json options;  ///< Of a choice.
    bool whole = false;
  };

  void find_ranges(const Json& value, const Json::json_pointer& place, const std::string& path);
  void add_range(const Json& range, const Json::json_pointer& place, const std::string& path);
  bayesopt::Point lowest_point() const;
  std::string origin() const { return model_.empty() ? "space" : "models." + model_; }

  std::string model_;
  Json settings_;
  std::vector<Range> ranges_;
  std::vector<bayesopt::Dimension> dimensions_;
};

/// From a complete `tune` entry.
bayesopt::Settings search_settings(const Json& tune);

}  // namespace wattsplit::experiments
