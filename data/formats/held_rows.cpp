#include "data/formats/held_rows.h"

#include <algorithm>

#include "support/error.h"

namespace wattsplit::inline data {

HeldRows::HeldRows(const Catalogue& catalogue, std::span<const SourceColumn> columns)
    : Recording(*catalogue.recordings()[0]) {
  channels = catalogue.channels();
  const auto keep = [&](std::size_t channel, const SourceColumn* column) {
    if (std::ranges::count(kept_channels, channel) > 0) return;
    kept.push_back({channels[channel].header, column ? column->missing : std::nullopt, column == nullptr});
    kept_channels.push_back(channel);
    kept_quantities.push_back(column ? column->quantity : Quantity::power);
  };
  for (const SourceColumn& column : columns) {
    for (const std::string& header : column.headers) {
      for (const Term& term : catalogue.terms(header)) keep(term.channel, &column);
    }
  }
  const bool keeps_all = columns.empty() || std::ranges::any_of(columns, &SourceColumn::is_to_be_found);
  for (std::size_t channel = 0; keeps_all && channel < channels.size(); ++channel) {
    if (channels[channel].listed) keep(channel, nullptr);
  }
  if (kept.empty()) throw InputError("{}: no column holds numbers", place);
  tables.resize(shares_times ? 1 : kept.size());
  for (Table& table : tables) table.columns.resize(shares_times ? kept.size() : 1);
}

HeldRows::HeldRows(const Source& source, const Zone& default_zone) : HeldRows(*source.open(), source.columns) {
  RowBatches batches(source.file.string(), false, {});
  const std::shared_ptr<const Catalogue> catalogue = source.open();
  for (const auto& recording : catalogue->recordings()) recording->read(kept, default_zone, batches, read_log);
  for (std::size_t i = 0; i < tables.size(); ++i) {
    tables[i] = std::move(batches.table(i, tables[i].columns.size()));
    sort_rows(tables[i], clashes);
  }
}

std::size_t HeldRows::size() const {
  std::size_t rows = 0;
  for (const Table& table : tables) rows += table.times.size();
  return rows;
}

std::optional<Seconds> HeldRows::last_time() const {
  std::optional<Seconds> last;
  for (const Table& table : tables) {
    if (!table.times.empty()) last = std::max(last, std::optional(table.times.back()));
  }
  return last;
}

void HeldRows::read(std::span<const Wanted> wanted, const Zone& /*default_zone*/, RowBatches& batches,
                    ReadLog& log) const {
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const std::size_t index = std::ranges::find(kept, wanted[i].header, &Wanted::header) - kept.begin();
    const Table& from = tables.at(shares_times ? 0 : index);
    Table& to = shares_times ? batches.table(0, wanted.size()) : batches.table(i, 1);
    to.times = from.times;
    to.columns[column_of(i)] = from.columns.at(column_of(index));
  }
  batches.clashes = clashes;
  log = read_log;
}

}  // namespace wattsplit::inline data
