#include "report/table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "support/csv.h"

namespace wattsplit::report {
namespace {

constexpr std::string_view kMinus = "−";

std::string csv_cell(const std::string& cell) {
  const std::string number = cell.starts_with(kMinus) ? "-" + cell.substr(kMinus.size()) : cell;
  const char* end = number.data() + number.size();
  double value = 0;
  const auto read = std::from_chars(number.data() + number.starts_with('+'), end, value);
  return read.ec == std::errc() && read.ptr == end && std::isfinite(value) ? number : csv_text(cell);
}

bool is_control(char letter) { return static_cast<unsigned char>(letter) < ' '; }

std::string markdown_text(std::string_view text) {
  const auto in_word = [&](std::size_t n) {
    return n < text.size() && std::isalnum(static_cast<unsigned char>(text[n])) != 0;
  };
  std::string escaped;
  for (std::size_t n = 0; n < text.size(); ++n) {
    const bool harmless = text[n] == '_' && in_word(n - 1) && in_word(n + 1);
    if (!harmless && std::string_view("\\`*_[]<>|&~$#").find(text[n]) != std::string_view::npos) escaped += '\\';
    escaped += is_control(text[n]) ? ' ' : text[n];
  }
  return escaped;
}

/// Also keeps the text's start from opening a list or a block of code.
std::string markdown_paragraph(std::string_view text) {
  std::string escaped = markdown_text(text);
  escaped.erase(0, escaped.find_first_not_of(' '));
  const std::size_t mark = escaped.find_first_not_of("0123456789");
  const bool numbered =
      mark != std::string::npos && mark > 0 && (escaped.substr(mark, 2) == ". " || escaped.substr(mark, 2) == ") ");
  if (numbered || escaped.find_first_of("+-") == 0) escaped.insert(mark, "\\");
  return escaped;
}

std::string latex_text(std::string_view text) {
  // A bare [ or * at a row's start would be read as part of the \\ before it.
  static constexpr auto kForms = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\\", R"(\textbackslash{})"},
      {"{", R"(\{)"},
      {"}", R"(\})"},
      {"%", R"(\%)"},
      {"&", R"(\&)"},
      {"#", R"(\#)"},
      {"$", R"(\$)"},
      {"_", R"(\_)"},
      {"^", R"(\textasciicircum{})"},
      {"~", R"(\textasciitilde{})"},
      {"<", R"(\textless{})"},
      {">", R"(\textgreater{})"},
      {"|", R"(\textbar{})"},
      {"[", "{[}"},
      {"]", "{]}"},
      {"*", "{*}"},
      {"--", "-{}-{}"},
      {"±", R"($\pm$)"},
      {"−", "$-$"},
      {"×", R"($\times$)"},
      {"·", R"($\cdot$)"},
      {"²", "$^2$"},
      {"³", "$^3$"},
      {"°", R"($^\circ$)"},
      {"–", "--"},
      {"—", "---"},
      {"…", R"(\dots{})"},
      {"≤", R"($\le$)"},
      {"≥", R"($\ge$)"},
      {"≈", R"($\approx$)"},
      {"→", R"($\to$)"},
      {"†", R"(\dag{})"},
      {"µ", R"($\mu$)"},
      {"μ", R"($\mu$)"},
      {"ρ", R"($\rho$)"},
      {"σ", R"($\sigma$)"},
      {"Δ", R"($\Delta$)"},
      {"α", R"($\alpha$)"},
      {"β", R"($\beta$)"},
      {"κ", R"($\kappa$)"},
      {"\u00a0", "~"},
      {"\u202f", R"(\,)"},
  });
  std::string escaped;
  while (!text.empty()) {
    const auto* form = std::ranges::find_if(kForms, [&](const auto& one) { return text.starts_with(one.first); });
    if (form == kForms.end()) {
      escaped += is_control(text[0]) ? ' ' : text[0];
      text.remove_prefix(1);
    } else {
      escaped += form->second;
      text.remove_prefix(form->first.size());
    }
  }
  return escaped;
}

/// A hyphen before a number becomes a minus sign.
std::string latex_cell(const std::string& cell) {
  const bool negative = cell.starts_with('-') && cell.find_first_of("0123456789") == 1;
  return latex_text(negative ? std::string(kMinus) + cell.substr(1) : cell);
}

std::size_t columns_in(const Table& table) {
  std::size_t columns = 0;
  for (const auto& row : table.rows) columns = std::max(columns, row.size());
  return columns;
}

/// Each row's cells, escaped and joined. Short rows are filled out.
template <class Escape>
std::vector<std::string> joined_rows(const Table& table, const Escape& escape, std::string_view between) {
  const std::size_t columns = columns_in(table);
  std::vector<std::string> lines;
  for (std::vector<std::string> row : table.rows) {
    row.resize(columns);
    for (std::string& cell : row) cell = escape(cell);
    lines.push_back(fmt::to_string(fmt::join(row, between)));
  }
  return lines;
}

}  // namespace

std::string to_csv(const Table& table) {
  std::string text;
  for (const std::string& line : joined_rows(table, csv_cell, ",")) text += line + "\n";
  return text;
}

std::string to_markdown(const Table& table) {
  std::string text = table.title.empty() ? "" : fmt::format("**{}**\n\n", markdown_text(table.title));
  const std::vector<std::string> lines = joined_rows(table, markdown_text, " | ");
  for (std::size_t n = 0; n < lines.size(); ++n) {
    text += fmt::format("| {} |\n", lines[n]);
    if (n > 0) continue;
    for (std::size_t column = 0; column < columns_in(table); ++column)
      text += column < table.text_columns ? "|---" : "|--:";
    text += "|\n";
  }
  for (const std::string& note : table.notes) text += fmt::format("\n{}\n", markdown_paragraph(note));
  return text;
}

std::string to_latex(const Table& table) {
  std::string alignment(std::min(table.text_columns, columns_in(table)), 'l');
  alignment.resize(columns_in(table), 'r');
  std::string text = fmt::format(
      "% Needs \\usepackage{{booktabs}}.\n\\begin{{table}}\n\\centering\n\\caption{{{}}}\n\\begin{{tabular}}{{{}}}\n"
      "\\toprule\n",
      latex_text(table.title), alignment);
  const std::vector<std::string> lines = joined_rows(table, latex_cell, " & ");
  for (std::size_t n = 0; n < lines.size(); ++n) text += lines[n] + (n == 0 ? " \\\\\n\\midrule\n" : " \\\\\n");
  text += "\\bottomrule\n\\end{tabular}\n";
  for (const std::string& note : table.notes)
    text += fmt::format("\\par\\smallskip{{\\footnotesize\\raggedright {}\\par}}\n", latex_text(note));
  return text + "\\end{table}\n";
}

}  // namespace wattsplit::report
