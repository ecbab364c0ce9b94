#include "models/classical/state_model.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "models/classical/parallel.h"
#include "models/classical/samples.h"
#include "models/classical/stored.h"
#include "support/json.h"

namespace wattsplit::classical {
namespace {

constexpr int kMaxStates = 256;  // Of one chain, whose table of moves grows with the square.

/// reading(record, row) at the steps, in order, with a NaN wherever they are not consecutive.
template <class Reading>
std::vector<float> series_of(std::span<const Record> records, std::span<const StepIndex> steps,
                             const Reading& reading) {
  std::vector<float> series;
  StepIndex expected{};
  for (const auto [record, row] : steps) {
    if (record != expected.record || row != expected.row) series.push_back(std::numeric_limits<float>::quiet_NaN());
    series.push_back(reading(records[record], row));
    expected = {record, row + 1};
  }
  return series;
}

/// The mains less the targets, where all have readings. If that is nowhere, as when each home meters other loads, a
/// missing reading counts as zero: the remainder then holds those loads too.
std::vector<float> remainder_of(std::span<const Record> records, std::span<const StepIndex> steps, int mains) {
  const auto remainder = [&](bool skip_missing) {
    return series_of(records, steps, [&](const Record& record, int64_t row) {
      float watts = record.inputs.at(row, mains);
      for (int target = 0; target < record.targets.channels; ++target) {
        const float load = record.targets.at(row, target);
        if (!skip_missing || !std::isnan(load)) watts -= load;
      }
      return watts;
    });
  };
  std::vector<float> series = remainder(false);
  if (std::ranges::all_of(series, [](float watts) { return std::isnan(watts); })) series = remainder(true);
  return series;
}

std::string name_of(std::size_t chain, const char* part) { return fmt::format("chain.{}.{}", chain, part); }

}  // namespace

StateModel::StateModel(const Json& settings, const Signature& signature, const Sizes& sizes)
    : signature_(signature), is_nilmtk_(settings.at("variant") == "nilmtk") {
  const auto states_of = [&](const char* key, int fallback) {
    const int64_t states = settings.value(key, int64_t{0});
    if (states > kMaxStates) throw InputError("'{}' is {}, and the limit is {}", key, states, kMaxStates);
    return states > 0 ? static_cast<int>(states) : fallback;
  };
  max_states_.assign(signature.targets.size(), states_of("states", is_nilmtk_ ? sizes.nilmtk_states : sizes.states));
  if (!is_nilmtk_) max_states_.push_back(states_of("residual_states", sizes.residual_states));

  double joint_states = 1;
  for (const int states : max_states_) joint_states *= states;
  if (joint_states > static_cast<double>(sizes.max_joint_states)) {
    throw InputError(
        "{} loads of {} states{} make {:.0f} joint states, and the limit is {}; lower 'states' or take "
        "fewer targets",
        signature.targets.size(), max_states_[0],
        is_nilmtk_ ? "" : fmt::format(" and a remainder of {}", max_states_.back()), joint_states,
        sizes.max_joint_states);
  }
}

FitReport StateModel::fit(std::span<const Record> records, const Hardware& hardware, const FitOptions& options) {
  const std::vector<StepIndex> steps = training_steps(records, signature_);
  chains_.resize(max_states_.size());
  parallel_for(std::ssize(chains_), hardware, [&](int64_t chain) {
    const auto load = [&](const Record& record, int64_t row) {
      return record.targets.at(row, static_cast<int>(chain));
    };
    const std::vector<float> watts = chain < std::ssize(signature_.targets)
                                         ? series_of(records, steps, load)
                                         : remainder_of(records, steps, signature_.mains);
    Random random(options.seed, chain);
    const int states = max_states_[chain];
    chains_[chain] = is_nilmtk_ ? fit_as_nilmtk(watts, states, random) : count_chain(watts, states, random);
  });
  return {};
}

StepMatrix StateModel::predict(const Inputs& inputs, const Rows& rows, const Hardware& hardware) const {
  StepMatrix watts(rows.size(), static_cast<int>(signature_.targets.size()));
  if (rows.size() == 0) return watts;
  const JointStates joint(chains_);
  const std::vector<int> path = decode(joint, inputs, rows, hardware);
  for (int64_t i = 0; i < watts.steps; ++i) {
    for (int target = 0; target < watts.channels; ++target) {
      const float mean = chains_[target].means[joint.state_of(path[i], target)];
      watts.at(i, target) = std::max(0.0f, is_nilmtk_ ? std::round(mean) : mean);
    }
  }
  return watts;
}

Arrays StateModel::save() const {
  Arrays arrays;
  for (std::size_t index = 0; index < chains_.size(); ++index) {
    const Chain& chain = chains_[index];
    const int64_t states = chain.states();
    arrays[name_of(index, "means")] = {{states}, chain.means};
    arrays[name_of(index, "variances")] = {{states}, chain.variances};
    arrays[name_of(index, "start")] = {{states}, chain.start};
    arrays[name_of(index, "transitions")] = {{states, states}, chain.transitions};
  }
  return arrays;
}

void StateModel::load(const Arrays& arrays) {
  chains_.clear();
  for (std::size_t index = 0; index < max_states_.size(); ++index) {
    const Array& means = find_finite(arrays, name_of(index, "means"), {-1});
    const int64_t states = means.shape[0];
    if (states > max_states_[index]) {
      throw InputError("the array '{}' has {} states, but the settings allow {}", name_of(index, "means"), states,
                       max_states_[index]);
    }
    const auto values_in = [&](const char* part, const std::vector<int64_t>& shape, float low, float high) {
      const std::vector<float>& values = find_finite(arrays, name_of(index, part), shape).values;
      if (std::ranges::min(values) < low || std::ranges::max(values) > high) {
        throw InputError("the array '{}' holds a value outside {} to {}", name_of(index, part), low, high);
      }
      return values;
    };
    using Limits = std::numeric_limits<float>;
    chains_.push_back({means.values, values_in("variances", {states}, Limits::min(), Limits::max()),
                       values_in("start", {states}, 0, 1), values_in("transitions", {states, states}, 0, 1)});
  }
}

}  // namespace wattsplit::classical
