#pragma once

#include <boost/context/pooled_fixedsize_stack.hpp>

#include "kernels/cuda/plan.h"

namespace wattsplit::fibers {

/// Runs the blocks of one cluster, from the launch's `first_block`-th on, with a fiber for each thread. Most clusters
/// are one block. A thread runs until it must wait, and a warp runs until all of its threads wait for others, so a warp
/// gets as far ahead as the barriers allow: a missing barrier shows as a wrong result.
void run_cluster(const cuda::Launch& launch, int first_block, bool reversed,
                 boost::context::pooled_fixedsize_stack& stacks);

}  // namespace wattsplit::fibers
