#include "reproduce/results.h"

#include <algorithm>

#include "reproduce/figures.h"
#include "reproduce/tables.h"
#include "reproduce/verdicts.h"
#include "support/files.h"
#include "support/version.h"

namespace wattsplit::reproduce {
namespace {

namespace fs = std::filesystem;

std::string plain_text(const report::Table& table) {
  std::string text = table.title + "\n" + format_table(table.rows, table.text_columns);
  for (const std::string& note : table.notes) text += note + "\n";
  return text + "\n";
}

void write_table(const fs::path& stem, const report::Table& for_people, const report::Table& for_programs) {
  write_file(stem.string() + ".csv", to_csv(for_programs));
  write_file(stem.string() + ".md", to_markdown(for_people));
  write_file(stem.string() + ".tex", to_latex(for_people));
}

/// The claim is the title, so that the verdicts fit a phone's screen.
report::Table table_of_cases(const Verdict& verdict) {
  report::Table table = verdict_table({&verdict, 1});
  table.title = verdict.claim;
  for (Names& row : table.rows) row.erase(row.begin());
  --table.text_columns;
  table.notes.erase(table.notes.begin());
  return table;
}

void add_cautions(report::Page& page, const Studies& studies) {
  const auto any = [&](const auto& holds) {
    return std::ranges::any_of(studies, [&](const auto& entry) { return holds(entry.second); });
  };
  if (any([](const Study& study) { return study.is_stand_in(); }))
    page.notice(
        "Some of the paper's own data was not at hand, so stand-ins were used. They test its methods and claims; they "
        "do not reproduce its numbers.");
  if (any([](const Study& study) { return !study.ready(); }))
    page.notice("Some experiments had no data. Their tables say what is needed, and how to get it.");
  if (any([](const Study& study) { return study.budget() == "quick"; }))
    page.paragraph(
        "The budget is quick: the networks train for far less than the paper's protocol asks, so a verdict on them is "
        "a first look.");
}

void add_provenance(report::Page& page, const Studies& studies, const fs::path& folder) {
  std::set<std::string> said;
  report::Table runs{fmt::format("The runs, by wattsplit {}", kVersion),
                     {{"Folder", "Device"}},
                     2,
                     {"Each folder holds its spec, models, predictions, data checksums and a report of its own."}};
  for (const auto& [name, study] : studies) {
    if (said.insert(study.provenance()).second) page.paragraph(study.provenance());
    if (!study.finished()) continue;
    runs.rows.push_back({study.folder().lexically_relative(folder), study.metrics().at("provenance").at("device")});
    for (const Json& failure : study.metrics().at("failures")) {
      page.notice(fmt::format("In {}, {} with seed {} is left out: {}.", name, failure.value("model", ""),
                              failure.value("seed", 0), failure.value("error", "")));
    }
  }
  if (runs.rows.size() > 1) page.add(runs);
}

}  // namespace

std::string write_results(const Json& published, const Studies& studies, const fs::path& folder) {
  const std::string title = published.at("short_title");
  report::Page page(title, published.at("title"));
  std::string text = title + "\n\n";
  add_cautions(page, studies);

  page.section("Verdicts");
  std::vector<Verdict> verdicts;
  report::Table summary{"Verdicts", {{"Claim", "Verdict"}}, 2};
  for (const Json& claim : published.at("claims")) {
    const report::Finding finding = verdicts.emplace_back(judge(claim, studies)).finding();
    page.add(finding);
    summary.rows.push_back({finding.title, finding.label});
  }
  const report::Table evidence = verdict_table(verdicts);
  report::Table shown = evidence;  // Each claim is written out once.
  for (std::size_t row = 2; row < shown.rows.size(); ++row) {
    if (evidence.rows[row][0] == evidence.rows[row - 1][0]) shown.rows[row][0].clear();
  }
  write_table(folder / "verdicts", shown, evidence);
  page.paragraph(evidence.notes.front());
  for (const Verdict& verdict : verdicts) page.add(table_of_cases(verdict));

  page.section("Tables");
  for (const Json& entry : published.at("tables")) {
    const std::string name = fmt::format("table_{}", entry.at("number").get<int>());
    const FilledTable table = in_context(name, [&] { return fill_table(entry, studies); });
    write_table(folder / name, table.for_people, table.for_programs);
    page.add(table.for_people);
    text += plain_text(table.for_people);
  }

  page.section("Figures");
  for (const Json& entry : published.at("figures")) {
    report::Figure figure = in_context("figures", [&] { return draw_figure(entry, studies); });
    write_file(folder / (figure.name + ".csv"), to_csv(figure));
    if (figure.panels.empty()) {
      page.paragraph(figure.title + ". " + figure.caption);
    } else {
      page.add(std::move(figure));
    }
  }

  page.section("Provenance");
  add_provenance(page, studies, folder);
  page.write(folder / "report.html");
  return text + plain_text(shown) + plain_text(summary);
}

}  // namespace wattsplit::reproduce
