# CUDA is used if a toolkit that we can build with is found: 12.8 or later, for C++20 and graphs with edge data.

if(WATTSPLIT_CUDA)
  find_package(CUDAToolkit 12.8 QUIET)
endif()
if(WATTSPLIT_CUDA AND CUDAToolkit_FOUND)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  # Code for sm_80 also runs on sm_86 and sm_89. The driver compiles sm_90's PTX for later GPUs.
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "GPU architectures to compile for")
  enable_language(CUDA)
  # That is the newest that nvcc has, so the headers in kernels/ keep to it.
  set(CMAKE_CUDA_STANDARD 20)
  # nvcc may use an older GCC than the rest does, whose C++ library must not be the one that is linked.
  list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX "/gcc/")
  # A kernel that spills registers is a slow kernel, so ptxas warns of that.
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-Xptxas=--warn-on-spills>")
  set(WATTSPLIT_HAS_CUDA ON)
  message(STATUS "Building with CUDA ${CUDAToolkit_VERSION}")
else()
  message(STATUS "Building without CUDA (it needs the CUDA toolkit, 12.8 or later)")
endif()

# Keeps the PTX that nvcc makes for the library wattsplit_NAME, for tests/ptx to run.
function(wattsplit_keep_ptx name)
  if(WATTSPLIT_TESTS)
    set(folder ${PROJECT_BINARY_DIR}/ptx/${name})
    file(MAKE_DIRECTORY ${folder})
    target_compile_options(wattsplit_${name} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--keep;--keep-dir=${folder}>")
  endif()
endfunction()
