#pragma once

// A test case is declared once, as a function of some tensors. The checks here then do everything with it.

#include <functional>

#include "nn/ops.h"
#include "tests/devices.h"

namespace wattsplit {

using Tensors = std::vector<Tensor>;

struct Case {
  std::string name;
  std::vector<Shape> inputs;
  std::function<Tensor(Tape&, const Tensors&)> function;
  /// The same values from simpler ops; optional.
  std::function<Tensor(Tape&, const Tensors&)> twin;
  float spread = 1;  ///< Inputs are uniform in ±spread.
  bool training = true;
  Precision precision = Precision::float32;  ///< The reference rounds a product's operands alike.
  double tolerance = 3e-5;
};

/// On the reference back end: each gradient against central differences, and values and gradients against the twin's.
void check_definition(const std::vector<Case>& cases);

/// Values and gradients against the reference's. Each case runs plainly, and again with its first input a slice at an
/// odd offset and with gradients to add to.
void check_against_reference(Device& device, const std::vector<Case>& cases);

/// The bits must not depend on the number of threads.
void check_thread_counts(const std::vector<Case>& cases);

/// Declares the tests of one op: `small` cases get every check, `large` ones those that are quick.
#define WATTSPLIT_CHECK_OP(Op, small, large)                         \
  WATTSPLIT_ON_EACH_DEVICE(Op);                                      \
  TEST(Op##Definition, Holds) { check_definition(small); }           \
  TEST(Op##Threads, GiveTheSameBits) { check_thread_counts(large); } \
  TEST_P(Op, MatchesTheReference) {                                  \
    check_against_reference(*device, small);                         \
    check_against_reference(*device, large);                         \
  }

}  // namespace wattsplit
