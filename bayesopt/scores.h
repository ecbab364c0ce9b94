#pragma once

// From scores to the targets that a Gaussian process can model. Both functions take failures as +infinity, need one
// finite score, and return finite targets in the scores' order, with zero mean and (unless all tie) unit variance.

#include <Eigen/Core>

namespace wattsplit::bayesopt {

/// Only shifts and scales. A failure counts as the worst score.
Eigen::VectorXd standardised(const Eigen::VectorXd& scores);

/// First pulls in the worse half of the scores: one diverged training, a million times worse than the rest, would make
/// the rest look equal, and a trial stopped early says that a point is bad but not how bad. With
/// z = (score - median) / (median - best), a score up to the median becomes z, and a worse one log(1 + min(z, 20)).
/// A failure gets the cap. The better half, where the minimum is, keeps its shape.
Eigen::VectorXd tamed(const Eigen::VectorXd& scores);

}  // namespace wattsplit::bayesopt
