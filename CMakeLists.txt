cmake_minimum_required(VERSION 3.22)
project(wattsplit VERSION 0.1.0 LANGUAGES CXX)

option(WATTSPLIT_TESTS "Build the tests, benchmarks and examples" ON)
option(WATTSPLIT_WERROR "Treat compiler warnings as errors" OFF)
option(WATTSPLIT_CUDA "Build the CUDA kernels if the toolkit is found" ON)

include(cmake/settings.cmake)
include(cmake/cuda.cmake)

foreach(folder support kernels nn optim data fetch fsr bayesopt models models/classical experiments cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

if(WATTSPLIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
