find_package(GTest REQUIRED)

# wattsplit_test(NAME SOURCES ... LIBRARIES ...) makes the program test_NAME and registers it with CTest.
function(wattsplit_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  target_compile_definitions(test_${name} PRIVATE WATTSPLIT_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  target_compile_options(test_${name} PRIVATE -O1)
  add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1)
endfunction()

find_package(hwy REQUIRED)
add_library(test_devices STATIC devices.cpp)
target_link_libraries(test_devices PUBLIC wattsplit::fibers GTest::gtest PRIVATE hwy::hwy)

foreach(folder support report nn kernels optim data fetch fsr bayesopt models home experiments reproduce cli bench docs)
  add_subdirectory(${folder})
endforeach()
add_subdirectory(fuzz)
add_subdirectory(install)
if(WATTSPLIT_PYTHON)
  add_subdirectory(python)
endif()
