#pragma once

// A case is a line of text, "KIND PASS [setting=JSON]...", such as "lstm gradient batch=16 hidden=96".

#include <memory>
#include <string>
#include <vector>

#include "nn/network.h"
#include "support/json.h"

namespace wattsplit::bench {

enum class Pass {
  infer,     ///< Forward, as in prediction.
  gradient,  ///< Forward and backward from a given dy, to the weights and the input.
  train,  ///< A whole step: gathering the batch, forward, MSE, backward and Adam. The default model's network has its
          ///< own loss, and clips its gradient.
};

/// One layer or a whole network, at one shape.
struct Case {
  /// Throws InputError on an unknown kind, pass or setting.
  explicit Case(const std::string& line);

  int integer(const char* key) const { return settings.at(key).get<int>(); }
  Shape input() const { return {integer("batch"), integer("steps"), integer("inputs")}; }
  /// With the same weights each time.
  std::unique_ptr<Network> build() const;

  std::string text;
  std::string kind;
  Pass pass = Pass::infer;
  Json settings;  ///< With the kind's defaults filled in.
};

/// Each kind with its defaults, a line each.
std::string describe_kinds();

/// The cases that run when none is asked for: the papers' shapes.
std::vector<std::string> standard_cases();

}  // namespace wattsplit::bench
