#include "experiments/predictions.h"

#include <fmt/compile.h>

#include <cmath>

namespace wattsplit {

Prediction blank_unmetered(Prediction prediction, const Frame& frame) {
  const Rows& rows = prediction.rows;
  const Column& mains = frame.column("mains");
  for (int64_t row = 0; row < rows.size(); ++row) {
    if (std::isnan(mains[rows.begin + row]))
      std::fill_n(&prediction.watts.at(row, 0), prediction.watts.channels, kMissing);
  }
  return prediction;
}

std::string csv_text(const std::string& text) {
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "'" + text : text;
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + "\"";
}

void write_predictions(std::span<const Prediction> predictions, const Names& targets,
                       const std::function<void(std::string_view)>& write) {
  const bool name_homes = predictions.size() > 1;
  std::string text = name_homes ? "time,home" : "time";
  for (const std::string& target : targets) text += "," + csv_text(target);
  text += '\n';
  for (const Prediction& prediction : predictions) {
    const std::string home = name_homes ? "," + csv_text(prediction.home) : "";
    for (int64_t row = 0; row < prediction.rows.size(); ++row) {
      append_time(text, prediction.grid.time(prediction.rows.begin + row));
      text += home;
      for (int c = 0; c < prediction.watts.channels; ++c) {
        char digits[32] = {','};  // The shortest that read back as the same float.
        const float watts = prediction.watts.at(row, c);
        text.append(digits, std::isnan(watts) ? digits + 1 : fmt::format_to(digits + 1, FMT_COMPILE("{}"), watts));
      }
      text += '\n';
      if (text.size() < 1 << 20) continue;
      write(text);
      text.clear();
    }
  }
  write(text);
}

}  // namespace wattsplit
