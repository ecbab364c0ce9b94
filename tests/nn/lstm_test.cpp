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

// The CPU's threads divide the products of a wide layer on few sequences. Groups that share an input add to its
// gradient in turn on two threads here, and afterwards on three.
TEST(LstmOnThreads, MatchesTheReferenceAndGivesTheSameBits) {
  std::vector<Case> cases{lstm_case({2, 5, 7}, 240, 1, Form::shared),
                          lstm_case({1, 4, 60}, 275, 2, Form::bidirectional),
                          lstm_case({32, 10, 21}, 24, 3, Form::shared)};
  for (Case& test : cases) test.spread = 0.15F;
  check_against_reference(*open_test_device("cpu", 3), cases);
  check_thread_counts(cases);
}

// Gates far past where their exponentials are clamped.
TEST(LstmOnTheCpu, SaturatesAsTheReferenceDoes) {
  Case test = lstm_case({3, 1, 5}, 20, 1, Form::shared);
  test.spread = 12;
  const auto reference = open_reference(), cpu = open_cpu(1);
  const auto outputs = [&](Device& device) {
    Tape tape(device, {});
    Random random(4);
    Tensors inputs;
    for (const Shape& shape : test.inputs) {
      std::vector<float> values(shape.size());
      for (float& value : values) value = random.uniform(-test.spread, test.spread);
      inputs.push_back(tape.variable(shape, values));
    }
    const Tensor y = test.function(tape, inputs);
    tape.backward(mean(tape, y));
    return std::pair(tape.read(y), tape.read_gradient(inputs[3]));
  };
  const auto [y, d_bias] = outputs(*cpu);
  const auto [expected_y, expected_d_bias] = outputs(*reference);
  EXPECT_TRUE(close(y, expected_y, 3e-5, 1));
  EXPECT_TRUE(close(d_bias, expected_d_bias, 3e-5, 0.1));
}

}  // namespace
}  // namespace wattsplit
