#include "data/home/survey.h"

#include <algorithm>

#include "support/error.h"

namespace wattsplit::inline data {

Survey::Survey(Source source, const std::optional<std::string>& home_zone, InDoubt in_doubt,
               std::optional<Seconds> step)
    : source_(std::move(source)) {
  const Catalogue& catalogue = *(source_.catalogue = source_.open());
  std::vector<Term> terms;
  const auto named = std::ranges::find(source_.columns, "mains", &SourceColumn::name);
  if (named == source_.columns.end()) {
    source_.columns.clear();
    for (const std::size_t channel : mains_candidates(catalogue)) terms.push_back({channel});
  } else {
    for (const std::string& header : named->headers)
      std::ranges::copy(catalogue.terms(header), std::back_inserter(terms));
  }
  for (std::size_t i = 0; i < catalogue.channels().size(); ++i) {
    const Channel& channel = catalogue.channels()[i];
    const bool may_be_mains = std::ranges::count(terms, i, &Term::channel) > 0;
    const bool is_power = may_be_mains || is_electric(channel.measure);
    if (!channel.listed && !may_be_mains) continue;
    requests_.push_back(
        {&source_, i, is_power ? Quantity::power : Quantity::weather, "", {}, may_be_mains, true, !step || !is_power});
  }
  if (requests_.empty()) throw InputError("{}: no column holds numbers", catalogue.recordings()[0]->place);
  readings_ = read_source(catalogue, requests_, {Zone(home_zone.value_or("UTC")), step, /*find_gaps=*/true});

  inspection_ = readings_.summary;
  inspection_.format = catalogue.recordings()[0]->format;
  inspection_.dialect = catalogue.recordings()[0]->dialect;
  if (readings_.used_default_zone && !home_zone) inspection_.notes.push_back(note_on_utc(source_));
  find_and_judge_mains(terms, in_doubt);
  for (ChannelReadings& column : readings_.channels) report(column);
  std::ranges::copy(judgement_.notes, std::back_inserter(inspection_.notes));
  inspection_.refusal = judgement_.refusal;
  // A file of weather has no need of a mains.
  const auto is_power = [](const ChannelReadings& column) { return column.meter && column.readings() > 0; };
  if (judgement_.refusal && std::ranges::any_of(readings_.channels, is_power))
    inspection_.notes.push_back(*judgement_.refusal);
}

void Survey::find_and_judge_mains(std::span<const Term> terms, InDoubt in_doubt) {
  std::vector<ChannelReadings*> columns;
  for (const Term& term : terms)
    columns.push_back(
        &readings_.channels[std::ranges::find(requests_, term.channel, &ChannelRequest::channel) - requests_.begin()]);
  try {
    if (source_.columns.empty()) columns = find_mains(source_, columns, in_doubt);
  } catch (const InputError& error) {
    judgement_.refusal = error.what();
    return;
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    mains_.addends.push_back({&*columns[i]->meter, terms[i].sign});
    inspection_.mains.push_back((terms[i].sign < 0 ? "-" : "") + columns[i]->channel.header);
    if (columns[i]->meter->fault()) judgement_.refusal = columns[i]->meter->fault();
  }
  if (source_.columns.empty() && in_doubt == InDoubt::take_largest)
    inspection_.notes.insert(inspection_.notes.begin(), note_on_mains(source_, columns));
  if (!judgement_.refusal) judgement_ = judge_mains({&mains_, 1}, std::max<Seconds>(mains_.interval(), 1), {});
  if (const Meter& first = *mains_.addends[0].meter; first.is_filled_forward()) {
    inspection_.step = first.interval();
    inspection_.notes.push_back(first.pace_text());
  }
}

void Survey::report(ChannelReadings& column) {
  ColumnReport& report = inspection_.columns.emplace_back(ColumnReport{.header = column.channel.header,
                                                                       .unit = column.channel.other_unit,
                                                                       .kind = column.channel.measure,
                                                                       .readings = column.readings(),
                                                                       .missing = column.missing});
  if (column.gauge) {
    // Such a value may be a true one in a column of anything else, such as a meter's number.
    if (column.channel.measure == Measure::weather)
      add_unsound(column.gauge->unsound(), report.unsound, inspection_.notes);
    return;
  }
  const Meter& meter = *column.meter;
  meter.report(report);
  meter.add_notes(inspection_.notes, report.unsound);
  if (meter.fault() && meter.fault() != judgement_.refusal) inspection_.notes.push_back(*meter.fault());
  // What is in doubt of the mains is so of its neighbours that state no unit either.
  if (judgement_.unit_in_doubt && !meter.states_unit()) report.unit.clear(), report.energy_kwh.reset();
  if (std::ranges::count(mains_.addends, &meter, &MeterSum::Addend::meter) == 0) return;
  for (const Unsound& unsound : judgement_.unsound) {
    report.unsound.push_back(unsound);
    for (const Stretch& stretch : unsound.cause == "frozen" ? unsound.stretches : std::vector<Stretch>())
      *report.energy_kwh -= meter.history().plateau_joules(stretch) / kJoulesPerKwh;
  }
}

}  // namespace wattsplit::inline data
