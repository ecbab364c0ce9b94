function(wattsplit_bench name)
  add_executable(bench_${name} ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE ${ARGN})
endfunction()

wattsplit_bench(step_time wattsplit::experiments)
wattsplit_bench(fsr_speed wattsplit::data wattsplit::fsr)

if(WATTSPLIT_HAS_CUDA)
  find_library(CUDNN_LIBRARY cudnn HINTS ${CUDAToolkit_LIBRARY_DIR})
  if(CUDNN_LIBRARY)
    wattsplit_bench(lstm_vs_cudnn wattsplit::kernels wattsplit::support CUDA::cudart_static ${CUDNN_LIBRARY})
  endif()
endif()
