#pragma once

#include <span>

#include "tests/ptx/arithmetic.h"
#include "tests/ptx/memory.h"

namespace wattsplit::ptx {

struct LaunchShape {
  std::array<unsigned, 3> grid;
  unsigned cluster = 1;
  unsigned threads;
  unsigned shared_bytes;
};

/// Where a launch stands among the others of its graph.
struct LaunchOrder {
  uint32_t launch;
  uint32_t first_launch;
  std::vector<bool> finished_at_start;
  std::vector<bool> finished_after_wait;  ///< After griddepcontrol.wait.
};

/// A kernel that is ready to run. A warp takes each instruction for all of its lanes that have come to it.
class Interpreter {
 public:
  explicit Interpreter(Assembly assembly);

  int argument_bytes() const { return assembly_.argument_bytes; }

  /// Throws, with the instruction and its line of source, on a race, a bad address or a deadlock.
  void run(const LaunchShape& shape, const LaunchOrder& order, std::span<const std::byte> argument,
           Allocations& memory);

 private:
  friend class Team;
  enum class Kind { arithmetic, branch, exit, load, store, start_copy, meeting, other };
  enum class Space { global, shared, cluster, own };

  /// What is worked out of an instruction once.
  struct Decoded {
    Kind kind;
    Space space;
    int count;  ///< Of a vector's elements.
    Action action;
  };

  Assembly assembly_;
  std::vector<Decoded> decoded_;
  std::vector<std::vector<Register>> registers_;  ///< Of each warp, kept from one block to the next.
};

}  // namespace wattsplit::ptx
