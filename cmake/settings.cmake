# Compiler settings, and the helpers that every folder's CMakeLists.txt uses.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 15)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # It objects to any function that takes a temporary and returns a reference, such as a look-up by name.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>)
endif()
if(WATTSPLIT_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# Debian's static libraries cannot go into a shared object, such as the Python module. So where a program is better off
# with one of them, this condition chooses at each link.
set(linking_a_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)

# wattsplit_library(NAME sources...) makes wattsplit_NAME, whose headers are included as "NAME/header.h".
function(wattsplit_library name)
  add_library(wattsplit_${name} STATIC ${ARGN})
  add_library(wattsplit::${name} ALIAS wattsplit_${name})
  target_include_directories(wattsplit_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_features(wattsplit_${name} INTERFACE cxx_std_23)
  set_target_properties(wattsplit_${name} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY wattsplit_libraries ${name})
endfunction()

# wattsplit_embed(TARGET FILE FUNCTION) compiles FILE into TARGET as `std::string_view wattsplit::FUNCTION()`. A
# fourth argument names a namespace within wattsplit for it.
function(wattsplit_embed target file function)
  string(JOIN "::inline " namespace wattsplit ${ARGN})
  cmake_path(ABSOLUTE_PATH file OUTPUT_VARIABLE path)
  file(READ ${path} text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${function}.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
endfunction()

# wattsplit_embed_folder(TARGET FOLDER FUNCTION) does so for the JSON files below FOLDER, as a map from path to text.
function(wattsplit_embed_folder target folder function)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.json)
  foreach(name IN LISTS names)
    file(READ ${folder}/${name} text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded_folder.cpp.in ${function}.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
endfunction()

# wattsplit_glue(TARGET) is for code that only moves settings and JSON about. Most of its build time is the JSON
# library's, so that is precompiled, and optimised lightly.
function(wattsplit_glue target)
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${target} PRIVATE <nlohmann/json.hpp> <fmt/format.h> <filesystem> <functional>)
  endif()
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()
