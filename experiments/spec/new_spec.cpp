#include "experiments/spec/new_spec.h"

#include <algorithm>
#include <cmath>

#include "data/load.h"
#include "support/json.h"

namespace wattsplit::experiments {

void check_mains(const GuessedHome& guess) {
  const Frame frame = load_home(guess.home);
  const Column& mains = frame.column(guess.mains);
  if (std::ranges::any_of(mains, [](float watts) { return watts < 0; })) return;  // Solar power hides part of the load.
  for (const std::string& target : guess.targets) {
    const Column& load = frame.column(target);
    int64_t steps = 0, above = 0;
    for (std::size_t row = 0; row < mains.size(); ++row) {
      steps += std::isnan(mains[row] + load[row]) ? 0 : 1;
      above += mains[row] > 0 && load[row] > 1.1F * mains[row] ? 1 : 0;
    }
    if (5 * above <= steps) continue;
    throw InputError(
        R"({}: no column is the whole of the others: "{}" is above the likeliest at {}% of the steps. If the file has )"
        R"(sub-meters alone, write the spec by hand, with their headers as a list under "mains")",
        guess.home.sources.front().file.string(), target, 100 * above / steps);
  }
}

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
