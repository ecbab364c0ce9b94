// Products in TF32 and bfloat16, and the split products that stand in for float32 on tensor cores.

#include <fmt/core.h>

#include "kernels/ladders/ladders.h"
#include "support/random.h"
#include "tests/nn/cases.h"

namespace wattsplit {
namespace {

WATTSPLIT_ON_EACH_DEVICE(Precisions);

/// The portable CPU kernels emulate bfloat16, though they do not offer it.
bool rounds_to(const Device& device, const std::string& name, Precision precision) {
  return name == "portable" ? precision == Precision::bfloat16 : name != "avx2" && device.offers(precision);
}

Case rounded_convolution(Shape x, int out, int taps, int dilation, Precision precision) {
  return {.name = fmt::format("{} to {}, {} taps, in {}", x.text(), out, taps, name_of(precision)),
          .inputs = {x, {taps, x.channels, out}, {1, 1, out}},
          .function = [=](Tape& tape,
                          const Tensors& in) { return conv1d(tape, in[0], in[1], in[2], {.dilation = dilation}); },
          .precision = precision};
}

// Odd depths and odd paddings put a stretch's start in the middle of a pair.
TEST_P(Precisions, ProductsMatchTheReferenceWithOperandsRoundedAlike) {
  for (const Precision precision : {Precision::tf32, Precision::bfloat16}) {
    if (!rounds_to(*device, GetParam(), precision)) continue;
    check_against_reference(*device, {rounded_convolution({2, 33, 48}, 48, 3, 1, precision),
                                      rounded_convolution({3, 21, 33}, 47, 5, 3, precision),
                                      rounded_convolution({1, 20, 301}, 35, 1, 1, precision)});
  }
}

TEST_P(Precisions, AnLstmStaysNearItsFloat32Values) {
  for (const int hidden : {9, 40}) {
    Case test{.name = fmt::format("{} units", hidden),
              .inputs = {{5, 7, 13}, {2, 13, 4 * hidden}, {2, hidden, 4 * hidden}, {1, 2, 4 * hidden}},
              .function = [](Tape& tape, const Tensors& in) { return lstm(tape, in[0], {in[1], in[2], in[3]}, true); },
              .spread = 0.3F,
              .precision = Precision::bfloat16,
              .tolerance = 1e-2};
    check_against_reference(*device, {test});
  }
}

// With all terms of one sign, a bias in the rounding would add up.
void expect_five_digits_of_a_deep_sum(Device& device) {
  constexpr int kRows = 16, kDepth = 4096, kColumns = 24;
  Random random(1);
  std::vector<float> a(kRows * kDepth), b(kDepth * kColumns), exact;
  for (auto* values : {&a, &b}) std::ranges::generate(*values, [&] { return random.uniform(); });
  for (int n = 0; n < kRows * kColumns; ++n) {
    double sum = 0;
    for (int k = 0; k < kDepth; ++k) sum += double{a[n / kColumns * kDepth + k]} * b[k * kColumns + n % kColumns];
    exact.push_back(sum);
  }
  Tape tape(device, Tape::kInference);
  const Tensor y = conv1d(tape, tape.constant({1, kRows, kDepth}, a), tape.constant({1, kDepth, kColumns}, b), {});
  EXPECT_TRUE(close(tape.read(y), exact, 5e-6));
}

TEST_P(Precisions, Float32AndSplitProductsKeepFiveDigitsOfADeepSum) {
  expect_five_digits_of_a_deep_sum(*device);
  if (GetParam() != "cuda" && GetParam() != "fibers") return;
  const std::vector<Rung> rungs = GetParam() == "cuda" ? rungs_on_gpu() : rungs_on_fibers();
  expect_five_digits_of_a_deep_sum(*std::ranges::find(rungs, "split products", &Rung::name)->open());
}

TEST(Rounding, KeepsTheBitsThatEachPrecisionHas) {
  EXPECT_EQ(rounded(1 + 0x1p-10F, Precision::tf32), 1 + 0x1p-10F);
  EXPECT_EQ(rounded(-1 - 0x1p-11F, Precision::tf32), -1 - 0x1p-10F);
  EXPECT_EQ(rounded(1 + 0x1p-8F, Precision::bfloat16), 1);
  EXPECT_EQ(rounded(1 + 0x3p-8F, Precision::bfloat16), 1 + 0x1p-6F);
  EXPECT_TRUE(std::isnan(rounded(NAN, Precision::bfloat16)));
}

}  // namespace
}  // namespace wattsplit
