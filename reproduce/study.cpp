#include "reproduce/study.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "data/table/bytes.h"
#include "experiments/compare/evaluation.h"
#include "experiments/run/run.h"
#include "experiments/run/run_folder.h"
#include "models/features.h"
#include "support/json_files.h"

namespace wattsplit::reproduce {
namespace {

namespace fs = std::filesystem;

bool is_at_hand(const Json& data, const fs::path& data_dir) {
  return std::ranges::all_of(data.at("spec").at("data").at("sources"), [&](const Json& source) {
    const fs::path path = data_dir / source.at("file").get<std::string>();
    try {
      return fs::exists(path) || !find_files(path).empty();
    } catch (const InputError&) {
      return false;
    }
  });
}

void replace_mains_by_sum(Json& spec) {
  for (Json& source : spec.at("data").at("sources")) {
    source.at("columns").erase("mains");
    if (source.contains("missing")) source.at("missing").erase("mains");
  }
  spec["data"]["derived"]["mains"]["sum"] = spec.at("targets");
}

std::string how_to_get(const Json& data) {
  Names files;
  for (const Json& source : data.at("spec").at("data").at("sources")) files.push_back(source.at("file"));
  return fmt::format("{} needs {} in the data folder. {}", data.at("title").get<std::string>(), fmt::join(files, ", "),
                     data.at("obtain").get<std::string>());
}

}  // namespace

Study::Study(const Paper& paper, std::string name, const fs::path& data_dir, std::string budget, const fs::path& runs)
    : name_(std::move(name)), budget_(std::move(budget)), definition_(paper.experiment(name_)) {
  for (const auto& [key, data] : definition_.at("data_sets").items()) {
    if (!is_at_hand(data, data_dir)) continue;
    data_ = data;
    folder_ = runs / fmt::format("{}.{}.{}", name_, key, budget_);
    try {
      load(data_dir);
    } catch (const InputError& error) {
      fault_ = error.what();
      frame_ = nullptr;
      experiment_.reset();
    }
    return;
  }
}

void Study::load(const fs::path& data_dir) {
  Json json = definition_.at("spec");
  json.merge_patch(data_.at("spec"));
  for (const Json* owner : {&definition_, &data_}) json.merge_patch(owner->value(budget_, Json::object()));
  if (definition_.value("mains_is_sum", false)) replace_mains_by_sum(json);
  experiments::Spec spec = in_context(name_, [&] { return experiments::Spec::from_json(json, data_dir); });
  spec.origin = name_;
  spec.by_first_rules = experiments::RunFiles{folder_}.follows_first_rules();
  if (spec.targets().empty()) {
    HomeSpec home = spec.home_spec(0);
    Names excluded;
    own_frame_ = std::make_unique<Frame>(in_context(name_, [&] { return load_excluding(home, excluded); }));
    frame_ = own_frame_.get();
    spec_ = spec.json;
  } else {
    experiment_ = std::make_unique<experiments::Experiment>(std::move(spec));
    frame_ = &experiment_->homes().front().frame;
    metrics_ = experiments::RunFiles{folder_}.metrics_of(experiments::work_of(*experiment_)).value_or(Json());
  }
  if (data_.contains("example_day")) example_day();
}

void Study::train(const Session& session) {
  if (!experiment_ || finished()) return;
  metrics_ =
      experiments::run_experiment(spec().contains("tune") ? experiments::Command::tune : experiments::Command::run,
                                  *experiment_, folder_, session)
          .metrics;
}

std::string Study::provenance() const {
  const std::string own_data = how_to_get(definition_.at("data_sets").front());
  if (!fault_.empty()) return fmt::format("{} could not be used: {}", data_title(), fault_);
  if (!ready()) return "No data was found. " + own_data;
  return is_stand_in() ? description() + " " + own_data : description();
}

std::string Study::description() const {
  const Grid& grid = frame_->grid;
  std::string text =
      fmt::format("{}{}, {} to {} at {}", is_stand_in() ? "Stand-in, not the paper's data: " : "", data_title(),
                  format_date(grid.first_day), format_date(grid.day(grid.rows() - 1)), format_duration(grid.step));
  if (experiment_)
    text += fmt::format("; models trained at the {} budget with {} seeds", budget_, spec().at("seeds").size());
  if (data_.contains("example_day")) text += "; example day " + data_.at("example_day").get<std::string>();
  text += ".";
  if (data_.contains("note")) text += " " + data_.at("note").get<std::string>();
  return text;
}

Json Study::settings(const std::string& model) const {
  return read_json(experiments::RunFiles{folder_}.best()).value_or(spec()).at("models").at(model);
}

fsr::Settings Study::fsr() const { return fsr_settings(spec().at("fsr"), frame_->grid); }

std::size_t Study::example_day() const {
  const Day day = parse_date(data_.at("example_day").get<std::string>()) - frame_->grid.first_day;
  if (day < 0 || day >= static_cast<Day>(frame_->grid.days))
    throw InputError("{}: the example day is outside the readings", name_);
  return day;
}

Rows Study::rows(const std::string& span) const {
  if (span == "test") return experiment_->homes().front().test;
  const Day day = frame_->grid.first_day + static_cast<Day>(example_day());
  return {static_cast<int64_t>(frame_->grid.first_row_of(day)),
          static_cast<int64_t>(frame_->grid.first_row_of(day + (span == "week" ? 7 : 1)))};
}

std::map<int, Column> Study::predicted(const std::string& model, const std::string& target, const Rows& rows) const {
  const auto [entry, is_new] = predictions_.try_emplace(model);
  if (is_new && model == kZero) entry->second[kNoSeed] = experiments::predict_zero(*experiment_).front();
  for (const Json& result : metrics_.at("results")) {
    const int seed = result.at("seed");
    if (result.at("model") != model || entry->second.contains(seed)) continue;
    entry->second[seed] =
        experiments::read_predictions(*experiment_,
                                      experiments::RunFiles{folder_}.predictions(experiments::job_name(model, seed)))
            .front();
  }
  const Names all = targets();
  const int channel = static_cast<int>(std::ranges::find(all, target) - all.begin());
  std::map<int, Column> columns;
  for (const auto& [seed, prediction] : entry->second) {
    Column& column = columns[seed] = Column(rows.size(), kMissing);
    for (int64_t row = std::max(rows.begin, prediction.rows.begin); row < std::min(rows.end, prediction.rows.end);
         ++row)
      column[row - rows.begin] = prediction.watts.at(row - prediction.rows.begin, channel);
  }
  return columns;
}

const Study& Studies::of(const Json& query) const {
  const auto found = find(query.at("experiment"));
  if (found == end()) throw InputError("{} is not among the paper's \"experiments\"", query.at("experiment").dump());
  return found->second;
}

std::string title_of(std::string name) {
  std::ranges::replace(name, '_', ' ');
  if (!name.empty()) name[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
  return name;
}

}  // namespace wattsplit::reproduce
