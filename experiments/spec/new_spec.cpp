#include "experiments/spec/new_spec.h"

#include "support/json.h"

namespace wattsplit::experiments {

Json new_spec(const GuessedHome& guess, Json source) {
  const Source& found = guess.home.sources.front();
  for (const SourceColumn& column : found.columns) {
    source["columns"][column.name] = column.headers.size() == 1 ? Json(column.headers[0]) : Json(column.headers);
    if (column.missing) source["missing"][column.name] = *column.missing;
  }
  if (found.unit) source["unit"] = unit_name(*found.unit);
  if (found.dataset) source["dataset"] = dataset_name(*found.dataset);
  if (found.house) source["house"] = *found.house;

  Json home = Json::object();
  if (guess.home.timezone) home["timezone"] = *guess.home.timezone;
  home["step"] = format_duration(*guess.home.step);
  home["sources"] = Json::array({source});

  std::vector<std::string> inputs{guess.mains};
  inputs.insert(inputs.end(), guess.weather.begin(), guess.weather.end());
  return {
      {"data", home}, {"inputs", inputs}, {"targets", guess.targets}, {"split", {{"test", 0.2}, {"validation", 0.1}}}};
}

}  // namespace wattsplit::experiments
