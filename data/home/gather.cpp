#include "data/home/gather.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "data/home/mains.h"
#include "data/home/vocabulary.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

/// The channels that a column sums, with a note wherever its headers do not make that plain.
std::vector<Term> terms_of(const SourceColumn& column, const Source& source, const Catalogue& catalogue,
                           std::vector<std::string>& notes) {
  if (column.headers.empty()) throw InputError("{}: \"{}\" needs a header", source.file.string(), column.name);
  std::vector<Term> terms;
  for (const std::string& header : column.headers)
    std::ranges::copy(catalogue.terms(header), std::back_inserter(terms));
  std::vector<std::string> headers;
  for (const Term& term : terms) {
    const Channel& channel = catalogue.channels()[term.channel];
    const Channel& first = catalogue.channels()[terms[0].channel];
    headers.push_back(in_quotes(channel.header));
    if (is_electric(channel.measure) && is_electric(first.measure) && channel.measure != first.measure) {
      notes.push_back(fmt::format("{}: \"{}\" adds {} power to {} power", source.file.string(), column.name,
                                  measure_name(channel.measure), measure_name(first.measure)));
    }
  }
  if (terms.size() > column.headers.size()) {
    notes.push_back(
        fmt::format("{}: \"{}\" is the sum of {}", source.file.string(), column.name, fmt::join(headers, ", ")));
  }
  return terms;
}

/// One pass over the files of some sources, which all have the same ones.
class FilePass {
 public:
  FilePass(const Home& home, const Catalogue& catalogue, HomeReadings& readings)
      : home_(home), catalogue_(catalogue), readings_(readings) {}

  void read(std::span<const Source* const> sources) {
    for (const Source* source : sources) {
      for (const SourceColumn& column : source->columns) {
        if (!column.is_to_be_found()) request(*source, column, terms_of(column, *source, catalogue_, readings_.notes));
      }
    }
    for (const Source* source : sources) {
      for (const SourceColumn& column : source->columns) {
        if (column.is_to_be_found()) request_candidates(*source, column);
      }
    }
    const Zone zone(home_.timezone.value_or("UTC"));
    SourceReadings& file = readings_.files.emplace_back(
        read_source(catalogue_, requests_, {zone, home_.step ? home_.step : home_.finest_step}));
    std::ranges::copy(file.summary.notes, std::back_inserter(readings_.notes));
    if (file.used_default_zone && !home_.timezone) readings_.notes.push_back(note_on_utc(*sources[0]));
    for (const Plan& plan : plans_) add_column(plan, file);
  }

 private:
  /// Where a column's channels are among the requests.
  struct Plan {
    const Source* source;
    const SourceColumn* column;
    std::size_t first_request;
    std::vector<Term> terms;
  };

  void request(const Source& source, const SourceColumn& column, std::vector<Term> terms) {
    plans_.push_back({&source, &column, requests_.size(), std::move(terms)});
    for (const Term& term : plans_.back().terms) {
      requests_.push_back({&source, term.channel, column.quantity, column.name, column.missing,
                           column.name == home_.mains, column.optional || column.is_to_be_found()});
    }
  }

  void request_candidates(const Source& source, const SourceColumn& column) {
    std::vector<std::size_t> taken;
    taken.reserve(requests_.size());
    for (const ChannelRequest& other : requests_) taken.push_back(other.channel);
    std::vector<Term> terms;
    for (const std::size_t channel : mains_candidates(catalogue_, taken)) terms.push_back({channel});
    if (terms.empty()) find_mains(source, {});  // It says why there is none.
    request(source, column, std::move(terms));
    for (std::size_t i = 0; i < catalogue_.channels().size(); ++i) {
      const Channel& channel = catalogue_.channels()[i];
      if (!channel.listed || channel.measure != Measure::active || is_labelled_mains(channel)) continue;
      if (!is_production(channel) && !is_export(channel)) continue;
      outflows_.push_back(requests_.size());
      requests_.push_back({.source = &source,
                           .channel = i,
                           .may_be_mains = home_.uses_outflows,
                           .unasked = true,
                           .totals_only = !home_.uses_outflows});
    }
  }

  std::vector<ChannelReadings*> choose_mains(const Source& source, std::vector<ChannelReadings*> candidates,
                                             SourceReadings& file) {
    std::vector<ChannelReadings*> mains = find_mains(source, std::move(candidates)), outflows;
    std::vector<std::string> headers;
    headers.reserve(mains.size());
    for (const ChannelReadings* column : mains) headers.push_back(column->channel.header);
    const std::vector<std::string> taken =
        home_.uses_outflows ? take_outflows(source, mains, file) : std::vector<std::string>();
    if (std::exchange(readings_.found_mains, headers) == headers) return mains;  // As in the file before.
    readings_.notes_on_finding.push_back(note_on_mains(source, mains));
    if (!taken.empty())
      return (readings_.notes_on_finding.back() += fmt::format(", {}", fmt::join(taken, ", "))), mains;
    for (const std::size_t request : outflows_) {
      ChannelReadings& column = file.channels[request];
      if (100 * std::abs(column.meter->joules()) > std::abs(mains[0]->meter->joules())) outflows.push_back(&column);
    }
    if (!outflows.empty()) {
      readings_.notes_on_finding.push_back(
          fmt::format("{}: to judge by {}, the home makes power, and what it uses of that does not pass the meter",
                      source.file.string(), join_headers(outflows, ", ")));
    }
    return mains;
  }

  /// A column called "consumption" beside one of production may hold the home's whole use or only its imports, so
  /// these are taken only where the mains is plainly the grid's meter. Returns what was taken, for a note.
  std::vector<std::string> take_outflows(const Source& source, std::span<ChannelReadings* const> mains,
                                         SourceReadings& file) {
    const auto whole_of = [&](bool (*is_kind)(const Channel&)) {
      std::vector<ChannelReadings*> columns;
      for (const std::size_t request : outflows_) {
        ChannelReadings& column = file.channels[request];
        if (is_kind(column.channel) && column.meter->interval() <= mains[0]->meter->interval())
          columns.push_back(&column);
      }
      return find_whole(columns);
    };
    std::vector<std::string> taken;
    const auto take = [&](const std::vector<ChannelReadings*>& columns, std::vector<MeterSum>& sums, const char* role) {
      if (columns.empty()) return;
      MeterSum& sum = sums.emplace_back(&source);
      for (ChannelReadings* column : columns)
        sum.addends.push_back({&*column->meter, column->meter->joules() < 0 ? -1.0F : 1.0F});
      taken.push_back(fmt::format("{} for the {}", join_headers(columns, " + "), role));
    };
    const std::vector<ChannelReadings*> exports = whole_of(is_export), production = whole_of(is_production);
    const bool is_net_meter = std::ranges::any_of(mains, [](const ChannelReadings* column) {
      const Levels& levels = column->meter->history().levels();
      return 100 * levels.negative > levels.covered();
    });
    const bool counts_imports = !is_net_meter && (is_import(mains[0]->channel) || production.empty());
    if (counts_imports) take(exports, readings_.exported, "exports");
    if (is_net_meter || !taken.empty()) take(production, readings_.produced, "production");
    return taken;
  }

  void add_column(const Plan& plan, SourceReadings& file) {
    const auto& [source, column, first_request, terms] = plan;
    std::vector<ChannelReadings*> channels;
    channels.reserve(terms.size());
    for (std::size_t i = 0; i < terms.size(); ++i) channels.push_back(&file.channels[first_request + i]);
    if (column->is_to_be_found()) channels = choose_mains(*source, channels, file);
    if (column->optional && channels[0]->readings() == 0) return;

    MeterSum meters{source};
    GaugeSum gauges{source};
    for (std::size_t i = 0; i < channels.size(); ++i) {
      auto& [channel, rows, missing, meter, gauge] = *channels[i];
      if (rows == 0) throw InputError("{}: there are no rows of {}", source->file.string(), in_quotes(channel.header));
      if (gauge) {
        add_unsound(gauge->unsound(), readings_.unsound, readings_.notes);
        gauges.addends.emplace_back(&*gauge, terms[i].sign);
        continue;
      }
      if (meter->fault()) throw InputError("{}", *meter->fault());
      meter->add_notes(readings_.notes, readings_.unsound);
      meters.addends.push_back({&*meter, terms[i].sign});
    }
    if (column->quantity == Quantity::weather) return readings_.weather[column->name].push_back(gauges);
    readings_.power[column->name].push_back(meters);
    if (column->name == home_.mains && !std::exchange(readings_.has_mains, true)) {
      readings_.main_name = column->name;
      readings_.offsets.clear();
    }
    if (readings_.main_name.empty()) readings_.main_name = column->name;
    if (column->name == readings_.main_name) std::ranges::copy(file.offsets, std::back_inserter(readings_.offsets));
  }

  const Home& home_;
  const Catalogue& catalogue_;
  HomeReadings& readings_;
  std::vector<ChannelRequest> requests_;
  std::vector<Plan> plans_;
  std::vector<std::size_t> outflows_;  ///< The requests for what the home makes or exports.
};

}  // namespace

HomeReadings gather_readings(const Home& home) {
  OpenFiles files;
  std::vector<std::pair<std::shared_ptr<const Catalogue>, std::vector<const Source*>>> passes;
  for (const Source& source : home.sources) {
    if (source.columns.empty()) continue;
    const std::shared_ptr<const Catalogue> catalogue = files.open(source);
    auto pass = std::ranges::find(passes, catalogue, [](const auto& entry) { return entry.first; });
    if (pass == passes.end()) pass = passes.insert(pass, {catalogue, {}});
    pass->second.push_back(&source);
  }
  HomeReadings readings;
  for (const auto& [catalogue, sources] : passes) FilePass(home, *catalogue, readings).read(sources);
  return readings;
}

}  // namespace wattsplit::inline data
