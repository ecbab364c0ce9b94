# These drive the built program as a user would. They need Python's standard library alone.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(name run report predict apply profile breakdown fleets default stored reproduce specs tune files judgement
             outputs exports containers dialects)
  add_test(NAME cli_${name} COMMAND Python3::Interpreter -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(cli_${name} PROPERTIES ENVIRONMENT
                       "WATTSPLIT=$<TARGET_FILE:wattsplit>;MPIEXEC=$<$<BOOL:${WATTSPLIT_MPI}>:${MPIEXEC_EXECUTABLE}>")
endforeach()
if(WATTSPLIT_PYTHON)
  set_property(TEST cli_judgement APPEND PROPERTY ENVIRONMENT
               MODULE_PYTHON=${Python_EXECUTABLE} PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
