find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)

# A contender enters by being linked in.
add_executable(bench_suite case.cpp contest.cpp cpu_limits.cpp main.cpp problem.cpp)
target_link_libraries(bench_suite PRIVATE wattsplit::experiments wattsplit::fibers benchmark::benchmark CLI11::CLI11 wattsplit_vectors)
target_compile_options(bench_suite PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
set_source_files_properties(cpu_limits.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O2)

# Debian 12's oneDNN is 2.6, far older than the one inside PyTorch, so a newer one is used or none.
find_package(dnnl 3 CONFIG QUIET)
if(dnnl_FOUND)
  target_sources(bench_suite PRIVATE onednn.cpp)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  target_link_libraries(bench_suite PRIVATE DNNL::dnnl OpenMP::OpenMP_CXX)
endif()

if(WATTSPLIT_HAS_CUDA)
  add_subdirectory(cuda)
  target_link_libraries(bench_suite PRIVATE bench_on_cuda)
  target_compile_definitions(bench_suite PRIVATE WATTSPLIT_HAS_CUDA)
endif()

# This checks results, and looks at no time.
add_test(NAME bench_suite COMMAND bench_suite --threads 2 --benchmark_min_time=0
  "dense gradient inputs=70 outputs=50" "conv gradient batch=3 dilation=4" "lstm gradient batch=3 hidden=20"
  "lstm infer batch=3 hidden=20" "batch_norm gradient batch=3" "multiscale gradient batch=2" "tanh gradient batch=2"
  "dropout gradient batch=2" "cnn_bilstm train batch=3" "dae train steps=20" "mlstm train batch=2 steps=20"
  "dilated train batch=2" "dilated infer batch=2" "default train batch=2 steps=40 members=2")
