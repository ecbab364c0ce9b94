#pragma once

// The rungs below the top of each ladder. Each adds an op's launches to a plan, as run() does for the shipped kernel.

#include "kernels/cuda/plan.h"

namespace wattsplit::cuda {

// matmul.cu, for one group of plain matrices
void matmul_thread_per_output(Plan& plan, const Matmul& op);
void matmul_shared_tiles(Plan& plan, const Matmul& op);
void matmul_register_tiles(Plan& plan, const Matmul& op);

// conv.cu, for one group whose A is windows
void conv_direct(Plan& plan, const Matmul& op);
void conv_unfolded(Plan& plan, const Matmul& op);
void conv_fused_epilogue(Plan& plan, const Matmul& op);

// lstm.cu, where any other kernel is planned as it ships
void lstm_launch_per_step(Plan& plan, const Kernel& kernel);
void lstm_matrix_products(Plan& plan, const Kernel& kernel);
void lstm_persistent(Plan& plan, const Kernel& kernel);

}  // namespace wattsplit::cuda
