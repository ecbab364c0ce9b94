#include <numeric>

#include "nn/layers.h"
#include "tests/helpers.h"

namespace wattsplit {
namespace {

TEST(Initialisers, AreThoseOfKeras) {
  Parameters parameters(0);
  const Conv1d conv(parameters, "conv", 20, 30, 3);
  const BiLstm lstm(parameters, "lstm", 4, 5);
  const Arrays arrays = parameters.save();

  const double limit = std::sqrt(6.0 / (3 * 20 + 3 * 30));
  const auto [lowest, highest] = std::ranges::minmax(arrays.at("conv.weights").values);
  EXPECT_THAT(-lowest, testing::AllOf(testing::Le(limit), testing::Gt(0.99 * limit)));
  EXPECT_THAT(highest, testing::AllOf(testing::Le(limit), testing::Gt(0.99 * limit)));
  EXPECT_THAT(arrays.at("conv.bias").values, testing::Each(0));
  for (int n = 0; n < 40; ++n) EXPECT_EQ(arrays.at("lstm.bias").values[n], n / 5 % 4 == 1 ? 1 : 0);

  const float* second_direction = &arrays.at("lstm.recurrent").values[5 * 20];
  for (int a = 0; a < 5; ++a) {
    for (int b = 0; b < 5; ++b) {
      EXPECT_NEAR(
          std::inner_product(second_direction + 20 * a, second_direction + 20 * a + 20, second_direction + 20 * b, 0.0),
          a == b, 1e-6);
    }
  }
}

TEST(SafetensorsFiles, RoundTripAndRefuseEveryTruncation) {
  const ScratchFolder folder;
  const auto path = folder.path() / "weights.safetensors";
  Safetensors{{{"note", "é"}}, {{"a", {{2, 1}, {1.5, -2}}}, {"empty", {{0}, {}}}}}.write(path);
  const Safetensors again = Safetensors::read(path);
  EXPECT_EQ(again.metadata.at("note"), "é");
  EXPECT_THAT(find_array(again.arrays, "a", {-1, 1}).values, testing::ElementsAre(1.5, -2));
  EXPECT_THAT([&] { find_array(again.arrays, "a", {1, 2}); }, is_refused_with("[2, 1]"));

  const std::string bytes = read_file(path, 1000);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THAT([&] { Safetensors::read(folder.write("cut", bytes.substr(0, size))); },
                is_refused_with("cut", "cut short"));
  }
  EXPECT_THAT([&] { Safetensors::read(folder.write("table", "time,watts\n1,2\n")); },
              is_refused_with("not a whole safetensors"));
}

}  // namespace
}  // namespace wattsplit
