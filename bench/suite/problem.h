#pragma once

#include <map>
#include <optional>

#include "bench/suite/case.h"
#include "optim/optimiser.h"

namespace wattsplit::bench {

/// "y", and after a backward pass "d NAME" for each trained array; after a gradient pass also "dx".
using Results = std::map<std::string, std::vector<float>>;

/// Two for each multiply-add of a matrix product. Padding and other arithmetic are not counted.
double flops_of(const Kernel& kernel);

/// A case on a device: its seeded inputs and weights, the kernels that our engine records for it, and its outputs,
/// which start as NaN. Nothing has run yet.
class Problem {
 public:
  Problem(const Case& test_case, const Network& network, Device& on);

  /// The first of our kernels of this type, whose views and sizes say where a contender's operands lie.
  template <class Op>
  const Op& first() const {
    for (const Kernel& kernel : kernels) {
      if (const Op* op = std::get_if<Op>(&kernel)) return *op;
    }
    throw std::logic_error(test.text + " has no such kernel");
  }

  /// What `outputs` hold now.
  Results results() const;
  /// x, y's gradient or target as "given", and the weights by name, for a rival in another process.
  Arrays operands() const;

  double flops() const;
  /// What any implementation must read or write at least once: x, y, the weights and what is kept of each.
  double bytes() const;

  const Case& test;
  Device& device;
  Weights weights;
  Tape tape;
  View x;
  View given;  ///< dy in a gradient pass, and the target in a training step.
  std::vector<Kernel> kernels;
  std::map<std::string, View> outputs;  ///< Contiguous, and named as Results are.

 private:
  Tensor gathered(const Tensor& windows);
  void backward_from(const Tensor& y, const Tensor& dy);

  std::optional<Optimiser> optimiser_;
};

}  // namespace wattsplit::bench
