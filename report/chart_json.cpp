#include "report/chart_json.h"

#include <fmt/compile.h>

#include <array>
#include <cmath>

#include "report/thinning.h"
#include "support/csv.h"
#include "support/json.h"

namespace wattsplit::report {
namespace {

std::size_t stride_of(const Chart& chart, std::size_t most_points) {
  return chart.axis == Chart::Axis::category ? 1 : thinning_stride(chart.size(), most_points);
}

/// "1.5,,2": six significant digits, and nothing for a gap. It is much shorter than JSON's own list.
std::string packed(const std::vector<float>& values) {
  std::string text;
  for (const float value : values) {
    char digits[32];
    if (std::isfinite(value)) text.append(digits, fmt::format_to(digits, FMT_COMPILE("{:g}"), value));
    text += ',';
  }
  if (!text.empty()) text.pop_back();
  return text;
}

/// Runs of evenly spaced whole numbers, such as times, as [first, step, count]. Any other number stands alone.
Json runs_of_x(const std::vector<double>& x, std::size_t stride, std::size_t count) {
  const auto at = [&](std::size_t n) { return x[n * stride]; };
  Json runs = Json::array();
  for (std::size_t begin = 0, end = 1; begin < count; begin = end++) {
    const double step = end < count ? at(end) - at(begin) : 0;
    const bool whole = at(begin) == std::round(at(begin)) && step == std::round(step);
    while (whole && end < count && at(end) - at(end - 1) == step) ++end;
    runs.push_back(end - begin == 1 ? Json(at(begin)) : Json{at(begin), step, end - begin});
  }
  return runs;
}

Json panel_json(const Chart& chart, std::size_t most_points) {
  constexpr std::array kAxes{"number", "time", "category"};
  constexpr std::array kStyles{"line", "dashed", "points", "reference", "steps"};
  const std::size_t stride = stride_of(chart, most_points);
  Json all_series = Json::array();
  std::size_t count = 0;
  for (const Series& series : chart.series) {
    const std::vector<float> values = thin(series.values, stride);
    count = values.size();
    all_series.push_back({{"name", series.name},
                          {"style", kStyles.at(static_cast<int>(series.style))},
                          {"right", series.right_axis},
                          {"hidden", series.hidden},
                          {"csvNames", csv_text(chart.title) + "," + csv_text(series.name)},
                          {"csvUnit", csv_text(chart.label_of(series))},
                          {"values", packed(values)}});
  }
  Json panel{{"title", chart.title},
             {"axis", kAxes.at(static_cast<int>(chart.axis))},
             {"xLabel", chart.x_label},
             {"yLabel", chart.y_label},
             {"rightLabel", chart.right_label},
             {"utcOffset", chart.utc_offset},
             {"logarithmic", chart.logarithmic},
             {"logarithmicX", chart.logarithmic_x},
             {"stacked", chart.stacked},
             {"stride", stride},
             {"series", std::move(all_series)}};
  if (chart.axis == Chart::Axis::category) {
    panel["categories"] = chart.categories;
    for (const std::string& category : chart.categories) panel["csvCategories"].push_back(csv_text(category));
  } else {
    panel["x"] = runs_of_x(chart.x, stride, count);
    if (count > 0) panel["span"] = {chart.x.front(), chart.x.back()};
  }
  return panel;
}

}  // namespace

Json figure_json(const Figure& figure, std::size_t most_points) {
  Json panels = Json::array();
  for (const Chart& chart : figure.panels) panels.push_back(panel_json(chart, most_points));
  return {{"kind", "figure"},          {"name", figure.name},       {"title", figure.title},
          {"caption", figure.caption}, {"columns", figure.columns}, {"panels", std::move(panels)}};
}

std::size_t count_values(const Figure& figure, std::size_t most_points) {
  std::size_t count = 0;
  for (const Chart& chart : figure.panels) count += chart.size() / stride_of(chart, most_points) * chart.series.size();
  return count;
}

}  // namespace wattsplit::report
