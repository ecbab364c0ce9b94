#pragma once

// Whatever is timed on a case: our kernels, a rung of a ladder, a rival library, or a limit of the hardware.
// A source file adds one by being linked in:
//
//     const bool entered = enter({.name = "oneDNN", .role = Role::rival, .device = "cpu", .takes = …, .prepare = …});

#include "bench/suite/problem.h"

namespace wattsplit::bench {

enum class Role {
  ours,
  rung,
  rival,
  limit,  ///< Does the case's flops() or moves its bytes() and nothing else, so it has no results to check.
};

/// A contender, set up for one problem. It is run and checked, and then timed.
struct Entry {
  Program run;                       ///< Queues the whole of the case's work once.
  std::function<void()> wait;        ///< Waits for that. By default, the problem's device does.
  std::function<Results()> results;  ///< In our layouts; "y" at least. By default, what the problem's outputs hold.
};

/// From `prepare`: the contender does not offer this shape. Any other exception fails the suite.
class Declined : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Contender {
  std::string name;
  Role role = Role::rival;
  std::string device;                 ///< "cpu", "cuda", or empty for both.
  std::string precision = "float32";  ///< Any other is checked more loosely, and compared only with its like.
  std::function<bool(const Case&)> takes = [](const Case&) { return true; };
  /// Each contender gets a problem of its own, which outlives the entry.
  std::function<Entry(Problem&)> prepare;
};

inline std::vector<Contender>& contenders() {
  static std::vector<Contender> all;
  return all;
}

inline bool enter(Contender contender) {
  contenders().push_back(std::move(contender));
  return true;
}

}  // namespace wattsplit::bench
