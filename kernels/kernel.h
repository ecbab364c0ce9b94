#pragma once

#include <variant>

#include "kernels/batch_norm.h"
#include "kernels/elementwise.h"
#include "kernels/gather.h"
#include "kernels/loss.h"
#include "kernels/lstm.h"
#include "kernels/matmul.h"
#include "kernels/noise.h"
#include "kernels/update.h"

namespace wattsplit {

/// Makes later kernels wait for the deferred ones. The end of a program does that too.
struct Join {};

/// A kernel call is plain data: its header states the shapes and equations, and each back end has a file of the same
/// name that specialises its `run` for it. A back end that lacks one fails to link. Kernels assume valid arguments.
using Kernel = std::variant<Matmul, Lstm, LstmGradient, BatchNorm, BatchNormGradient, Elementwise, Noise, Loss,
                            LossGradient, Gather, Advance, Update, Join>;

}  // namespace wattsplit
