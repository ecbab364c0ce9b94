#include "models/classical/baum_welch.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>

namespace wattsplit::classical {
namespace {

using Eigen::ArrayXd;
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr double kLeastEmVariance = 1e-3;
constexpr double kLeastCount = 1e-12;  // Keeps every state and move possible, so that no step has a likelihood of zero.

ArrayXd to_array(const std::vector<float>& values) {
  return Eigen::Map<const Eigen::ArrayXf>(values.data(), std::ssize(values)).cast<double>();
}

std::vector<float> to_floats(const ArrayXd& values) { return {values.begin(), values.end()}; }

/// The expected counts, given a chain and the sequences added so far.
class Expectation {
 public:
  explicit Expectation(const Chain& chain)
      : states_(chain.states()),
        means_(to_array(chain.means)),
        variances_(to_array(chain.variances)),
        log_deviations_(variances_.log() / 2),
        start_(to_array(chain.start)),
        transitions_(to_array(chain.transitions).reshaped<Eigen::RowMajor>(states_, states_)),
        starts_(ArrayXd::Constant(states_, kLeastCount)),
        visits_(starts_),
        offsets_(ArrayXd::Zero(states_)),
        squared_offsets_(offsets_),
        moves_(Matrix::Constant(states_, states_, kLeastCount)) {}

  /// The forward-backward algorithm. α[t] is p(state at t | readings up to t); β is p(later readings | state at t),
  /// scaled so that α·β is p(state at t | all readings).
  void add_sequence(std::span<const float> watts) {
    const Eigen::Index steps = std::ssize(watts);
    Eigen::ArrayXXd alpha(states_, steps);
    Eigen::ArrayXXd evidence(states_, steps);  // p(reading | state) / p(reading | earlier readings)
    ArrayXd prior = start_;
    for (Eigen::Index t = 0; t < steps; ++t) {
      auto density = evidence.col(t);
      density = -(watts[t] - means_).square() / (2 * variances_) - log_deviations_;
      const double peak = density.maxCoeff();
      density = (density - peak).exp();
      const double total = (prior * density).sum();
      density /= total;
      log_likelihood_ += peak + std::log(total);
      alpha.col(t) = prior * density;
      prior.matrix() = transitions_.transpose().lazyProduct(alpha.col(t).matrix());
    }
    ArrayXd beta = ArrayXd::Ones(states_);
    for (Eigen::Index t = steps - 1; t >= 0; --t) {
      const auto posterior = alpha.col(t) * beta;
      visits_ += posterior;
      offsets_ += posterior * (watts[t] - means_);
      squared_offsets_ += posterior * (watts[t] - means_).square();
      if (t == 0) {
        starts_ += posterior;
        break;
      }
      evidence.col(t) *= beta;
      const auto ahead = evidence.col(t).matrix();
      moves_ += alpha.col(t - 1).matrix().lazyProduct(ahead.transpose()).cwiseProduct(transitions_);
      beta.matrix() = transitions_.lazyProduct(ahead);
    }
  }

  double log_likelihood() const { return log_likelihood_; }

  /// The chain under which these counts are likeliest.
  Chain maximise() const {
    const ArrayXd shifts = offsets_ / visits_;
    const Matrix transitions = moves_.array().colwise() / moves_.rowwise().sum().array();
    return {to_floats(means_ + shifts), to_floats((squared_offsets_ / visits_ - shifts.square()).max(kLeastEmVariance)),
            to_floats(starts_ / starts_.sum()), to_floats(transitions.reshaped<Eigen::RowMajor>().array())};
  }

 private:
  Eigen::Index states_;
  ArrayXd means_;
  ArrayXd variances_;
  ArrayXd log_deviations_;
  ArrayXd start_;
  Matrix transitions_;

  ArrayXd starts_;
  ArrayXd visits_;
  ArrayXd offsets_;  ///< Of the readings from each state's mean.
  ArrayXd squared_offsets_;
  Matrix moves_;
  double log_likelihood_ = 0;
};

}  // namespace

Chain baum_welch(Chain chain, std::span<const float> watts, int max_iterations, double tolerance) {
  const auto is_gap = [](float value) { return std::isnan(value); };
  double previous = -std::numeric_limits<double>::infinity();
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    Expectation expectation(chain);
    for (auto begin = std::ranges::find_if_not(watts, is_gap); begin != watts.end();) {
      const auto end = std::find_if(begin, watts.end(), is_gap);
      expectation.add_sequence({begin, end});
      begin = std::find_if_not(end, watts.end(), is_gap);
    }
    chain = expectation.maximise();
    if (expectation.log_likelihood() - previous < tolerance) break;
    previous = expectation.log_likelihood();
  }
  return chain;
}

}  // namespace wattsplit::classical
