#include "data/formats/leaps.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "data/table/strays.h"

namespace wattsplit::inline data {
namespace {

constexpr std::size_t kHeldAtStart = 24;
/// A leap of weeks is seldom real, and to believe it wrongly would end the stream for good. This is a day of minutes.
constexpr std::size_t kHeldAfterLongLeap = 1440;

}  // namespace

bool LeapFilter::may_be_false_start() const {
  return newest_ && passed_ <= kMostStrays && held_.front().time - *newest_ >= kFarAway;
}

LeapFilter::Outcome LeapFilter::add(StreamRow row) {
  Outcome outcome;
  if (const std::optional<Seconds> before = latest(); before && row.time > *before)
    last_distance_ = std::min(last_distance_ > 1 ? 2 * last_distance_ : kDay, row.time - *before);
  const Seconds plain = std::max(kHour, 2 * last_distance_);
  if (!held_.empty()) {
    const bool comes_back = row.time < held_.front().time - plain;
    // Until a row has been passed, it is the earlier ones that are in doubt.
    if (comes_back || (!newest_ && row.time >= held_.back().time + kFarAway)) {
      outcome.strays = std::exchange(held_, {});
    } else if (row.time >= held_.back().time + kLeap) {
      pass_held(outcome);
    }
  }
  if (held_.empty() && newest_ && row.time <= *newest_ + plain) {
    pass(std::move(row), outcome);
    return outcome;
  }
  held_.push_back(std::move(row));
  const bool is_long = newest_ && held_.front().time - *newest_ >= kLeap && !may_be_false_start();
  if (held_.size() > (!newest_ ? kHeldAtStart : is_long ? kHeldAfterLongLeap : kMostStrays)) pass_held(outcome);
  return outcome;
}

LeapFilter::Outcome LeapFilter::end() {
  Outcome outcome;
  if (held_.empty()) return outcome;
  // As at the end of a file.
  if (newest_ && held_.front().time - *newest_ >= kFarAway && held_.size() <= std::min(kMostStrays, passed_ / 3)) {
    outcome.strays = std::exchange(held_, {});
  } else {
    pass_held(outcome);
  }
  return outcome;
}

void LeapFilter::pass_held(Outcome& outcome) {
  if (may_be_false_start() && held_.size() > passed_) {
    outcome.false_start = std::exchange(first_, {});
    passed_ = 0;
  }
  for (StreamRow& row : std::exchange(held_, {})) pass(std::move(row), outcome);
}

void LeapFilter::pass(StreamRow row, Outcome& outcome) {
  if (passed_++ == 0) first_ = row;
  newest_ = std::max(row.time, newest_.value_or(row.time));
  outcome.passed.push_back(std::move(row));
}

}  // namespace wattsplit::inline data
