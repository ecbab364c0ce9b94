cmake_minimum_required(VERSION 3.22)
file(STRINGS support/version.h version_line REGEX kVersion)
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(wattsplit VERSION ${version} LANGUAGES CXX)

option(WATTSPLIT_TESTS "Build the tests, benchmarks and examples" ON)
option(WATTSPLIT_WERROR "Treat compiler warnings as errors" OFF)
option(WATTSPLIT_MPI "Spread work over MPI ranks if MPI is found" ON)
option(WATTSPLIT_CUDA "Build the CUDA kernels if the toolkit is found" ON)

include(cmake/settings.cmake)
include(cmake/cuda.cmake)

foreach(folder support report kernels nn optim data fetch fsr bayesopt models experiments apply profile reproduce cli)
  add_subdirectory(${folder})
endforeach()

if(WATTSPLIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
