// A dense layer's products by cuBLAS, in our own buffers. It reads a row-major matrix as its transpose, so each
// product is asked for the other way round: (A B)ᵀ = Bᵀ Aᵀ.

#include <cublas_v2.h>

#include "bench/suite/cuda/replay.h"

namespace wattsplit::bench {
namespace {

void check_cublas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

std::shared_ptr<cublasContext> open_cublas(Arena& memory, Lane lane, cublasMath_t math) {
  constexpr std::size_t kWorkspace = 32 << 20;  // What its manual advises for Hopper.
  cublasHandle_t handle = nullptr;
  check_cublas(cublasCreate(&handle));
  std::shared_ptr<cublasContext> owner(handle, cublasDestroy);
  check_cublas(cublasSetStream(handle, stream_of(lane)));
  check_cublas(cublasSetWorkspace(handle, memory.take<std::byte>(kWorkspace), kWorkspace));
  check_cublas(cublasSetMathMode(handle, math));
  return owner;
}

void gemm(cublasHandle_t handle, const Matmul& op) {
  constexpr float kAlpha = 1, kBeta = 0;
  const auto form = [&](Transpose which) { return op.transpose == which ? CUBLAS_OP_T : CUBLAS_OP_N; };
  check_cublas(cublasSgemm(handle, form(Transpose::b), form(Transpose::a), op.c.columns, op.c.rows, op.depth(), &kAlpha,
                           op.b.data, op.b.row_stride, op.a.data, op.a.row_stride, &kBeta, op.c.data, op.c.stride));
}

Entry cublas_dense(Problem& problem, cublasMath_t math) {
  const auto main = open_cublas(problem.tape.memory(), Lane::main, math);
  const auto side = open_cublas(problem.tape.memory(), Lane::side, math);
  const auto calls = [&](bool overlap) -> Calls {
    return [=, kernels = problem.kernels] {
      bool forked = false;
      for (const Kernel& kernel : kernels) {
        const auto& op = std::get<Matmul>(kernel);
        const bool aside = overlap && op.transpose == Transpose::a;
        if (aside) fork_side();
        gemm((aside ? side : main).get(), op);
        forked = forked || aside;
      }
      if (forked) join_side();
    };
  };
  const std::vector<Calls> choices{calls(false), calls(true)};
  return replayed(choices[fastest_index(choices)]);
}

[[maybe_unused]] const bool kCublasEntered = [] {
  for (const auto& precision :
       {std::pair("float32", CUBLAS_DEFAULT_MATH), std::pair("tf32", CUBLAS_TF32_TENSOR_OP_MATH)}) {
    enter({.name = "cuBLAS",
           .device = "cuda",
           .precision = precision.first,
           .takes = [](const Case& test) { return test.kind == "dense" && test.pass != Pass::train; },
           .prepare = [=](Problem& problem) { return cublas_dense(problem, precision.second); }});
  }
  return true;
}();

}  // namespace
}  // namespace wattsplit::bench
