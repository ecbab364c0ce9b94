#include "models/network_model.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "models/networks.h"
#include "models/windows.h"

namespace wattsplit::inline models {
namespace {

constexpr int kLongestWindow = 1 << 17;
constexpr int kMostValidationWindows = 4096;
constexpr int kRowsPerPrediction = 8192;

class NetworkModel : public Model {
 public:
  NetworkModel(const Json& settings, Signature signature)
      : settings_(settings),
        signature_(std::move(signature)),
        options_(training_options(settings.at("train"))),
        scaling_(
            named<Scaling>(settings.at("scaling"),
                           {{"minmax", Scaling::minmax}, {"standard", Scaling::standard}, {"mains", Scaling::mains}})),
        shape_{steps_of(settings, "window", signature_.step)},
        network_(build(Parameters::kBlank)) {
    shape_ = window_shape(*network_, shape_.steps, static_cast<int>(signature_.inputs.size()));
    stride_ = settings.at("stride") == "window" ? shape_.output_steps : steps_of(settings, "stride", signature_.step);
    if (options_.loss == LossKind::cross_entropy && scaling_ == Scaling::standard) {
      throw InputError(R"(the loss "cross_entropy" needs targets from 0 to 1; set "scaling" to "minmax")");
    }
  }

  FitReport fit(std::span<const Record> records, const Hardware& hardware, const FitOptions& fit_options) override {
    network_ = build(options_.seed = fit_options.seed);
    scalers_ = fit_scalers(records, signature_, scaling_);
    if (const StartingPoint* start = fit_options.start) {
      if (start->targets != signature_.targets)
        throw InputError("start_from: the targets must be its own, in its order: {}", fmt::join(start->targets, ", "));
      in_context("start_from", [&] { load(start->arrays); });
    }
    TrainingSeries series(*hardware.device, records, scalers_, shape_);
    Examples training = series.examples(Part::training, stride_);
    if (training.starts.empty()) throw InputError("no training window holds a reading; shorten the stride");
    Examples validation = series.examples(Part::validation, shape_.output_steps);
    thin_out(validation.starts, kMostValidationWindows);

    Trainer trainer(*network_, *hardware.device, shape_, std::move(training), std::move(validation), options_);
    return train(trainer, fit_options);
  }

  // A step's value is the mean of all the windows that answer for it.
  StepMatrix predict(const Inputs& inputs, const Rows& rows, const Hardware& hardware) const override {
    const int targets = static_cast<int>(signature_.targets.size());
    StepMatrix sums(rows.size(), targets);
    std::vector<float> counts(rows.size());
    const int stride = std::max(1, shape_.output_steps / settings_.at("overlap").get<int>());
    for_each_window(*hardware.device, inputs, window_starts(inputs, rows, shape_, stride),
                    [&](int start, const float* outputs) {
                      hardware.check_in();
                      const int64_t first = start + shape_.first_output - rows.begin;
                      for (int64_t row = std::max<int64_t>(first, 0);
                           row < std::min(rows.size(), first + shape_.output_steps); ++row) {
                        for (int c = 0; c < targets; ++c) sums.at(row, c) += outputs[(row - first) * targets + c];
                        ++counts[row];
                      }
                    });
    for (int64_t row = 0; row < rows.size(); ++row) {
      for (int c = 0; c < targets; ++c) {
        const float watts = scalers_.targets.unscale(sums.at(row, c) / counts[row], c);
        if (!std::isfinite(watts))
          throw InputError("the network's output is not a number; are the readings in the right unit?");
        sums.at(row, c) = std::max(0.0F, watts);
      }
    }
    return sums;
  }

  // A row may be the last that one window answers for, and the first of another.
  std::optional<Reach> reach() const override {
    return Reach{shape_.first_output + shape_.output_steps - 1, shape_.steps - 1 - shape_.first_output};
  }

  Arrays save() const override {
    Arrays arrays = network_->parameters.save();
    arrays["scaler.inputs"] = scalers_.inputs.save();
    arrays["scaler.targets"] = scalers_.targets.save();
    return arrays;
  }

  void load(const Arrays& arrays) override {
    network_->parameters.load(arrays);
    scalers_ = {Scaler::load(arrays, "scaler.inputs", signature_.inputs.size()),
                Scaler::load(arrays, "scaler.targets", signature_.targets.size())};
  }

 private:
  std::unique_ptr<Network> build(uint64_t seed) const {
    return make_network({settings_, shape_.steps, static_cast<int>(signature_.inputs.size()),
                         static_cast<int>(signature_.targets.size()), seed});
  }

  /// Runs the network on the windows, and calls use(start, its [output_steps, targets]) for each in order.
  template <class Use>
  void for_each_window(Device& device, const Inputs& inputs, std::vector<int> starts, const Use& use) const {
    if (starts.empty()) return;
    Weights weights(device, network_->parameters);
    Tape tape(weights, Tape::kPrediction);
    const Rows reach{starts.front(), starts.back() + shape_.steps};
    const View series{tape.memory().take(reach.size() * inputs.channels), static_cast<int>(reach.size()),
                      inputs.channels, inputs.channels};
    upload_inputs(device, inputs, reach, scalers_.inputs, series.data);
    for (int& start : starts) start -= static_cast<int>(reach.begin);

    const int windows = static_cast<int>(starts.size());
    const int batch = even_batch(windows, kRowsPerPrediction / shape_.steps);
    const Batches batches(tape, batch, ceil_div(windows, batch));
    const Tensor y = activate(tape, network_->forward(tape, batches.inputs(series, shape_.steps)),
                              options_.loss == LossKind::cross_entropy ? Activation::sigmoid : Activation::none);
    tape.run(Advance{tape.progress()});
    const Program next_batch = tape.compile();
    batches.load(starts);
    for (int first = 0; first < windows; first += batch) {
      next_batch();
      const std::vector<float> outputs = device.download(y.view().data, y.shape().size());
      for (int n = 0; n < std::min(batch, windows - first); ++n) {
        use(static_cast<int>(starts[first + n] + reach.begin), &outputs[n * (outputs.size() / batch)]);
      }
    }
  }

  Json settings_;
  Signature signature_;
  TrainingOptions options_;
  Scaling scaling_;
  WindowShape shape_;
  std::unique_ptr<Network> network_;
  int stride_ = 1;
  Scalers scalers_;
};

}  // namespace

int steps_of(const Json& settings, const char* key, Seconds step) {
  const Json& length = settings.at(key);
  if (!length.is_string()) return length;
  const Seconds duration = in_context(key, [&] { return parse_duration(length.get<std::string>()); });
  if (duration % step != 0 || duration / step > kLongestWindow) {
    throw InputError("{}: {} is not a whole number of {} steps, up to {}", key, length.dump(), format_duration(step),
                     kLongestWindow);
  }
  return static_cast<int>(duration / step);
}

FitReport train(Trainer& trainer, const FitOptions& fit_options) {
  if (fit_options.checkpoint != nullptr) trainer.restore(*fit_options.checkpoint);
  trainer.run(fit_options.watch);
  FitReport report{trainer.steps_done(), trainer.kept_epoch()};
  for (const EpochLoss& loss : trainer.history()) {
    report.training_loss.push_back(loss.training);
    if (!std::isnan(loss.validation)) report.validation_loss.push_back(loss.validation);
  }
  return report;
}

TrainingOptions training_options(const Json& train) {
  using Kind = UpdateRule::Kind;
  using Curve = Schedule::Shape;
  return {.loss = named<LossKind>(
              train.at("loss"),
              {{"mse", LossKind::mse}, {"mae", LossKind::mae}, {"cross_entropy", LossKind::cross_entropy}}),
          .rule = {.kind = named<Kind>(train.at("optimizer"),
                                       {{"sgd", Kind::sgd}, {"adam", Kind::adam}, {"adamw", Kind::adamw}}),
                   .momentum = train.at("momentum"),
                   .beta2 = train.at("beta2"),
                   .epsilon = train.at("epsilon"),
                   .nesterov = train.at("nesterov"),
                   .weight_decay = train.at("weight_decay"),
                   .clip_norm = train.at("clip_norm")},
          .schedule = {.shape = named<Curve>(train.at("schedule"), {{"constant", Curve::constant},
                                                                    {"cosine", Curve::cosine},
                                                                    {"one_cycle", Curve::one_cycle},
                                                                    {"step", Curve::step}}),
                       .rate = train.at("learning_rate"),
                       .decay = train.at("learning_rate_decay")},
          .batch = train.at("batch"),
          .epochs = train.at("epochs"),
          .patience = train.at("patience"),
          .epoch_steps = train.at("epoch_steps"),
          .steps = train.at("steps"),
          .precision = named<Precision>(
              train.value("precision", Json("float32")),
              {{"float32", Precision::float32}, {"tf32", Precision::tf32}, {"bfloat16", Precision::bfloat16}})};
}

// Recording a forward pass gives its shapes, and computes nothing.
WindowShape window_shape(const Network& network, int steps, int inputs) {
  const auto device = open_reference();
  device->arena_block_bytes = 0;
  Weights weights(*device, network.parameters);
  Tape tape(weights, Tape::kInference);
  const int outputs = network.forward(tape, tape.result({1, steps, inputs})).shape().time;
  if (outputs > steps) throw InputError("the network gives {} steps, more than the {} of its window", outputs, steps);
  return {steps, (steps - outputs) / 2, outputs};
}

std::unique_ptr<Model> make_network_model(const Json& settings, const Signature& signature) {
  return std::make_unique<NetworkModel>(settings, signature);
}

}  // namespace wattsplit::inline models
