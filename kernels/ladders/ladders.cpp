#include "kernels/ladders/ladders.h"

#include "kernels/ladders/rungs.h"

namespace wattsplit {
namespace cuda {
namespace {

Matmul one_group(Matmul op, int group) {
  op.groups = 1;
  op.deferred = false;
  op.a.data += group * op.a.group_stride;
  op.b.data += group * op.b.group_stride;
  op.c.data += group * op.c_group_stride;
  if (op.bias != nullptr) op.bias += group * op.c.columns;
  if (op.column_sums) op.column_sums.data += group * op.column_sums.stride;
  return op;
}

/// Gives the products of dense layers, or those of convolutions, to `Climb`, a group at a time.
template <bool Dense, void (*Climb)(Plan&, const Matmul&)>
void plan_products(Plan& plan, const Kernel& kernel) {
  const auto* op = std::get_if<Matmul>(&kernel);
  if (op == nullptr || (op->a.plain() && op->b.plain()) != Dense) return plan_as_shipped(plan, kernel);
  for (int group = 0; group < op->groups; ++group) Climb(plan, one_group(*op, group));
}

/// All as it ships, but with the products on tensor cores.
template <Arithmetic How>
void plan_arithmetic(Plan& plan, const Kernel& kernel) {
  plan.make_float32_by(How);
  plan_as_shipped(plan, kernel);
}

Rung rung(const char* ladder, const char* name, Planner planner, Precision precision = Precision::float32) {
  return {ladder, name, precision, [planner] { return open_device(0, planner); },
          [planner](const std::vector<Kernel>& kernels) {
            return static_cast<int>(launches_of(kH100, kernels, planner).size());
          }};
}

std::vector<Rung> all_rungs() {
  return {rung("dense", "thread per output", plan_products<true, matmul_thread_per_output>),
          rung("dense", "shared tiles", plan_products<true, matmul_shared_tiles>),
          rung("dense", "register tiles", plan_products<true, matmul_register_tiles>),
          rung("dense", "copies in flight", plan_as_shipped),
          rung("dense", "split products", plan_arithmetic<Arithmetic::split>),
          rung("dense", "TF32", plan_arithmetic<Arithmetic::tf32>, Precision::tf32),
          rung("dense", "bfloat16", plan_arithmetic<Arithmetic::bfloat16>, Precision::bfloat16),
          rung("conv", "direct", plan_products<false, conv_direct>),
          rung("conv", "unfolded", plan_products<false, conv_unfolded>),
          rung("conv", "fused epilogue", plan_products<false, conv_fused_epilogue>),
          rung("conv", "windows in place", plan_as_shipped),
          rung("lstm", "launch per step", lstm_launch_per_step),
          rung("lstm", "matrix products", lstm_matrix_products),
          rung("lstm", "persistent", lstm_persistent),
          rung("lstm", "resident weights", plan_as_shipped)};
}

}  // namespace
}  // namespace cuda

#ifdef WATTSPLIT_ON_FIBERS
std::vector<Rung> rungs_on_fibers() { return cuda::all_rungs(); }
#else
std::vector<Rung> rungs_on_gpu() { return cuda::all_rungs(); }
#endif

}  // namespace wattsplit
