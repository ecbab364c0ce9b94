// A whole home, for a spec that its user will read and correct.

#include "data/guess.h"

#include <fmt/format.h>

#include <algorithm>

#include "data/home/columns.h"
#include "data/home/survey.h"
#include "data/home/vocabulary.h"
#include "data/load.h"
#include "data/table/text.h"

namespace wattsplit::inline data {
namespace {

/// Sub-meters are set against the mains as means over this, which keeps a long record small.
constexpr Seconds kComparedStep = 15 * kMinute;

/// One that covers under a tenth of the rows would leave little to learn from.
bool has_enough(const ChannelReadings& column) { return 10 * column.readings() > column.missing; }

/// Empty unless it is weather that bears on a home's loads.
std::string weather_name(const Channel& channel) {
  const std::string& words = channel.label.empty() ? channel.header : channel.label;
  if (channel.measure != Measure::weather || has_word(words, {"dew", "dewpoint", "apparent", "direct", "diffuse"}))
    return {};
  if (has_word(words, {"temp", "temperature"}) || words.find("°C") != std::string::npos) return "temperature";
  if (has_word(words, {"irradiance", "radiation", "ghi"})) return "irradiance";
  return {};
}

bool is_load_of_its_own(const ChannelReadings& column, const Survey& survey) {
  const Channel &channel = column.channel, &mains = survey.mains().addends[0].meter->channel();
  // Unless a format names it, apparent power beside an active mains is another view of the same meter.
  const bool is_second_view = channel.label.empty() && channel.measure > mains.measure;
  // As "kettle (active energy)" is beside "kettle".
  const bool is_detail = std::ranges::any_of(survey.columns(), [&](const ChannelReadings& other) {
    return channel.header.starts_with(other.channel.header + " (");
  });
  const bool is_share_of_mains =
      is_share(channel) && !names_an_appliance(channel) && (is_phase(channel) || has_general_name(channel));
  return column.meter->joules() != 0 && !is_production(channel) && !is_export(channel) && !is_import(channel) &&
         !is_second_view && !is_detail && !is_share_of_mains;
}

/// Throws InputError if the mains cannot be one, since the load reads more than it much of the time.
void check_below_mains(const MeterSum& load, const Column& mains, const Grid& grid) {
  if (std::ranges::any_of(mains, [](float watts) { return watts < 0; })) return;  // Solar power hides part of the load.
  const Column watts = power_column({&load, 1}, grid).watts;
  int64_t steps = 0, above = 0;
  for (std::size_t row = 0; row < mains.size(); ++row) {
    steps += std::isnan(mains[row] + watts[row]) ? 0 : 1;
    above += mains[row] > 0 && watts[row] > 1.1F * mains[row] ? 1 : 0;
  }
  if (5 * above <= steps) return;
  throw InputError(
      "{} is above the likeliest mains at {}% of the steps, so no column is the whole of the others. If the file has "
      "sub-meters alone, name each with {} to sum them",
      load.place(), 100 * above / steps, load.source->naming("mains", "HEADER"));
}

void add_targets(GuessedHome& guess, Survey& survey) {
  const Inspection& inspection = survey.inspection();
  const Grid grid = make_grid(std::max(*guess.home.step, kComparedStep), 0, floor_div(inspection.first, kDay),
                              floor_div(inspection.last, kDay));
  const Column mains = power_column({&survey.mains(), 1}, grid, survey.judgement().unsound).watts;
  for (ChannelReadings& column : survey.columns()) {
    if (!column.meter || column.meter->fault() || column.channel.measure > Measure::apparent || !has_enough(column))
      continue;
    if (std::ranges::count(survey.mains().addends, &*column.meter, &MeterSum::Addend::meter) > 0) continue;
    if (!is_load_of_its_own(column, survey)) {
      guess.notes.push_back(
          fmt::format("left out {}, which is always 0 or is no load of its own", in_quotes(column.channel.header)));
      continue;
    }
    const MeterSum load{survey.mains().source, {{&*column.meter}}};
    judge_sub_meter(load, survey.mains());
    check_below_mains(load, mains, grid);
    std::string name = target_name(column.channel);
    for (int copy = 2; std::ranges::count(guess.targets, name) > 0; ++copy)
      name = fmt::format("{}_{}", target_name(column.channel), copy);
    guess.home.sources[0].columns.push_back({name, {column.channel.header}});
    guess.targets.push_back(name);
  }
}

}  // namespace

GuessedHome guess_home(Source source, const std::optional<std::string>& timezone,
                       const std::vector<std::string>& mains) {
  source.columns.clear();
  if (!mains.empty()) source.columns = {{"mains", mains}};
  source.catalogue = source.open();
  const Recording& first = *source.catalogue->recordings()[0];
  GuessedHome guess;
  guess.home.timezone = timezone ? timezone : first.local_zone;
  Survey survey(source, guess.home.timezone, InDoubt::take_largest, kComparedStep);
  if (survey.judgement().refusal) throw InputError("{}", *survey.judgement().refusal);
  const Inspection& inspection = survey.inspection();
  guess.notes = inspection.notes;
  guess.home.step = std::max(step_for_interval(std::max(inspection.step, survey.mains().interval())),
                             first.shares_times ? 1 : kStepOfUnalignedMeters);

  source.columns = {{guess.mains, inspection.mains}};
  std::vector<SourceColumn>& columns = guess.home.sources.emplace_back(source).columns;
  add_targets(guess, survey);
  for (const ChannelReadings& column : survey.columns()) {
    const std::string name = has_enough(column) ? weather_name(column.channel) : "";
    if (name.empty() || std::ranges::count(columns, name, &SourceColumn::name) > 0) continue;
    columns.push_back({name, {column.channel.header}, {}, Quantity::weather});
    guess.weather.push_back(name);
  }
  return guess;
}

}  // namespace wattsplit::inline data
