#include "bayesopt/fit.h"

#include <cmath>
#include <vector>

#include "bayesopt/minimise.h"

namespace wattsplit::bayesopt {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::VectorXd;

constexpr int kEvaluationsPerDescent = 40;

/// [d + 2] The layout of Hyperparameters::from_logarithms, with one number for all lengths.
ArrayXd laid_out(Index d, double length, double signal, double noise) {
  ArrayXd numbers(d + 2);
  numbers << ArrayXd::Constant(d, length), signal, noise;
  return numbers;
}

/// The likelihood has several peaks, so descend from several starts and keep the best.
VectorXd best_descent(const std::function<Slope(const VectorXd&)>& cost, const std::vector<VectorXd>& starts,
                      const Box& box) {
  Minimum best;
  for (const VectorXd& start : starts) {
    const Minimum found = minimise(cost, start, box, kEvaluationsPerDescent);
    if (best.place.size() == 0 || found.value < best.value) best = found;
  }
  return best.place;
}

}  // namespace

Hyperparameters fit_all(const Samples& samples) {
  const Index d = samples.inputs.cols();
  // Distances in the unit cube grow as √d, so the length scales to expect do too.
  const double usual_length = 0.25 * std::sqrt(static_cast<double>(d));
  const ArrayXd prior_mean = laid_out(d, usual_length, 1, 1e-2).log();
  const ArrayXd prior_deviation = laid_out(d, 0.75, 0.5, 3);

  const auto cost = [&](const VectorXd& logarithms) {
    const Slope likelihood = GaussianProcess(samples, Hyperparameters::from_logarithms(logarithms)).log_likelihood();
    const ArrayXd surprise = (logarithms.array() - prior_mean) / prior_deviation;
    return Slope{surprise.square().sum() / 2 - likelihood.value,
                 (surprise / prior_deviation).matrix() - likelihood.gradient};
  };
  // The two usual explanations of rough scores: a smooth function with noise, or a wavy one without.
  const std::vector<VectorXd> starts{laid_out(d, usual_length, 1, 0.1).log(),
                                     laid_out(d, usual_length / 2, 1, 1e-3).log()};
  const Box box{laid_out(d, 1e-2, 1e-2, 1e-6).log(), laid_out(d, 1e2, 1e2, 2).log()};
  return Hyperparameters::from_logarithms(best_descent(cost, starts, box));
}

Hyperparameters fit_one_length(const Samples& samples, Random& random) {
  constexpr int kRestarts = 20;
  const Index d = samples.inputs.cols();
  const auto with_length = [d](const VectorXd& logarithm) {
    return Hyperparameters{.lengths = VectorXd::Constant(d, std::exp(logarithm[0])), .signal = 1, .noise = 1e-4};
  };
  const auto cost = [&](const VectorXd& logarithm) {
    const Slope likelihood = GaussianProcess(samples, with_length(logarithm)).log_likelihood();
    return Slope{-likelihood.value, VectorXd::Constant(1, -likelihood.gradient.head(d).sum())};
  };
  const double bound = std::log(1e5);
  std::vector<VectorXd> starts(1 + kRestarts, VectorXd::Zero(1));
  for (int restart = 1; restart <= kRestarts; ++restart) starts[restart][0] = random.uniform(-bound, bound);
  return with_length(best_descent(cost, starts, {VectorXd::Constant(1, -bound), VectorXd::Constant(1, bound)}));
}

}  // namespace wattsplit::bayesopt
