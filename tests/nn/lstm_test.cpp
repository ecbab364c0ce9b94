#include <fmt/core.h>

#include "examples/unrolled_lstm.h"
#include "tests/nn/cases.h"

namespace wattsplit {
namespace {

enum class Form { shared, bidirectional, branches };

Case lstm_case(Shape x, int hidden, int groups, Form form) {
  const int inputs = form == Form::branches ? x.channels / groups : x.channels;
  const bool bidirectional = form == Form::bidirectional;
  return {
      fmt::format("{}, {} units, {} groups", x.text(), hidden, groups),
      {x, {groups, inputs, 4 * hidden}, {groups, hidden, 4 * hidden}, {1, groups, 4 * hidden}},
      [=](Tape& tape, const Tensors& in) { return lstm(tape, in[0], {in[1], in[2], in[3]}, bidirectional); },
      [=](Tape& tape, const Tensors& in) { return unrolled_lstm(tape, in[0], {in[1], in[2], in[3]}, bidirectional); },
      hidden > 8 ? 0.3F : 1};
}

const std::vector<Case> kSmallLstms{
    lstm_case({1, 1, 1}, 1, 1, Form::shared),
    lstm_case({2, 5, 3}, 3, 2, Form::bidirectional),
    lstm_case({3, 4, 6}, 2, 3, Form::branches),
    lstm_case({2, 3, 2}, 5, 3, Form::shared),
};

// Each on-chip layout of the GPU, full and just begun, then the stepwise path; the CPU's bundles and blocks of rows.
std::vector<Case> large_cases() {
  std::vector<Case> cases{lstm_case({17, 11, 5}, 7, 2, Form::bidirectional), lstm_case({1, 131, 3}, 4, 1, Form::shared),
                          lstm_case({145, 2, 3}, 3, 1, Form::shared), lstm_case({33, 9, 40}, 20, 5, Form::branches),
                          lstm_case({2, 3, 6}, 131, 3, Form::branches)};
  for (const int hidden : {32, 33, 48, 49, 64, 65, 80, 81, 96, 97, 112, 113, 120, 121, 128, 129}) {
    cases.push_back(lstm_case({2, 6, 4}, hidden, 2, Form::bidirectional));
  }
  return cases;
}

WATTSPLIT_CHECK_OP(Lstms, kSmallLstms, large_cases())

}  // namespace
}  // namespace wattsplit
