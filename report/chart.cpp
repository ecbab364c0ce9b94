#include "report/chart.h"

#include <fmt/chrono.h>

#include <cmath>

#include "support/csv.h"

namespace wattsplit::report {
namespace {

std::string x_cell(const Chart& chart, std::size_t n) {
  if (chart.axis == Chart::Axis::category) return csv_text(chart.categories[n]);
  if (chart.axis == Chart::Axis::number) return fmt::format("{}", chart.x[n]);
  return fmt::format("{:%FT%TZ}", fmt::gmtime(static_cast<std::time_t>(chart.x[n])));
}

}  // namespace

std::string to_csv(const Figure& figure) {
  std::string text = "panel,series,x,value,unit\n";
  for (const Chart& chart : figure.panels) {
    for (const Series& series : chart.series) {
      const std::string names = csv_text(chart.title) + "," + csv_text(series.name);
      const std::string unit = csv_text(chart.label_of(series));
      for (std::size_t n = 0; n < chart.size(); ++n) {
        const float value = series.values.at(n);
        text += fmt::format("{},{},{},{}\n", names, x_cell(chart, n), std::isfinite(value) ? fmt::to_string(value) : "",
                            unit);
      }
    }
  }
  return text;
}

}  // namespace wattsplit::report
