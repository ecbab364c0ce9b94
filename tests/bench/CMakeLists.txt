find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME bench_gpu_check COMMAND Python3::Interpreter -B -m unittest test_gpu_check
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(bench_gpu_check PROPERTIES ENVIRONMENT
                     "PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};PYTHONPATH=${PROJECT_SOURCE_DIR}/bench")
