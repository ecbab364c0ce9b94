#include "data/home/candidates.h"

#include <fmt/format.h>

#include "data/formats/houses.h"
#include "data/power/units.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data::guessing {

std::string target_name(const Candidate& column) {
  const std::string spaced = spaced_words(column.words());
  std::vector<std::string_view> words = words_of(spaced);
  std::erase_if(words, [](std::string_view word) {
    return unit_in_header(word) || has_word(word, {"sensor", "power", "energy", "active", "apparent"});
  });
  const std::string name = usual_name(fmt::to_string(fmt::join(words, "_")));
  return name.empty() || name == "mains" || name == "time" || name == "home" ? "load" : name;
}

bool is_production(const Candidate& column) {
  return has_word(column.words(), {"export", "exported", "returned", "injectie", "injection", "feed in", "pv",
                                   "generation", "production"}) ||
         (has_word(column.words(), {"solar"}) && !has_word(column.words(), {"pump"}));
}

bool is_import(const Candidate& column) {
  return has_word(column.words(), {"import", "imported", "afname", "offtake", "mains"}) ||
         target_name(column) == "grid" ||
         has_word(column.words(), {"from grid", "grid consumption", "grid l1", "grid l2", "grid l3"});
}

bool is_share(const Candidate& column) {
  return has_word(column.report.header,
                  {"t1", "t2", "t3", "l1", "l2", "l3", "1", "2", "3", "dag", "nacht", "day", "night"});
}

bool is_labelled_mains(const Candidate& column) { return usual_name(column.label) == "mains"; }

bool is_named_mains(const Candidate& column) {
  return is_import(column) || has_word(column.words(), {"aggregate", "whole house", "whole home"});
}

std::vector<std::string> headers_in(const Candidates& columns) {
  std::vector<std::string> headers;
  headers.reserve(columns.size());
  for (const Candidate& column : columns) headers.push_back(column.report.header);
  return headers;
}

Candidates candidates_of(const Inspection& inspection, const Catalogue& catalogue) {
  Candidates all;
  for (const ColumnReport& report : inspection.columns) {
    const std::string& label = catalogue.channel(report.header).label;
    // A sub-meter that covers under a tenth of the rows would leave little to learn from.
    if (10 * report.readings > report.missing) all.push_back({report, label});
  }
  return all;
}

void check_for_power(const Candidates& power, const Source& source, const Inspection& inspection) {
  if (power.empty() || inspection.step == 0) {
    throw InputError("{}: found no column with two or more readings of power or energy{}{}", source.file.string(),
                     inspection.notes.empty() ? "" : ". ", fmt::join(inspection.notes, ". "));
  }
}

}  // namespace wattsplit::inline data::guessing
