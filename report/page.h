#pragma once

// A report: one HTML file that works offline. This library knows nothing of electricity. All text that it is given
// stays text, in the page and in every export.

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "report/chart.h"
#include "report/table.h"

namespace wattsplit::report {

enum class Tone { neutral, good, bad };

/// A short finding with a label, such as a claim and its verdict.
struct Finding {
  std::string label;
  Tone tone = Tone::neutral;
  std::string title;
  std::string detail;
};

class Page {
 public:
  Page(const std::string& title, const std::string& subtitle);

  /// Starts a part of the page, with an entry in its table of contents.
  void section(const std::string& title);
  /// The main finding, in large type above the table of contents.
  void lead(const std::string& text);
  void paragraph(const std::string& text);
  /// A paragraph that the reader must not miss.
  void notice(const std::string& text);
  /// Names with their values, such as a run's provenance.
  void facts(const std::vector<std::pair<std::string, std::string>>& facts);
  /// Text in a fixed-width font, folded away under its title.
  void listing(const std::string& title, const std::string& text);
  void add(const Finding& finding);
  void add(const Table& table);
  /// Throws std::invalid_argument if a series has the wrong length.
  void add(Figure figure);

  /// Long series are thinned so that their peaks survive and the page stays under 5 MB.
  std::string html() const;
  void write(const std::filesystem::path& file) const;

 private:
  std::vector<std::string> blocks_;        ///< As JSON, which web/page.js reads. A figure's is empty until `html`.
  std::map<std::size_t, Figure> figures_;  ///< By place in `blocks_`.
};

}  // namespace wattsplit::report
