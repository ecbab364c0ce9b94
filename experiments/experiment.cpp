#include "experiments/experiment.h"

#include <algorithm>

#include "experiments/features.h"
#include "experiments/search_space.h"
#include "support/digest.h"
#include "support/random.h"

namespace wattsplit {

Experiment::Experiment(Spec spec) : spec_(std::move(spec)) {
  if (spec_.targets().empty()) throw InputError("{}: targets: name at least one load to learn", spec_.origin);
  load_homes();
  in_context(spec_.origin, [&] {
    split_homes(homes_, spec_.json.at("split"), spec_.targets());
    // A fault in the last model should not wait for the others to train.
    for (const auto& [name, settings] : spec_.json.at("models").items()) {
      const Json concrete = SearchSpace(name, settings).lowest();
      in_context("models." + name, [&] {
        make_model(concrete, signature(concrete));
        records(concrete);
      });
    }
  });
}

void Experiment::load_homes() {
  Names inputs;
  for (const Json& settings : spec_.json.at("models"))
    std::ranges::copy(spec_.inputs_of(settings), std::back_inserter(inputs));
  Names wanted = columns_for(inputs);
  std::ranges::copy(spec_.targets(), std::back_inserter(wanted));

  for (std::size_t n = 0; n < spec_.home_count(); ++n) {
    HomeData& home = homes_.emplace_back(HomeData{spec_.home_name(n), spec_.home_spec(n)});
    in_context(spec_.home_place(n), [&] {
      home.spec.keep_only(wanted);
      home.frame = load_excluding(home.spec, home.excluded);
      std::ranges::copy(check_coverage(columns_for(inputs), home.frame), std::back_inserter(home.frame.notes));
      if (home.frame.grid.step != step()) {
        throw InputError("its step is {}, but the first home's is {}; give all homes one \"step\"",
                         format_duration(home.frame.grid.step), format_duration(step()));
      }
    });
    for (const std::string& note : home.frame.notes)
      notes_.push_back(spec_.home_count() > 1 ? home.name + ": " + note : note);
    Json& data = spec_.json.at("data");
    (data.is_array() ? data.at(n) : data).emplace("step", format_duration(step()));
  }
}

Json Experiment::checksums() const {
  Json sums = Json::object();
  for (const HomeData& home : homes_) {
    for (const Source& source : home.spec.home.sources) {
      const std::filesystem::path& file = source.file;
      const std::string name = file.lexically_proximate(spec_.json.at("data_dir").get<std::string>());
      if (std::filesystem::is_regular_file(file)) sums["files"][name] = digest_of_file(file, "SHA256");
    }
    Digest readings("SHA256");
    for (const auto& [name, column] : home.frame.columns) readings.add(std::as_bytes(std::span(column)));
    sums["readings"][home.name] = readings.finish();
  }
  return sums;
}

Signature Experiment::signature(const Json& settings) const {
  return make_signature(spec_.inputs_of(settings), spec_.targets(), homes_.front().spec, step());
}

// FSR's long windows need a year of history, which a user's file often lacks. A shortened record shows the model some
// of its training days again, as they would look near the start of such a file.
Record Experiment::make_record(const HomeData& home, const Names& inputs, bool shortened) const {
  const Grid& grid = home.frame.grid;
  const Json& fsr_entry = spec_.json.at("fsr");
  Record record{.parts = home.parts};
  std::vector<std::size_t> visible_days;
  Random random(spec_.json.at("split").at("seed"), 1);
  for (std::size_t day = 0; shortened && day < grid.days; ++day) {
    // Even on a log scale, so that each window from the week's to the year's is lost about as often.
    visible_days.push_back(static_cast<std::size_t>(std::pow(fsr::kYearDays, random.uniform(0.2, 1))));
    const bool shown = random.uniform() < fsr_entry.at("short_histories") && visible_days.back() <= day;
    for (Part& part : std::span(record.parts).subspan(day * grid.steps_per_day(), grid.steps_per_day())) {
      if (!shown || part != Part::training) part = Part::none;
    }
  }
  record.inputs = make_features(inputs, home.frame, home.spec.holidays, fsr_entry, visible_days).inputs;

  const Names targets = spec_.targets();
  record.targets = StepMatrix(record.inputs.steps, static_cast<int>(targets.size()), kMissing);
  for (int c = 0; c < record.targets.channels; ++c) {
    const Column& column = home.frame.column(targets[c]);
    for (int64_t row = 0; row < record.targets.steps; ++row) {
      if (record.parts[row] == Part::training || record.parts[row] == Part::validation)
        record.targets.at(row, c) = column[row];
    }
  }
  return record;
}

std::span<const Record> Experiment::records(const Json& settings) const {
  const Names inputs = spec_.inputs_of(settings);
  const std::lock_guard lock(mutex_);
  if (!records_.contains(inputs)) {
    std::vector<Record> made;
    for (const bool shortened : {false, true}) {
      if (shortened && (!uses_fsr(inputs) || spec_.json.at("fsr").at("short_histories") == 0)) break;
      for (const HomeData& home : homes_) made.push_back(make_record(home, inputs, shortened));
    }
    records_[inputs] = std::move(made);
  }
  return records_.at(inputs);
}

}  // namespace wattsplit
