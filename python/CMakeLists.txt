execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The module holds the command line too, so that a wheel carries the engine once.
nanobind_add_module(python_core NB_SUPPRESS_WARNINGS PROTECT_STACK NOMINSIZE
  core/crossing.cpp core/experiments.cpp core/models.cpp core/module.cpp core/profiles.cpp core/readings.cpp core/search.cpp core/task.cpp)
target_link_libraries(python_core PRIVATE wattsplit::cli wattsplit::home wattsplit::experiments)
# Our libraries, and the CUDA runtime, stay private: another module in the process may have its own.
target_link_options(python_core PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(python_core PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY wattsplit)
target_compile_options(python_core PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(nanobind-static-ps PRIVATE -w)

if(SKBUILD)
  install(TARGETS python_core DESTINATION wattsplit)
else()
  # With these links, PYTHONPATH=build/python gives the whole package.
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} wattsplit/*.py*)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/wattsplit)
  foreach(source IN LISTS sources)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source} SYMBOLIC)
  endforeach()
endif()
