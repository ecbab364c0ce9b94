#pragma once

// From scores to the targets that a Gaussian process can model. Both functions take failures as +infinity, need one
// finite score, and return finite targets in the scores' order.

#include <Eigen/Core>

namespace wattsplit::bayesopt {

/// Zero mean and unit variance. A failure counts as the worst score.
Eigen::VectorXd standardised(const Eigen::VectorXd& scores);

/// Like `standardised`, after pulling in the worse half of the scores. One diverged training, a million times worse
/// than the rest, would otherwise make the rest look equal. A failure counts as worse than every score.
Eigen::VectorXd tamed(const Eigen::VectorXd& scores);

}  // namespace wattsplit::bayesopt
