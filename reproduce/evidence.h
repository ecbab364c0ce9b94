#pragma once

// For each kind of claim, the paired differences that it is judged by. A negative one is in the claim's favour.

#include "reproduce/comparison.h"
#include "reproduce/study.h"

namespace wattsplit::reproduce {

struct Evidence {
  PairedDays paired;     ///< Empty on a stand-in that lacks the claimed loads.
  std::string quantity;  ///< What the difference is of, with its unit.
  std::string remark;
};

/// `query` is a claim's case, whose study is ready. docs/reproduction-specs.md lists each `test` with its keys.
Evidence gather_evidence(const Studies& studies, const Json& query);

}  // namespace wattsplit::reproduce
