#include "report/page.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "report/chart_json.h"
#include "support/files.h"
#include "support/json.h"
#include "support/json_files.h"

namespace wattsplit {

std::string_view report_html();
std::string_view report_css();
std::string_view report_dygraphs();
std::string_view report_common_js();
std::string_view report_axes_js();
std::string_view report_bars_js();
std::string_view report_plot_js();
std::string_view report_export_js();
std::string_view report_page_js();

namespace report {
namespace {

constexpr std::size_t kMostDataBytes = 4'700'000;  // The scripts and styles take under 200 kB more.
constexpr std::size_t kMostPoints = 65'000;        // In one chart. More would make zooming slow.
constexpr std::size_t kFewestPoints = 300;
constexpr std::size_t kMostTableRows = 2'000;

/// JSON that can stand inside a <script> element, as it has no "<".
std::string block_text(const Json& block) {
  std::string text;
  for (const char letter : dump_json(block)) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

std::size_t bytes_in(const std::vector<std::string>& blocks) {
  std::size_t bytes = 0;
  for (const std::string& block : blocks) bytes += block.size() + 2;
  return bytes;
}

/// Fills in the figures' blocks, with as many points to a chart as there is room for.
void fit_figures(const std::map<std::size_t, Figure>& figures, std::vector<std::string>& blocks) {
  constexpr std::size_t kLeastBytesPerValue = 5;  // A guess, which saves writing out a page that cannot fit.
  for (std::size_t points = kMostPoints;; points = std::max(kFewestPoints, points * 4 / 5)) {
    std::size_t values = 0;
    for (const auto& [place, figure] : figures) values += count_values(figure, points);
    if (points > kFewestPoints && values * kLeastBytesPerValue > kMostDataBytes) continue;
    for (const auto& [place, figure] : figures) blocks[place] = block_text(figure_json(figure, points));
    if (points == kFewestPoints || bytes_in(blocks) <= kMostDataBytes) return;
  }
}

/// The last resort, when thinning is not enough.
void drop_largest(std::vector<std::string>& blocks) {
  std::size_t dropped = 0;
  for (; bytes_in(blocks) > kMostDataBytes; ++dropped)
    blocks.erase(std::ranges::max_element(blocks, {}, &std::string::size));
  if (dropped == 0) return;
  const std::string text = fmt::format("To keep this page under 5 MB, its {} largest part(s) are left out.", dropped);
  blocks.insert(blocks.begin() + !blocks.empty(), block_text({{"kind", "notice"}, {"text", text}}));
}

}  // namespace

Page::Page(const std::string& title, const std::string& subtitle) {
  blocks_.push_back(block_text({{"kind", "title"}, {"title", title}, {"text", subtitle}}));
}

void Page::section(const std::string& title) { blocks_.push_back(block_text({{"kind", "section"}, {"title", title}})); }

void Page::lead(const std::string& text) { blocks_.push_back(block_text({{"kind", "lead"}, {"text", text}})); }

void Page::paragraph(const std::string& text) {
  blocks_.push_back(block_text({{"kind", "paragraph"}, {"text", text}}));
}

void Page::notice(const std::string& text) { blocks_.push_back(block_text({{"kind", "notice"}, {"text", text}})); }

void Page::facts(const std::vector<std::pair<std::string, std::string>>& facts) {
  Json rows = Json::array();
  for (const auto& [name, value] : facts) rows.push_back(Json::array({name, value}));
  blocks_.push_back(block_text({{"kind", "facts"}, {"rows", rows}}));
}

void Page::listing(const std::string& title, const std::string& text) {
  blocks_.push_back(block_text({{"kind", "listing"}, {"title", title}, {"text", text}}));
}

void Page::add(const Finding& finding) {
  constexpr std::array kTones{"neutral", "good", "bad"};
  blocks_.push_back(block_text({{"kind", "finding"},
                                {"label", finding.label},
                                {"tone", kTones.at(static_cast<int>(finding.tone))},
                                {"title", finding.title},
                                {"text", finding.detail}}));
}

void Page::add(const Table& table) {
  Table shown = table;
  if (shown.rows.size() > kMostTableRows + 1) {
    shown.notes.push_back(fmt::format("These are the first {} of {} rows.", kMostTableRows, shown.rows.size() - 1));
    shown.rows.resize(kMostTableRows + 1);
  }
  Json bars = Json::array();
  for (const Bar& bar : shown.bars)
    bars.push_back({{"series", bar.series}, {"value", bar.value}, {"low", bar.low}, {"high", bar.high}});
  blocks_.push_back(block_text({{"kind", "table"},
                                {"bars", bars},
                                {"title", shown.title},
                                {"rows", shown.rows},
                                {"textColumns", shown.text_columns},
                                {"notes", shown.notes},
                                {"csv", to_csv(shown)}}));
}

void Page::add(Figure figure) {
  for (const Chart& chart : figure.panels) {
    for (const Series& series : chart.series) {
      if (series.values.size() == chart.size()) continue;
      throw std::invalid_argument(fmt::format("report: in {}, the series {} has {} values for {} points", figure.name,
                                              series.name, series.values.size(), chart.size()));
    }
  }
  figures_.emplace(blocks_.size(), std::move(figure));
  blocks_.emplace_back();
}

std::string Page::html() const {
  std::vector<std::string> blocks = blocks_;
  fit_figures(figures_, blocks);
  drop_largest(blocks);
  const std::string_view dygraphs = report_dygraphs();
  const std::array scripts{report_common_js(), report_axes_js(),   report_bars_js(),
                           report_plot_js(),   report_export_js(), report_page_js()};
  return fmt::format(fmt::runtime(report_html()), fmt::arg("style", report_css()),
                     fmt::arg("blocks", fmt::to_string(fmt::join(blocks, ",\n"))),
                     fmt::arg("dygraphs", dygraphs.substr(0, dygraphs.rfind("//# sourceMappingURL"))),
                     fmt::arg("scripts", fmt::to_string(fmt::join(scripts, "\n"))));
}

void Page::write(const std::filesystem::path& file) const { write_file(file, html()); }

}  // namespace report
}  // namespace wattsplit
