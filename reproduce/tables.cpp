#include "reproduce/tables.h"

#include <algorithm>
#include <cmath>

#include "reproduce/measures.h"
#include "support/statistics.h"

namespace wattsplit::reproduce {
namespace {

/// Ours for one cell.
struct Value {
  const Study* study;
  std::size_t count = 0;  ///< Of seeds; 0 if there is no value.
  double mean = NAN;
  double sd = NAN;

  Value(const Study& source, const Json& query) : study(&source) {
    if (!source.ready()) return;
    const BySeed values = measure(source, query);
    count = values.size();
    Moments moments;
    for (const auto& [seed, value] : values) moments.add(value);
    // A mean over the other seeds would flatter a model, whose precision is undefined just when it detects nothing.
    if (moments.count() == std::ssize(values)) mean = moments.mean(), sd = moments.sample_deviation();
  }
};

/// A row of the paper's, with the labels of the groups that it lies in.
struct Row {
  Names labels;
  Json query;
  std::vector<std::vector<Value>> values;  ///< [variant][column]

  Json published(std::size_t column) const {
    return query.contains("published") ? query.at("published").at(column) : Json();
  }
  bool has(std::size_t column) const {
    return !published(column).is_null() ||
           std::ranges::any_of(values, [&](const std::vector<Value>& line) { return line[column].count > 0; });
  }
};

void flatten(Json group, Names labels, std::vector<Row>& rows) {
  if (!group.contains("rows")) return rows.push_back({std::move(labels), std::move(group)});
  const Json members = group.at("rows");
  group.erase("rows");
  for (const Json& member : members) {
    labels.push_back(member.at("label"));
    flatten(merged(group, member), labels, rows);
    labels.pop_back();
  }
}

int decimals_for(double value, const Json& query) {
  const double size = std::abs(value);
  return query.value("decimals", size >= 1000 ? 0 : size >= 10 ? 1 : size >= 1 ? 2 : 3);
}

/// "12.6 ± 0.3 (+11.7)"
std::string cell_text(const Value& ours, const Json& published, const Json& query) {
  if (!ours.study->ready()) return "no data";
  if (ours.count == 0) return published.is_null() ? "" : "not metered";
  if (std::isnan(ours.mean)) return "undefined";
  const int decimals = decimals_for(ours.mean, query);
  const auto rounded = [&](double value) { return std::abs(value) < 0.5 * std::pow(10, -decimals) ? 0 : value; };
  std::string text = fmt::format("{:.{}f}", rounded(ours.mean), decimals);
  if (!std::isnan(ours.sd)) text += fmt::format(" ± {:.{}f}", ours.sd, decimals);
  if (published.is_number()) text += fmt::format(" ({:+.{}f})", rounded(ours.mean - published.get<double>()), decimals);
  return text;
}

std::string published_text(const Json& value) {
  return value.is_number() ? fmt::format("{}", value.get<double>()) : value.is_null() ? "" : value.get<std::string>();
}

Names record_of(const Value& ours, const Json& published) {
  const auto exact = [&](double value) {
    return ours.count == 0 || std::isnan(value) ? "" : fmt::format("{:.7g}", value);
  };
  const Study& study = *ours.study;
  Names record{published_text(published), exact(ours.mean), exact(ours.sd), std::to_string(ours.count),
               published.is_number() ? exact(ours.mean - published.get<double>()) : ""};
  if (!study.ready()) record.insert(record.end(), {"", study.provenance(), "", ""});
  if (study.ready()) {
    record.insert(record.end(), {study.is_stand_in() ? "yes" : "no", study.data_title(),
                                 format_duration(study.frame().grid.step), study.budget()});
  }
  return record;
}

class TableFiller {
 public:
  TableFiller(const Json& table, const Studies& studies)
      : table_(table),
        columns_(table.at("columns")),
        variants_(table.value("variants", Json::array({Json::object()}))) {
    flatten(table, {}, rows_);
    for (Row& row : rows_) {
      for (const Json& variant : variants_) {
        row.values.emplace_back();
        for (const Json& column : columns_) {
          const Json query = merged(merged(row.query, variant), column);
          row.values.back().emplace_back(studies.of(query), query);
        }
      }
    }
    // A load that only a stand-in has is left out beside the paper's own data.
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (std::ranges::any_of(rows_, [&](const Row& row) { return row.has(column); })) shown_.push_back(column);
    }
    std::erase_if(rows_, [&](const Row& row) {
      return !row.query.contains("published") &&
             std::ranges::none_of(shown_, [&](auto column) { return row.has(column); });
    });
  }

  report::Table for_people() const {
    report::Table table{title(), {table_.at("labels")}, table_.at("labels").size() + 1, notes()};
    table.rows[0].emplace_back("Source");
    for (const std::size_t column : shown_) table.rows[0].push_back(columns_[column].at("label"));
    Names above;
    for (const Row& row : rows_) {
      Names labels = row.labels;  // A group's label is written once.
      std::fill(labels.begin(), std::ranges::mismatch(labels, above).in1, "");
      above = row.labels;
      const auto add_line = [&](const std::string& source, const auto& text_of) {
        Names& line = table.rows.emplace_back(std::exchange(labels, Names(labels.size())));
        line.push_back(source);
        for (const std::size_t column : shown_) line.push_back(text_of(column));
      };
      if (row.query.contains("published"))
        add_line("published", [&](std::size_t column) { return published_text(row.published(column)); });
      for (std::size_t variant = 0; variant < variants_.size(); ++variant) {
        const std::vector<Value>& line = row.values[variant];
        const bool stand_in = std::ranges::any_of(line, [](const Value& ours) { return ours.study->is_stand_in(); });
        const std::string label = variants_[variant].value("label", "");
        add_line((stand_in ? "stand-in" : "ours") + (label.empty() ? "" : ", " + label), [&](std::size_t column) {
          return cell_text(line[column], row.published(column), merged(row.query, columns_[column]));
        });
      }
    }
    return table;
  }

  report::Table for_programs() const {
    report::Table table{title(), {table_.at("labels")}};
    for (const char* header :
         {"quantity", "input", "published", "ours", "sd", "seeds", "difference", "stand_in", "data", "step", "budget"})
      table.rows[0].emplace_back(header);
    for (const Row& row : rows_) {
      for (std::size_t variant = 0; variant < variants_.size(); ++variant) {
        for (const std::size_t column : shown_) {
          if (!row.has(column)) continue;
          Names& line = table.rows.emplace_back(row.labels);
          line.insert(line.end(), {columns_[column].at("label"), variants_[variant].value("label", "mains")});
          std::ranges::copy(record_of(row.values[variant][column], row.published(column)), std::back_inserter(line));
        }
      }
    }
    return table;
  }

 private:
  std::string title() const {
    return fmt::format("Table {}. {}", table_.at("number").get<int>(), table_.at("title").get<std::string>());
  }

  Names notes() const {
    Names notes = table_.value("notes", Names());
    bool stand_in = false;
    for (const Row& row : rows_) {
      for (const Value& ours : row.values.front()) {
        const std::string note = ours.study->ready() ? ours.study->description() : ours.study->provenance();
        if (std::ranges::count(notes, note) == 0) notes.push_back(note);
        stand_in = stand_in || ours.study->is_stand_in();
      }
    }
    notes.push_back(
        fmt::format("± is the standard deviation over seeds; in brackets is ours less the published value.{}",
                    stand_in ? " On a stand-in that is a difference between data sets, and reproduces nothing." : ""));
    return notes;
  }

  const Json& table_;
  const Json& columns_;
  Json variants_;
  std::vector<Row> rows_;
  std::vector<std::size_t> shown_;
};

}  // namespace

FilledTable fill_table(const Json& table, const Studies& studies) {
  const TableFiller filler(table, studies);
  return {filler.for_people(), filler.for_programs()};
}

}  // namespace wattsplit::reproduce
