// A short list of training steps that between them take every path through the CUDA kernels. The sanitizers and the PTX
// runner run this list.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "kernels/fibers/fibers.h"
#include "kernels/ladders/ladders.h"
#include "tests/kernels/steps.h"

namespace wattsplit {
namespace {

Layer noise_layer() {
  return [](Tape& tape, const Tensor& x) { return gaussian_noise(tape, x, 0.1F); };
}

/// Residual blocks whose last halo lies in stretches, with every kind of stage.
StepCase blocks(int inputs, int width, int groups, int targets) {
  const auto build = [=](Sequential& network) {
    Parameters& parameters = network.parameters;
    network.add(noise_layer());
    network.add(ConvBlock(parameters, "stem", inputs, groups * width, 3));
    for (const int dilation : {2, 70}) {
      const ConvBlock block(parameters, fmt::format("block{}", dilation), groups * width, groups * width, 3, dilation,
                            groups);
      network.add([block](Tape& tape, const Tensor& x) { return block(tape, x, x); });
    }
    network.add(dropout_layer(0.2F));
    network.add(Dense(parameters, "head", groups * width, targets, Activation::softplus));
  };
  return {fmt::format("{} groups of {}", groups, width),
          {2, 75, inputs},
          build,
          groups == 1 ? LossKind::mse : LossKind::cross_entropy,
          {.kind = UpdateRule::Kind::sgd, .clip_norm = 0.5F}};
}

StepCase recurrent(int hidden) {
  const auto build = [=](Sequential& network) {
    network.add(LstmLayer(network.parameters, "lstm", 4, hidden));
    network.add(Dense(network.parameters, "head", hidden, 1));
  };
  return {fmt::format("{} units", hidden),
          {1, 3, 4},
          build,
          LossKind::mse,
          {.kind = UpdateRule::Kind::adam, .epsilon = 1e-2F}};
}

/// The tiles that suit a layer depend on how many rows each multiprocessor gets.
StepCase dense(int multiprocessors, int rows, int inputs, int width, Precision precision) {
  const auto build = [=](Sequential& network) {
    network.add(Dense(network.parameters, "first", inputs, width, Activation::tanh));
    network.add(Dense(network.parameters, "second", width, 8));
  };
  return {fmt::format("{} to {} in {}", inputs, width, name_of(precision)),
          {multiprocessors, rows, inputs},
          build,
          LossKind::mse,
          {.kind = UpdateRule::Kind::sgd},
          precision};
}

std::vector<StepCase> dense_cases(int multiprocessors, Precision precision) {
  return {dense(multiprocessors, 64, 24, 40, precision), dense(multiprocessors, 32, 24, 48, precision),
          dense(multiprocessors, 64, 128, 128, precision)};
}

std::vector<StepCase> all_cases(int multiprocessors) {
  std::vector cases{blocks(4, 8, 1, 4), blocks(3, 5, 1, 3), blocks(4, 8, 2, 1)};
  for (const int hidden : {32, 40, 64, 80, 96, 112, 120, 128, 192, 256, 260}) cases.push_back(recurrent(hidden));
  for (const Precision precision : {Precision::float32, Precision::tf32, Precision::bfloat16})
    cases.append_range(dense_cases(multiprocessors, precision));
  return cases;
}

std::set<std::string> all_variants() {
  std::set<std::string> all{"product in one chunk",
                            "product in chunks",
                            "product added to C",
                            "product with column sums",
                            "add parts",
                            "halo",
                            "halo in stretches",
                            "stages in strips",
                            "advance in floats",
                            "squared norm in quads",
                            "update by SGD",
                            "update by Adam",
                            "LSTM step",
                            "LSTM step backward"};
  for (const char* arithmetic : {"plain", "tf32", "bfloat16"}) {
    for (const char* shape : {"1 by 1", "1 by 3", "1 by 5", "2 by 4"})
      all.insert(fmt::format("{} product, {} pieces", arithmetic, shape));
  }
  all.insert({"product A B", "product A B'", "product A' B", "flipped product"});
  for (const char* part : {"matrix", "windows", "elementwise", "noise", "gather", "statistics", "normalise",
                           "gradient sums", "normalise gradient", "loss", "loss gradient"})
    all.insert({fmt::format("{} in quads", part), fmt::format("{} in floats", part)});
  for (const int units : {32, 48, 64, 80, 96, 112, 120, 128, 192, 256})
    all.insert({fmt::format("recurrence of {}", units), fmt::format("recurrence of {} backward", units)});
  return all;
}

TEST(VariantList, LaunchesEveryVariantOnASmallGpuAndOnAnH100) {
  for (const int multiprocessors : {4, 132}) {
    const auto device = open_fibers({multiprocessors});
    std::set<std::string> missing = all_variants(), unknown;
    for (const StepCase& test : all_cases(multiprocessors)) {
      for (const std::string& variant : device->variants_of(Steps(test, *device).kernels)) {
        missing.erase(variant);
        if (!all_variants().contains(variant)) unknown.insert(variant);
      }
    }
    EXPECT_THAT(missing, testing::IsEmpty()) << multiprocessors << " multiprocessors";
    EXPECT_THAT(unknown, testing::IsEmpty());
  }
}

struct Variants : OnEachDevice {};
INSTANTIATE_TEST_SUITE_P(On, Variants, testing::Values("fibers", "turing", "cuda"),
                         [](const auto& test) { return test.param; });

TEST_P(Variants, TakeTheSameStepsAsTheCpu) {
  const bool emulated = device->description().find("NVIDIA") == std::string::npos;
  for (const StepCase& test : all_cases(emulated ? 4 : 132)) {
    if (device->offers(test.precision))
      expect_the_same_steps(*device, test, test.precision == Precision::float32 ? 2e-4 : 3e-2);
  }
}

TEST_P(Variants, AndSoDoSplitProducts) {
  const std::vector<Rung> rungs = GetParam() == "cuda" ? rungs_on_gpu() : rungs_on_fibers();
  const auto split = guarded(std::ranges::find(rungs, "split products", &Rung::name)->open());
  const bool emulated = device->description().find("NVIDIA") == std::string::npos;
  for (const StepCase& test : dense_cases(emulated ? 4 : 132, Precision::float32)) {
    if (GetParam() != "turing") expect_the_same_steps(*split, test);
  }
}

}  // namespace
}  // namespace wattsplit
