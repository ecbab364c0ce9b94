#include "models/model.h"

#include "models/classical/classical.h"
#include "models/default/default_model.h"
#include "models/network_model.h"
#include "models/networks.h"

namespace wattsplit::inline models {

std::unique_ptr<Network> make_network(const NetworkPlan& plan) {
  return named<decltype(&make_dae)>(plan.settings.at("type"), {{"cnn_bilstm", make_cnn_bilstm},
                                                               {"dae", make_dae},
                                                               {"mlstm", make_mlstm},
                                                               {"lstm", make_plain_lstm},
                                                               {"seq2point", make_seq2point},
                                                               {"layers", make_layer_list}})(plan);
}

std::unique_ptr<Model> make_model(const Json& settings, const Signature& signature) {
  if (settings.at("type") == "default") return make_default_model(settings, signature);
  if (settings.contains("train")) return make_network_model(settings, signature);
  return named<decltype(&make_knn)>(
      settings.at("type"),
      {{"knn", make_knn}, {"random_forest", make_random_forest}, {"co", make_co}, {"fhmm", make_fhmm}})(settings,
                                                                                                        signature);
}

}  // namespace wattsplit::inline models
