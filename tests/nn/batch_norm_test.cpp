#include "tests/nn/cases.h"

namespace wattsplit {
namespace {

// The running statistics are part of the output, so that their update is compared too.
Case norm_case(Shape x, bool relu, bool residual, bool training, bool with_statistics = false) {
  const Shape column{1, 1, x.channels};
  return {x.text(),
          {x, column, column, x},
          [=](Tape& tape, const Tensors& in) {
            const auto filled = [&](float value) { return tape.constant(column, std::vector(x.channels, value)); };
            const NormWeights weights{in[1], in[2], filled(0.25F), filled(0.5F)};
            Tensor y = batch_norm(tape, in[0], weights, relu, residual ? in[3] : Tensor{});
            if (!with_statistics) return y;
            return concatenate(tape, {reshape(tape, y, {1, 1, static_cast<int>(x.size())}), weights.running_mean,
                                      weights.running_variance});
          },
          {},
          1,
          training};
}

// Without gradients this works in place, and the CPU makes one kernel of the two.
Case after_a_convolution(Shape x, int groups = 1) {
  const Shape column{1, 1, x.channels};
  return {"after a convolution " + x.text(),
          {x, {3 * groups, x.channels / groups, x.channels / groups}, column, column},
          [=](Tape& tape, const Tensors& in) {
            const Tensor statistic = tape.constant(column, std::vector(x.channels, 0.5F));
            return batch_norm(tape, conv1d(tape, in[0], in[1], {}, {.dilation = 2, .groups = groups}),
                              {in[2], in[3], statistic, statistic}, false, in[0]);
          },
          {},
          1,
          /*training=*/false};
}

const std::vector<Case> kSmallNorms{norm_case({1, 1, 1}, false, false, true), norm_case({2, 5, 3}, true, true, true),
                                    norm_case({3, 3, 2}, false, false, true), norm_case({2, 3, 5}, true, true, false)};
const std::vector<Case> kLargeNorms{norm_case({5, 13, 17}, true, false, true, true),
                                    norm_case({7, 149, 40}, true, true, true, true),
                                    norm_case({3, 43, 131}, false, true, false, true),
                                    norm_case({3, 67, 65}, false, false, true, true),
                                    after_a_convolution({5, 43, 37}),
                                    after_a_convolution({1, 5, 390}),
                                    after_a_convolution({3, 29, 63}, 3)};

WATTSPLIT_CHECK_OP(Norm, kSmallNorms, kLargeNorms)

TEST_P(Norm, LeavesAnInputThatIsStillHeld) {
  Tape tape(*device, Tape::kInference);
  const Tensor one = tape.constant({}, std::vector{1.0F});
  const Tensor x = scale(tape, one, 5);
  batch_norm(tape, x, {one, one, one, scale(tape, one, 4)}, false);
  EXPECT_EQ(tape.read(x), std::vector{5.0F});
}

TEST_P(Norm, KeepsASmallVarianceBesideALargeMean) {
  Tape tape(*device, {});
  const auto one = [&](float value) { return tape.constant({}, std::vector{value}); };
  const NormWeights weights{one(1), one(0), one(0), one(1)};
  const Tensor y = batch_norm(tape, tape.constant({1, 2, 1}, std::vector<float>{99'999, 100'001}), weights, false);
  EXPECT_TRUE(close(tape.read(y), std::vector<float>{-0.9995F, 0.9995F}, 1e-5));
  EXPECT_TRUE(close(tape.read(weights.running_variance), std::vector<float>{0.9F + 0.1F * 2}, 1e-6));
}

}  // namespace
}  // namespace wattsplit
