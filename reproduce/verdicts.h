#pragma once

#include "report/page.h"
#include "reproduce/comparison.h"
#include "reproduce/study.h"

namespace wattsplit::reproduce {

enum class Outcome { holds, does_not_hold, cannot_tell };

std::string_view outcome_name(Outcome outcome);

/// A claim about one data set, or against one rival. It holds if the whole interval is in its favour, and does not if
/// the whole is against it.
struct Case {
  std::string label;
  const Study* study = nullptr;
  Outcome outcome = Outcome::cannot_tell;
  std::optional<Comparison> difference;
  std::string quantity;
  std::size_t days = 0;
  std::size_t seeds = 0;
  std::string remark;
};

/// A claim holds if all of its cases do, and does not if any does not.
struct Verdict {
  std::string claim;
  std::vector<Case> cases;

  Outcome outcome() const;
  report::Finding finding() const;
};

/// `claim` is one of the `claims` in published.json.
Verdict judge(const Json& claim, const Studies& studies);

/// A row for each case.
report::Table verdict_table(std::span<const Verdict> verdicts);

}  // namespace wattsplit::reproduce
