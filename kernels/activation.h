#pragma once

namespace wattsplit {

/// Each slope follows from the output y alone, so no op keeps what went into its activation.
///
///     relu      max(x, 0)        y > 0
///     sigmoid   1 / (1 + e^-x)   y (1 - y)
///     tanh      tanh x           1 - y²
///     softplus  log(1 + e^x)     1 - e^-y
///
/// NaN passes through all of them, so that it reaches the loss and is noticed.
enum class Activation { none, relu, sigmoid, tanh, softplus };

}  // namespace wattsplit
