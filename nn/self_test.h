#pragma once

#include "kernels/device.h"

namespace wattsplit {

/// Takes a small network forward and backward on `device`, and throws unless the gradients are the reference's. It
/// lasts milliseconds, and is what "a GPU that works" means.
void self_test(Device& device);

}  // namespace wattsplit
