# Defines shipped_file() of models/shipped_models.h. The assembler takes each file in as it is.

file(GLOB shipped_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/shipped/*.safetensors
     ${PROJECT_SOURCE_DIR}/models/shipped/calibration.json)
set(shipped_blobs "")
set(shipped_entries "")
foreach(file ${shipped_files})
  cmake_path(GET file FILENAME name)
  string(MAKE_C_IDENTIFIER wattsplit_shipped_${name} symbol)
  string(APPEND shipped_blobs "WATTSPLIT_BLOB(${symbol}, \"${file}\");\n")
  string(APPEND shipped_entries "{\"${name}\", {${symbol}, ${symbol}_end}}, ")
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/shipped_models.cpp.in shipped_models.cpp @ONLY)
target_sources(wattsplit_models PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/shipped_models.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/shipped_models.cpp PROPERTIES
  OBJECT_DEPENDS "${shipped_files}" SKIP_UNITY_BUILD_INCLUSION ON)
