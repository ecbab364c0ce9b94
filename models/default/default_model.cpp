#include "models/default/default_model.h"

#include <algorithm>
#include <numeric>

#include "models/default/gated_network.h"
#include "models/default/mains_channels.h"
#include "models/default/remix.h"
#include "models/default/window_store.h"
#include "models/network_model.h"
#include "models/windows.h"
#include "support/json.h"

namespace wattsplit::inline models {
namespace {

constexpr std::size_t kMostValidationSteps = 1 << 15;
constexpr int64_t kLongestPredictionWindow = 1 << 13;
/// A gate that is under a fifth open counts as shut. Otherwise each load would leak a watt or two all day.
constexpr float kShutLogit = -1.386F;

/// The middle value, or the mean of the middle two.
float median_of(std::span<float> values) {
  if (values.size() == 1) return values[0];
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void limit_to_mains(std::span<float> loads, float mains) {
  const double total = std::reduce(loads.begin(), loads.end(), 0.0), most = std::max(mains, 0.0F);
  if (!std::isfinite(total))
    throw InputError("the network's output is not a number; are the readings in the right unit?");
  if (total <= most) return;
  for (float& watts : loads) watts = static_cast<float>(watts * most / total * (1 - 0x1p-22));  // Rounds down.
}

class DefaultModel : public GatedModel {
 public:
  DefaultModel(const Json& settings, Signature signature)
      : settings_(settings),
        signature_(std::move(signature)),
        size_{static_cast<int>(signature_.inputs.size()) - 1 + MainsChannels::kCount,
              static_cast<int>(signature_.targets.size()),
              settings.at("width"),
              settings.at("blocks"),
              settings.at("members"),
              settings.value("u_net", false)},
        window_(ceil_div(steps_of(settings, "window", signature_.step), size_.stride()) * size_.stride()),
        radius_(steps_of(settings, "floor", signature_.step)),
        network_(std::make_unique<GatedNetwork>(size_, Parameters::kBlank)) {
    if (settings.at("train").at("loss") != "mae") throw InputError(R"(train.loss: the default model takes only "mae")");
  }

  FitReport fit(std::span<const Record> records, const Hardware& hardware, const FitOptions& fit_options) override {
    TrainingOptions options = training_options(settings_.at("train"));
    options.objective = [this](Tape& tape, const Tensor& output, const Tensor& targets) {
      return network_->loss(tape, output, targets, settings_.at("gate_weight"), settings_.at("power_weight"));
    };
    network_ = std::make_unique<GatedNetwork>(size_, options.seed = fit_options.seed);
    scaler_ = fit_scalers(records, signature_, Scaling::standard).inputs;
    if (const StartingPoint* start = fit_options.start) {
      in_context("start_from", [&] {
        network_->start_from(*start, signature_.targets);
        scaler_ = Scaler::load(start->arrays, "scaler.inputs", signature_.inputs.size());
      });
    }
    const StepMatrix standby = find_standbys(records);

    const Json& remix = settings_.at("remix");
    const Remixer remixer(label(records, Part::training, standby),
                          {remix.at("swap"), remix.at("focus"), remix.at("rescale"), remix.at("stretch"),
                           remix.at("background"), remix.at("decoys"), remix.at("heat_pumps")},
                          signature_.step, unit());
    WindowStore training(*hardware.device, options.epoch_steps * options.batch, window_, size_.inputs,
                         GatedNetwork::kParts * size_.loads);
    training.draw_each_epoch([&](Random& random) { return example_of(remixer.draw(window_ + 2 * radius_, random)); },
                             options.seed, hardware.threads);
    const std::unique_ptr<WindowStore> validation =
        store_all(*hardware.device, label(records, Part::validation, standby));

    Trainer trainer(*network_, *hardware.device, {window_, 0, window_}, training.examples, validation->examples,
                    options);
    return train(trainer, fit_options);
  }

  // The network has no edges in time, so each window answers for all of its steps that have their whole reach in it.
  StepMatrix predict_with_gates(const Inputs& inputs, const Rows& rows, const Hardware& hardware,
                                StepMatrix* gates) const override {
    StepMatrix watts(rows.size(), size_.loads);
    if (gates != nullptr) *gates = watts;
    if (rows.size() == 0) return watts;
    const int stride = size_.stride();
    const auto whole_strides = [&](int64_t steps) { return static_cast<int>((steps + stride - 1) / stride * stride); };
    const int reach = whole_strides(size_.reach().before);
    const int64_t begin = rows.begin - floor_mod(inputs.first_step + rows.begin, stride);
    const int answered = whole_strides(
        even_batch(rows.end - begin, static_cast<int>(std::max<int64_t>(kLongestPredictionWindow, 16 * reach))));
    const int steps = reach + answered + whole_strides(size_.reach().after);

    Weights weights(*hardware.device, network_->parameters);
    Tape tape(weights, Tape::kPrediction);
    const Tensor x = tape.constant({1, steps, size_.inputs}, std::vector<float>(int64_t{steps} * size_.inputs));
    const Tensor y = network_->forward(tape, x);
    const Program forward = tape.compile();
    std::vector<float> mains(steps + 2 * radius_), votes(size_.members);
    for (int64_t first = begin; first < rows.end; first += answered) {
      hardware.check_in();
      for (int64_t row = first - reach - radius_; float& reading : mains)
        reading = inputs.at(std::clamp<int64_t>(row++, 0, inputs.steps - 1), signature_.mains);
      const StepMatrix channels = channels_of(inputs, first - reach - radius_, mains);
      hardware.device->copy(x.view().data, channels.values.data(), channels.values.size() * sizeof(float));
      forward();
      const std::vector<float> outputs = hardware.device->download(y.view().data, y.shape().size());
      for (int64_t row = std::max(first, rows.begin); row < std::min(rows.end, first + answered); ++row) {
        const float* estimate = &outputs[(row - first + reach) * y.shape().channels];
        const std::span loads(&watts.at(row - rows.begin, 0), size_.loads);
        for (int load = 0; load < size_.loads; ++load) {
          for (int member = 0, n = load; member < size_.members; ++member, n += size_.loads)
            votes[member] = estimate[size_.outputs() + n] < kShutLogit ? 0 : estimate[n];
          loads[load] = standby_[load] + unit() * median_of(votes);
          if (gates != nullptr) gates->at(row - rows.begin, load) = estimate[size_.outputs() + load];
        }
        limit_to_mains(loads, inputs.at(row, signature_.mains));
      }
    }
    return watts;
  }

  std::optional<Reach> reach() const override {
    return Reach{size_.reach().before + radius_, size_.reach().after + radius_};
  }

  Arrays save() const override {
    Arrays arrays = network_->parameters.save();
    arrays["scaler.inputs"] = scaler_.save();
    arrays["standby"] = {{size_.loads}, standby_};
    return arrays;
  }

  void load(const Arrays& arrays) override {
    network_->parameters.load(arrays);
    scaler_ = Scaler::load(arrays, "scaler.inputs", signature_.inputs.size());
    standby_ = find_finite(arrays, "standby", {size_.loads}).values;
  }

 private:
  /// The mains' deviation, in which all power is counted.
  float unit() const { return scaler_.spreads[signature_.mains]; }

  /// [home, load]. Predictions get each load's lowest, since an unknown home's cannot be told.
  StepMatrix find_standbys(std::span<const Record> records) {
    StepMatrix standby(std::ssize(records), size_.loads);
    standby_.assign(size_.loads, INFINITY);
    for (int home = 0; home < standby.steps; ++home) {
      for (int load = 0; load < size_.loads; ++load) {
        standby.at(home, load) = settings_.at("standby") ? find_standby(records[home], load, unit()) : 0;
        standby_[load] = std::fmin(standby_[load], standby.at(home, load));
      }
    }
    return standby;
  }

  std::vector<LabelledHome> label(std::span<const Record> records, Part part, const StepMatrix& standby) const {
    std::vector<LabelledHome> homes;
    for (const Record& record : records) {
      LabelledHome home{&record.inputs};
      for (int row = 0; row < record.inputs.steps; ++row) {
        home.mains.push_back(record.inputs.at(row, signature_.mains));
        if (record.parts[row] == part) home.rows.push_back(row);
      }
      for (int load = 0; load < size_.loads; ++load)
        home.loads.push_back(make_labels(record, part, load, standby.at(std::ssize(homes), load), unit()));
      homes.push_back(std::move(home));
    }
    return homes;
  }

  /// The network's input for the steps of `mains`, which starts at `first_row`, but the `radius_` at either end.
  StepMatrix channels_of(const Inputs& inputs, int64_t first_row, std::span<const float> mains) const {
    StepMatrix channels(std::ssize(mains) - 2 * radius_, size_.inputs);
    MainsChannels{radius_, unit()}.write(mains, channels.values.data(), channels.channels);
    for (int c = 0, channel = MainsChannels::kCount; c < inputs.channels; ++c) {
      if (c == signature_.mains) continue;
      for (int64_t step = 0; step < channels.steps; ++step) {
        const int64_t row = std::clamp<int64_t>(first_row + radius_ + step, 0, inputs.steps - 1);
        channels.at(step, channel) = scaler_.scale(inputs.at(row, c), c);
      }
      ++channel;
    }
    return channels;
  }

  Example example_of(const Excerpt& excerpt) const {
    StepMatrix targets(window_, GatedNetwork::kParts * size_.loads);
    for (int load = 0; load < size_.loads; ++load) {
      for (int step = 0; step < window_; ++step)
        GatedNetwork::set_targets(targets, step, load, excerpt.loads[load][radius_ + step] / unit(), kOnShare);
    }
    return {channels_of(*excerpt.inputs, excerpt.first_row, excerpt.mains), std::move(targets)};
  }

  /// Windows, as they were metered, that cover the homes' rows; or an even selection of them, if they are many.
  std::unique_ptr<WindowStore> store_all(Device& device, const std::vector<LabelledHome>& homes) const {
    std::vector<std::pair<const LabelledHome*, int>> windows;
    for (const LabelledHome& home : homes) {
      for (int end = 0; const int row : home.rows) {
        if (row < end) continue;
        windows.emplace_back(&home, row);
        end = row + window_;
      }
    }
    thin_out(windows, ceil_div(kMostValidationSteps, window_));
    auto store = std::make_unique<WindowStore>(device, std::ssize(windows), window_, size_.inputs,
                                               GatedNetwork::kParts * size_.loads);
    for (int n = 0; const auto& [home, row] : windows)
      store->put(store->examples.starts[n++], example_of(cut_excerpt(*home, row - radius_, window_ + 2 * radius_)));
    return store;
  }

  Json settings_;
  Signature signature_;
  GatedNetwork::Size size_;
  int window_;
  int radius_;
  std::unique_ptr<GatedNetwork> network_;
  Scaler scaler_;
  std::vector<float> standby_;
};

}  // namespace

std::unique_ptr<Model> make_default_model(const Json& settings, const Signature& signature) {
  return std::make_unique<DefaultModel>(settings, signature);
}

}  // namespace wattsplit::inline models
