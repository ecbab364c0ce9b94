#pragma once

// The architectures, one file each. Each maps [batch, window, inputs] to [batch, steps, targets], where the steps are
// the whole window or its middle.

#include <initializer_list>
#include <utility>

#include "data/time/time.h"
#include "nn/layers.h"
#include "support/json.h"

namespace wattsplit::inline models {

struct NetworkPlan {
  const Json& settings;
  int window;
  int inputs;
  int targets;
  uint64_t seed;

  int integer(const char* key) const { return settings.at(key).get<int>(); }
};

std::unique_ptr<Network> make_cnn_bilstm(const NetworkPlan& plan);
std::unique_ptr<Network> make_dae(const NetworkPlan& plan);
std::unique_ptr<Network> make_mlstm(const NetworkPlan& plan);
std::unique_ptr<Network> make_plain_lstm(const NetworkPlan& plan);
std::unique_ptr<Network> make_seq2point(const NetworkPlan& plan);
std::unique_ptr<Network> make_layer_list(const NetworkPlan& plan);

/// Those that suit this step better than the schema's defaults, which are the paper's.
Json cnn_bilstm_settings(Seconds step);

/// The network of the settings' `type`.
std::unique_ptr<Network> make_network(const NetworkPlan& plan);

/// The value that a setting names. Throws InputError if it names none, which the schema leaves to a damaged model file.
template <class T>
T named(const Json& name, std::initializer_list<std::pair<const char*, T>> choices) {
  for (const auto& [candidate, value] : choices) {
    if (name == candidate) return value;
  }
  throw InputError("{} is not known to this version", name.dump());
}

}  // namespace wattsplit::inline models
