#include "experiments/run/experiment.h"

#include <algorithm>

#include "experiments/spec/starting_point.h"
#include "experiments/tune/search_space.h"
#include "models/defaults.h"
#include "models/features.h"
#include "support/digest.h"

namespace wattsplit::experiments {

namespace {

void check_same_scales(const Frame& first, const Frame& other) {
  for (const auto& [name, facts] : other.weather) {
    const auto same = first.weather.find(name);
    if (same == first.weather.end() || !facts.thermometer || !same->second.thermometer) continue;
    const Thermometer &a = *same->second.thermometer, &b = *facts.thermometer;
    if (a.stated.value_or(likeliest_scale(a.warmest)) == b.stated.value_or(likeliest_scale(b.warmest))) continue;
    throw InputError("{} is on another scale than {}; convert it, or if it is not, put °C or °F in both headers",
                     b.place, a.place);
  }
}

}  // namespace

std::string digest_of_readings(const Frame& frame) {
  Digest readings("SHA256");
  for (const auto& [name, column] : frame.columns) readings.add(std::as_bytes(std::span(column)));
  return readings.finish();
}

Experiment::Experiment(Spec spec) : spec_(std::move(spec)) {
  if (spec_.targets().empty()) throw InputError("{}: targets: name at least one load to learn", spec_.origin);
  if (spec_.json.contains("start_from"))
    start_ = in_context(spec_.origin + ": start_from", [&] { return adopt_starting_point(spec_, notes_); });
  load_homes();
  in_context(spec_.origin, [&] {
    needs_later_rules_ |= split_homes(homes_, spec_);
    int64_t training_steps = 0;
    for (const HomeData& home : homes_) training_steps += std::ranges::count(home.parts, Part::training);
    // A fault in the last model should not wait for the others to train.
    for (const auto& [name, settings] : spec_.json.at("models").items()) {
      settings = complete_for_data(spec_.given_models.at(name), name, step(), training_steps);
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
  const Names targets = spec_.targets();
  std::ranges::copy(targets, std::back_inserter(wanted));

  for (std::size_t n = 0; n < spec_.home_count(); ++n) {
    HomeData& home = homes_.emplace_back(HomeData{spec_.home_name(n), spec_.home_spec(n)});
    in_context(spec_.home_place(n), [&] {
      const Names unmetered = spec_.home(n).value("unmetered", Names());
      Names metered = wanted;
      for (const std::string& name : unmetered) {
        if (std::ranges::count(targets, name) == 0) throw InputError("unmetered: \"{}\" is not a target", name);
        std::erase(metered, name);
      }
      home.spec.keep_only(metered);
      // A model cannot learn a load's shape from readings that are spread over many steps, unless the user insists.
      constexpr int kMostStepsOfAReading = 15;
      const auto holds_readings = [](const Source& source) { return source.max_gap.has_value(); };
      if (std::ranges::none_of(home.spec.home.sources, holds_readings))
        home.spec.home.demands.coarse_steps = kMostStepsOfAReading;
      home.frame = load_excluding(home.spec, home.excluded);
      needs_later_rules_ |= home.frame.zone.is_of_stamps();
      for (const std::string& name : unmetered) home.frame.columns[name].assign(home.frame.grid.rows(), kMissing);
      mark_steps_without_inputs(columns_for(inputs), home.frame);
      check_same_scales(homes_.front().frame, home.frame);
      if (home.frame.grid.step != step()) {
        throw InputError("its step is {}, but the first home's is {}; give all homes one \"step\"",
                         format_duration(home.frame.grid.step), format_duration(step()));
      }
    });
    for (const std::string& note : home.frame.notes)
      notes_.push_back(spec_.home_count() > 1 ? home.name + ": " + note : note);
    spec_.home(n).emplace("step", format_duration(step()));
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
    sums["readings"][home.name] = digest_of_readings(home.frame);
  }
  if (start_) {
    Digest weights("SHA256");
    for (const auto& [name, array] : start_->arrays) weights.add(std::as_bytes(std::span(array.values)));
    sums["start_from"] = weights.finish();
  }
  return sums;
}

Signature Experiment::signature(const Json& settings) const {
  return make_signature(spec_.inputs_of(settings), spec_.targets(), homes_.front().spec, step());
}

Record Experiment::make_record(const HomeData& home, const Names& inputs) const {
  const Names targets = spec_.targets();
  Record record{make_features(inputs, home.frame, home.spec.holidays, spec_.json.at("fsr")).inputs,
                StepMatrix(std::ssize(home.parts), static_cast<int>(targets.size()), kMissing), home.parts};
  for (int c = 0; c < record.targets.channels; ++c) {
    const Column& column = home.frame.column(targets[c]);
    for (int64_t row = 0; row < record.targets.steps; ++row) {
      const Part part = record.parts[row];
      if (part == Part::training || part == Part::validation) record.targets.at(row, c) = column[row];
    }
  }
  return record;
}

std::span<const Record> Experiment::records(const Json& settings) const {
  const Names inputs = spec_.inputs_of(settings);
  const std::lock_guard lock(mutex_);
  std::vector<Record>& records = records_[inputs];
  while (records.size() < homes_.size()) records.push_back(make_record(homes_[records.size()], inputs));
  return records;
}

}  // namespace wattsplit::experiments
