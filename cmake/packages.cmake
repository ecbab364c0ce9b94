# Enables C++, and names all the missing system packages at once, where find_package would stop at the first.

set(missing "")
enable_language(CXX)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "wattsplit needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Set CXX to a newer one, and configure in a fresh folder; docs/install.md says where to get one.")
endif()

file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/packages.txt lines REGEX "^[a-z]")
foreach(line IN LISTS lines)
  separate_arguments(line)
  list(POP_FRONT line package)
  unset(folder)
  find_path(folder ${line} HINTS ${DYGRAPHS_DIR} PATHS /usr/share/javascript/dygraphs PATH_SUFFIXES eigen3 hdf5/serial
            NO_CACHE)
  if(NOT folder)
    list(APPEND missing ${package})
  endif()
endforeach()

if(WATTSPLIT_PYTHON)
  find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
  if(NOT Python_FOUND)
    list(APPEND missing python3-dev)
  endif()
endif()

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "wattsplit needs system packages that are missing here. On Debian or Ubuntu, run as root:\n"
                      "  apt-get install ${missing}\n"
                      "Elsewhere, install their equivalents, or add their prefix to CMAKE_PREFIX_PATH.")
endif()
