#pragma once

// A wrong stamp in a stream would make all later rows late. So rows that leap ahead are held until enough have
// followed to show that the stream has moved on, and are strays if it comes back first.

#include <optional>
#include <vector>

#include "data/time/time.h"

namespace wattsplit::inline data {

struct StreamRow {
  Seconds time = 0;
  std::size_t line = 0;
  std::size_t table = 0;
  std::vector<double> values;
};

class LeapFilter {
 public:
  /// What a row, or the end, has decided.
  struct Outcome {
    std::vector<StreamRow> passed;
    std::vector<StreamRow> strays;
    /// The rows that were passed before these were themselves strays, such as a logger's first from 1970.
    std::optional<StreamRow> false_start;
  };

  Outcome add(StreamRow row);
  Outcome end();

  /// Of the rows that were passed or are held.
  std::optional<Seconds> latest() const { return held_.empty() ? newest_ : held_.back().time; }
  /// Between the last two times.
  Seconds last_distance() const { return last_distance_; }

 private:
  bool may_be_false_start() const;
  void pass_held(Outcome& outcome);
  void pass(StreamRow row, Outcome& outcome);

  std::vector<StreamRow> held_;
  std::optional<StreamRow> first_;
  std::optional<Seconds> newest_;
  std::size_t passed_ = 0;
  Seconds last_distance_ = 1;
};

}  // namespace wattsplit::inline data
