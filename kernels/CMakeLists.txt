find_package(hwy 1.0.3 REQUIRED)

set(ops batch_norm elementwise gather loss lstm matmul noise update)
list(TRANSFORM ops REPLACE ".+" "reference/\\0.cpp" OUTPUT_VARIABLE reference_sources)
list(TRANSFORM ops REPLACE ".+" "cpu/\\0.cpp" OUTPUT_VARIABLE cpu_sources)
list(APPEND cpu_sources cpu/lstm_gradient.cpp cpu/matmul_transposed.cpp cpu/product.cpp)
set(cuda_sources cuda/lstm.cu cuda/lstm_resident.cu cuda/lstm_stepwise.cu cuda/parts.cu cuda/pass.cu cuda/update.cu)
# plan.cpp dispatches to the ops of stages.cpp, and so must follow it.
set(planning_sources cuda/fusion.cpp cuda/pass_launch.cpp cuda/stages.cpp cuda/tiling.cpp cuda/plan.cpp)

wattsplit_library(kernels checked.cpp comparison.cpp device.cpp mirror.cpp operands.cpp
                  reference/backend.cpp ${reference_sources} cpu/backend.cpp cpu/team.cpp
                  cpu/workers.cpp ${cpu_sources})
# We build for AVX-512, AVX2, NEON and a portable fallback. Register tiles need vectors of a known size.
add_library(wattsplit_vectors INTERFACE)
target_link_libraries(wattsplit_vectors INTERFACE hwy::hwy)
target_compile_definitions(wattsplit_vectors INTERFACE
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128|HWY_SCALAR))")
target_link_libraries(wattsplit_kernels PRIVATE $<BUILD_INTERFACE:wattsplit_vectors> hwy::hwy fmt::fmt Threads::Threads)

# Highway includes each CPU file once for every instruction set, and a back end's dispatch must not precede its ops.
set_source_files_properties(${cpu_sources} ${cuda_sources} cpu/backend.cpp reference/backend.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# GCC would copy a kernel's arguments two at a time. A load that spans two recent stores waits for all that went before
# them, so the next product could not be set up while the last is still running.
set_source_files_properties(${cpu_sources} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
# At -O3 GCC makes a second copy of each tile's loop for strides of 1, and runs out of registers.
set_property(SOURCE cpu/product.cpp APPEND PROPERTY COMPILE_OPTIONS -O2)

if(WATTSPLIT_HAS_CUDA)
  target_sources(wattsplit_kernels PRIVATE cuda/graph.cpp ${planning_sources} ${cuda_sources})
  target_link_libraries(wattsplit_kernels PRIVATE CUDA::cudart_static)
  wattsplit_keep_ptx(kernels)
else()
  target_sources(wattsplit_kernels PRIVATE no_cuda.cpp)
endif()

if(WATTSPLIT_TESTS)
  # The same CUDA sources as host C++. Renaming their namespace lets one program hold both builds.
  find_package(Boost REQUIRED CONFIG COMPONENTS context)
  set(ladder_sources ladders/conv.cu ladders/lstm.cu ladders/matmul.cu ladders/ladders.cpp)
  add_subdirectory(fibers)
  add_subdirectory(ladders)
endif()
