// What every type of model promises, and how networks cut and scale their data.

#include <cmath>

#include "data/simulate.h"
#include "models/network_model.h"
#include "models/schema.h"
#include "models/windows.h"
#include "support/json.h"
#include "tests/helpers.h"

namespace wattsplit {
namespace {

using Kind = Signature::Kind;

const Signature kSignature{{Kind::power, Kind::measure}, 0, {"heat_pump", "fridge"}, 30 * kMinute};

/// Twenty simulated days: sixteen to train on and four to validate.
Record simulated_record() {
  const Frame home = simulate_home({.days = 20});
  const auto rows = static_cast<int64_t>(home.grid.rows());
  Record record{{StepMatrix(rows, 2), home.grid.first_step()}, StepMatrix(rows, 2), std::vector(rows, Part::training)};
  for (int64_t row = 0; row < rows; ++row) {
    for (int c = 0; c < 2; ++c) {
      record.inputs.at(row, c) = home.column(c == 0 ? "mains" : "temperature")[row];
      record.targets.at(row, c) = row % 17 == c ? NAN : home.column(kSignature.targets[c])[row];
    }
    if (row >= 16 * 48) record.parts[row] = Part::validation;
  }
  return record;
}

std::unique_ptr<Model> model_of(const std::string& text) {
  return make_model(complete(parse_json(text), "model"), kSignature);
}

class EachType : public testing::TestWithParam<const char*> {};

#define SHORT R"("train": {"steps": 150, "batch": 8, "learning_rate": 0.01)"
INSTANTIATE_TEST_SUITE_P(
    Models, EachType,
    testing::Values(
        R"({"type": "cnn_bilstm", "window": "4h", "filters": 4, "hidden": [6, 5], "dropout": [0, 0.1, 0], )" SHORT "}}",
        R"({"type": "dae", "window": 8, "filters": 3, "code": 12, "noise": 0.02, "corruption": "gaussian", )" SHORT
        "}}",
        R"({"type": "dae", "window": 8, "code": 12, "tied": true, "noise": 0.02, "scaling": "minmax", )" SHORT
        R"(, "loss": "cross_entropy"}})",
        R"({"type": "mlstm", "window": 9, "width": 5, "blocks": 1, "scaling": "mains", )" SHORT "}}",
        R"({"type": "lstm", "window": 10, "hidden": [7, 5], "overlap": 3, )" SHORT R"(, "loss": "mae"}})",
        R"({"type": "seq2point", "window": 31, "units": 16, "train": {"steps": 300, "batch": 16, "learning_rate": 0.003}})",
        R"({"type": "layers", "window": 12, "layers": [{"type": "noise", "deviation": 0.01}, {"type": "conv", "filters": 4, "kernel": 3, "padding": "valid"},
            {"type": "residual", "layers": [{"type": "batch_norm", "activation": "relu"}, {"type": "bilstm", "hidden": 2}]}, {"type": "multiscale"},
            {"type": "flatten"}, {"type": "dropout", "rate": 0.01}, {"type": "reshape", "steps": 10}, {"type": "lstm", "hidden": 5},
            {"type": "activation", "activation": "tanh"}, {"type": "dense", "units": 3}], )" SHORT "}}",
        R"({"type": "default", "window": 16, "floor": 4, "blocks": 2, "width": 6, "members": 2, )" SHORT "}}",
        R"({"type": "knn"})", R"({"type": "random_forest", "trees": 5})", R"({"type": "co"})", R"({"type": "fhmm"})"));

TEST_P(EachType, LearnsSavesLoadsAndPredictsTheSame) {
  const Record record = simulated_record();
  const auto device = open_cpu(1);
  const Hardware hardware{device.get(), 1};
  const auto model = model_of(GetParam());
  model->fit({&record, 1}, hardware, {.seed = 1});
  const Rows all{0, record.inputs.steps};
  const StepMatrix watts = model->predict(record.inputs, all, hardware);

  double error = 0, energy = 0;
  for (int64_t row = 16 * 48; row < all.end; ++row) {
    if (std::isnan(record.targets.at(row, 0))) continue;
    error += std::abs(watts.at(row, 0) - record.targets.at(row, 0));
    energy += record.targets.at(row, 0);
  }
  EXPECT_LT(error, energy / 2) << "it should have less than half the error of predicting zero";
  EXPECT_GE(std::ranges::min(watts.values), 0);

  const ScratchFolder folder;
  Safetensors{{}, model->save()}.write(folder.path() / "model");
  const auto loaded = model_of(GetParam());
  loaded->load(Safetensors::read(folder.path() / "model").arrays);
  const auto two_threads = open_cpu(2);
  EXPECT_EQ(loaded->predict(record.inputs, all, {two_threads.get(), 2}).values, watts.values);
  EXPECT_THAT([&] { model_of(GetParam())->load({}); }, is_refused_with("missing"));

  // A file that starts 101 steps later gives the same values, once its windows are whole.
  Inputs later{StepMatrix(all.end - 101, 2), record.inputs.first_step + 101};
  std::copy(record.inputs.values.begin() + 202, record.inputs.values.end(), later.values.begin());
  EXPECT_THAT(loaded->predict(later, {200, 333}, hardware).values,
              testing::ElementsAreArray(&watts.values[2 * 301], 2 * 133));
}

TEST(NetworkSettings, AreRefusedWhereTheyDoNotFit) {
  EXPECT_THAT([] { model_of(R"({"type": "dae", "window": "45min"})"); }, is_refused_with("window", "30min"));
  EXPECT_THAT([] { model_of(R"({"type": "seq2point", "window": 20})"); }, is_refused_with("at least 30"));
  EXPECT_THAT([] { model_of(R"({"type": "dae", "window": 100000})"); }, is_refused_with("limit"));
  EXPECT_THAT([] { model_of(R"({"type": "dae", "train": {"loss": "cross_entropy"}})"); }, is_refused_with("minmax"));
  EXPECT_THAT(
      [] {
        model_of(R"({"type": "layers", "layers": [{"type": "residual", "layers": [{"type": "lstm", "hidden": 3}]}]})");
      },
      is_refused_with("layers[0]", "keep the shape"));
}

TEST(Scalers, ComeFromTrainingAndValidationStepsAlone) {
  Record record{{StepMatrix(4, 2), 0}, StepMatrix(4, 2), {Part::training, Part::validation, Part::test, Part::none}};
  record.inputs.values = {100, 5, 300, 9, 1e6, 1e6, -1e6, -1e6};
  record.targets.values = {10, 7, 30, NAN, NAN, NAN, NAN, NAN};
  const auto fitted = [&](Scaling scaling) { return fit_scalers({&record, 1}, kSignature, scaling); };
  EXPECT_THAT(fitted(Scaling::minmax).inputs.save().values, testing::ElementsAre(100, 5, 200, 4));
  EXPECT_THAT(fitted(Scaling::standard).inputs.save().values, testing::ElementsAre(200, 7, 100, 2));
  EXPECT_THAT(fitted(Scaling::standard).targets.save().values, testing::ElementsAre(20, 7, 10, 1));
  EXPECT_THAT(fitted(Scaling::mains).targets.save().values, testing::ElementsAre(100, 100, 200, 200));
}

TEST(Windows, CountEachTargetInOnePartAndNeverSpanTwoHomes) {
  std::vector<Record> homes(2, {{StepMatrix(6, 1), 1}, StepMatrix(6, 1, 1), std::vector(6, Part::training)});
  homes[1].inputs.values.assign(6, 1);
  homes[0].parts[2] = homes[1].parts[5] = Part::validation;
  const auto device = open_cpu(1);
  const Scalers unscaled{{{0}, {1}}, {{0}, {1}}};
  TrainingSeries series(*device, homes, unscaled, {4, 0, 4});
  for (const auto& [part, expected] : {std::pair(Part::training, 10), std::pair(Part::validation, 2)}) {
    const Examples examples = series.examples(part, 4);
    int counted = 0;
    for (const int start : examples.starts) {
      for (int t = 0; t < 4; ++t) {
        EXPECT_EQ(examples.inputs.at(start + t, 0), examples.inputs.at(start, 0));
        counted += std::isnan(examples.targets.at(start + t, 0)) ? 0 : 1;
      }
    }
    EXPECT_EQ(counted, expected);
  }
}

}  // namespace
}  // namespace wattsplit
