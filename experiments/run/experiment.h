#pragma once

#include <map>
#include <mutex>

#include "experiments/run/split.h"

namespace wattsplit::experiments {

/// SHA-256 of all the columns as they lie on the grid.
std::string digest_of_readings(const Frame& frame);

/// A spec's data, read and split once and then shared by all of its trainings, on any thread.
class Experiment {
 public:
  /// Throws InputError on any fault in the data, and on a model's settings that do not fit it.
  explicit Experiment(Spec spec);

  /// With what the data settled (each home's step, say) filled in.
  const Spec& spec() const { return spec_; }
  const std::vector<HomeData>& homes() const { return homes_; }
  Seconds step() const { return homes_.front().frame.grid.step; }
  /// What the user should know about the data, a sentence each.
  const Names& notes() const { return notes_; }
  /// SHA-256 of the sources that are single `files`, and of each home's `readings` as they lie on the grid.
  Json checksums() const;

  /// True if the spec would come out otherwise `by_first_rules`.
  bool needs_later_rules() const { return needs_later_rules_; }

  /// Null unless the spec has a `start_from`.
  const StartingPoint* starting_point() const { return start_ ? &*start_ : nullptr; }

  Signature signature(const Json& settings) const;

  /// What a model with these settings learns from: a record for each home, in order. They hold no test target.
  std::span<const Record> records(const Json& settings) const;

 private:
  void load_homes();
  Record make_record(const HomeData& home, const Names& inputs) const;

  Spec spec_;
  std::vector<HomeData> homes_;
  Names notes_;
  bool needs_later_rules_ = false;
  std::optional<StartingPoint> start_;
  mutable std::mutex mutex_;
  mutable std::map<Names, std::vector<Record>> records_;
};

}  // namespace wattsplit::experiments
