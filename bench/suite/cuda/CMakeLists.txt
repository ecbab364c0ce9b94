# The contenders on a GPU. A rival is left out if its library is not installed.
add_library(bench_on_cuda OBJECT limit_kernels.cu limits.cpp replay.cpp rungs.cpp timeline.cpp)
target_link_libraries(bench_on_cuda PUBLIC wattsplit::experiments wattsplit::ladders CUDA::cudart_static)
target_compile_options(bench_on_cuda PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)

if(TARGET CUDA::cublas)
  target_sources(bench_on_cuda PRIVATE cublas.cpp)
  target_link_libraries(bench_on_cuda PUBLIC CUDA::cublas)
endif()

find_library(CUDNN_LIBRARY cudnn HINTS ${CUDAToolkit_LIBRARY_DIR})
if(CUDNN_LIBRARY)
  target_sources(bench_on_cuda PRIVATE cudnn_graph.cpp cudnn_layers.cpp cudnn_lstm.cpp cudnn_ops.cpp)
  target_link_libraries(bench_on_cuda PUBLIC ${CUDNN_LIBRARY})
endif()
