# The PTX runner stands in for the CUDA runtime. Its objects come first in a link, so the real one is not taken.
add_library(ptx_runner OBJECT arithmetic.cpp assembly.cpp interpreter.cpp memory.cpp runtime.cpp)
target_include_directories(ptx_runner SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(ptx_runner PRIVATE WATTSPLIT_PTX_FOLDER="${PROJECT_BINARY_DIR}/ptx")
target_compile_options(ptx_runner PRIVATE $<$<CONFIG:Release>:-O2>)
target_link_libraries(ptx_runner PUBLIC wattsplit::fibers fmt::fmt)

add_executable(test_on_ptx runner_test.cpp)
target_link_libraries(test_on_ptx PRIVATE ptx_runner test_cuda GTest::gmock GTest::gtest_main)
target_compile_options(test_on_ptx PRIVATE $<$<CONFIG:Release>:-O1>)
add_test(NAME ptx COMMAND test_on_ptx --gtest_brief=1 --gtest_filter=*/cuda:Runner.*-*LargeGpu*)

add_executable(wattsplit_on_ptx ${PROJECT_SOURCE_DIR}/cli/main.cpp)
target_link_libraries(wattsplit_on_ptx PRIVATE ptx_runner wattsplit::cli)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME ptx_program COMMAND Python3::Interpreter -B -m unittest test_program
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(ptx_program PROPERTIES ENVIRONMENT
                     "WATTSPLIT=$<TARGET_FILE:wattsplit_on_ptx>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")

if("75-real" IN_LIST CMAKE_CUDA_ARCHITECTURES)
  add_test(NAME ptx_turing COMMAND test_on_ptx --gtest_brief=1 --gtest_filter=*Variants*/cuda)
  set_tests_properties(ptx_turing PROPERTIES ENVIRONMENT WATTSPLIT_PTX_TARGET=75)
endif()
