find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(name guide manual)
  add_test(NAME docs_${name} COMMAND Python3::Interpreter -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(docs_${name} PROPERTIES ENVIRONMENT
                       "PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};CXX=${CMAKE_CXX_COMPILER}")
endforeach()
