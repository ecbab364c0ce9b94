#pragma once

// One of a paper's experiments, on the first of its data sets that is at hand.

#include <map>

#include "experiments/run/experiment.h"
#include "fsr/components.h"
#include "models/predictions.h"
#include "models/session.h"
#include "reproduce/papers.h"

namespace wattsplit::reproduce {

/// The name of the model that always predicts zero.
inline constexpr std::string_view kZero = "zero";

/// A number for each seed. What involves no chance has one, under kNoSeed.
using BySeed = std::map<int, double>;
inline constexpr int kNoSeed = -1;

/// `left` - `right` for each seed that both have; a number without a seed pairs with every seed.
template <class Value, class Subtract>
auto pair_seeds(const std::map<int, Value>& left, const std::map<int, Value>& right, const Subtract& subtract) {
  std::map<int, decltype(subtract(Value(), Value()))> differences;
  for (const auto& [seed, one] : left) {
    for (const auto& [other_seed, other] : right) {
      if (seed == other_seed || std::min(seed, other_seed) == kNoSeed)
        differences[std::max(seed, other_seed)] = subtract(one, other);
    }
  }
  return differences;
}

class Study {
 public:
  /// Chooses the data and reads it. Data that is absent or faulty leaves a study that is not `ready`.
  Study(const Paper& paper, std::string name, const std::filesystem::path& data_dir, std::string budget,
        const std::filesystem::path& runs);

  bool ready() const { return frame_ != nullptr; }
  /// Why the data that was found could not be used; empty otherwise.
  const std::string& fault() const { return fault_; }
  bool is_stand_in() const { return data_.value("stand_in", false); }

  const std::string& name() const { return name_; }
  const std::string& budget() const { return budget_; }
  /// The data set in use, in a few words.
  std::string data_title() const { return data_.value("title", ""); }
  /// Of a study that is ready: the data, its step and the budget.
  std::string description() const;
  /// That, or why there is none; and how to get the paper's own data if it is not in use.
  std::string provenance() const;

  /// Null if there is nothing to train.
  const experiments::Experiment* experiment() const { return experiment_.get(); }
  const std::filesystem::path& folder() const { return folder_; }
  /// Whether the folder already holds the finished run.
  bool finished() const { return !metrics_.is_null(); }
  /// Runs the spec, or searches its ranges, going on from what the folder holds.
  void train(const Session& session);

  // The rest need a study that is ready, and trained if it has models.

  const Frame& frame() const { return *frame_; }
  const Json& spec() const { return experiment_ ? experiment_->spec().json : spec_; }
  const Json& metrics() const { return metrics_; }
  /// Of a model, with what a search chose in place of its ranges.
  Json settings(const std::string& model) const;
  fsr::Settings fsr() const;
  Names targets() const { return spec().at("targets"); }

  /// "day" and "week" start on the example day; "test" is the test part.
  Rows rows(const std::string& span) const;
  /// Counted from the frame's first.
  std::size_t example_day() const;

  /// A model's watts for one target over `rows` of the test part, for each seed that trained.
  std::map<int, Column> predicted(const std::string& model, const std::string& target, const Rows& rows) const;
  std::span<const float> truth(const std::string& column, const Rows& rows) const {
    return std::span(frame_->column(column)).subspan(rows.begin, rows.size());
  }

 private:
  void load(const std::filesystem::path& data_dir);

  std::string name_;
  std::string budget_;
  Json definition_;
  Json data_ = Json::object();
  std::string fault_;
  Json spec_;
  std::unique_ptr<experiments::Experiment> experiment_;
  std::unique_ptr<Frame> own_frame_;
  const Frame* frame_ = nullptr;
  std::filesystem::path folder_;
  Json metrics_;
  mutable std::map<std::string, std::map<int, Prediction>> predictions_;
};

class Studies : public std::map<std::string, Study> {
 public:
  /// The one that a table's cell, a figure's panel or a claim's case names as its `experiment`.
  const Study& of(const Json& query) const;
};

/// "heat_pump" as "Heat pump".
std::string title_of(std::string name);

}  // namespace wattsplit::reproduce
