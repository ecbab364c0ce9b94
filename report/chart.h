#pragma once

#include <string>
#include <vector>

namespace wattsplit::report {

struct Series {
  enum class Style {
    line,
    dashed,
    points,
    reference,  ///< What the other series are set against, such as the truth: filled, in grey.
    steps,      ///< Each value holds until the next.
  };

  std::string name;
  std::vector<float> values;  ///< One for each of the chart's `x` or `categories`; NaN leaves a gap.
  Style style = Style::line;
  bool right_axis = false;
  bool hidden = false;  ///< Until the reader presses its name in the legend.
};

struct Chart {
  enum class Axis {
    number,
    time,      ///< `x` is seconds since 1970 in UTC.
    category,  ///< Grouped bars, one group for each of `categories`.
  };

  std::string title;
  Axis axis = Axis::number;
  std::string x_label;  ///< Each label holds its unit: "Power (W)".
  std::string y_label;
  std::string right_label;
  std::vector<double> x;  ///< Ascending.
  std::vector<std::string> categories;
  std::vector<Series> series;
  int utc_offset = 0;        ///< Seconds that a time axis adds, so that it shows the home's standard time.
  bool logarithmic = false;  ///< Unless a value is zero or less.
  bool logarithmic_x = false;
  bool stacked = false;  ///< The series are parts of a whole: filled and piled up, with the first on top.

  std::size_t size() const { return axis == Axis::category ? categories.size() : x.size(); }
  const std::string& label_of(const Series& one) const { return one.right_axis ? right_label : y_label; }
};

/// One or more charts with a caption. Time axes over the same span zoom together.
struct Figure {
  std::string name;  ///< Of its exports, such as "figure_3".
  std::string title;
  std::string caption;
  std::vector<Chart> panels;
  int columns = 1;  ///< Panels side by side on a wide screen.
};

/// Every point of the figure, unthinned: `panel`, `series`, `x`, `value`, `unit` (the axis's label).
std::string to_csv(const Figure& figure);

}  // namespace wattsplit::report
