#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/classical/chain.h"
#include "models/model.h"

namespace wattsplit::classical {

/// What CO and FHMM share: a chain for each target and, in the "residual" variant, a last one for the unmetered rest.
/// They differ in how they choose joint states, and in how the "nilmtk" variant fits a chain.
class StateModel : public Model {
 public:
  FitReport fit(std::span<const Record> records, const Hardware& hardware, const FitOptions& options) final;
  StepMatrix predict(const Inputs& inputs, const Rows& rows, const Hardware& hardware) const final;
  Arrays save() const final;
  void load(const Arrays& arrays) final;

 protected:
  /// The numbers of states to take where the settings give none, and the limit on their product.
  struct Sizes {
    int nilmtk_states;
    int states;
    int residual_states;
    int64_t max_joint_states;
  };

  StateModel(const Json& settings, const Signature& signature, const Sizes& sizes);

  bool is_nilmtk() const { return is_nilmtk_; }
  const Signature& signature() const { return signature_; }

  /// `watts` is one load's training readings, with NaN in the gaps.
  virtual Chain fit_as_nilmtk(std::span<const float> watts, int states, Random& random) const = 0;

  /// The joint state of each of the rows.
  virtual std::vector<int> decode(const JointStates& joint, const Inputs& inputs, const Rows& rows,
                                  const Hardware& hardware) const = 0;

 private:
  Signature signature_;
  bool is_nilmtk_;
  std::vector<int> max_states_;  ///< For each chain. A load with few distinct readings gets fewer.
  std::vector<Chain> chains_;
};

}  // namespace wattsplit::classical
