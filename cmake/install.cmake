# `cmake --install`: the program, and the libraries as a package in two parts, the engine and the rest.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/wattsplit)
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/wattsplit)
set(engine support kernels nn optim)
get_property(libraries GLOBAL PROPERTY wattsplit_libraries)
list(REMOVE_ITEM libraries cli fibers ladders)

foreach(name IN LISTS libraries)
  set(part rest)
  if(name IN_LIST engine)
    set(part engine)
  endif()
  install(TARGETS wattsplit_${name} EXPORT ${part} INCLUDES DESTINATION ${header_folder})
  if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${name})
    install(DIRECTORY ${name} DESTINATION ${header_folder} FILES_MATCHING PATTERN *.h
            REGEX "/(kernels/(cpu|cuda|fibers|ladders|reference)|experiments/papers|models/shipped|report/web)$" EXCLUDE)
  endif()
endforeach()
foreach(part engine rest)
  install(EXPORT ${part} NAMESPACE wattsplit:: FILE wattsplit-${part}.cmake DESTINATION ${package_folder})
endforeach()

get_target_property(linked wattsplit_jobs LINK_LIBRARIES)
set(has_mpi OFF)
if(MPI::MPI_CXX IN_LIST linked)
  set(has_mpi ON)
endif()
configure_file(cmake/wattsplit-config.cmake.in wattsplit-config.cmake @ONLY)
write_basic_package_version_file(wattsplit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/wattsplit-config.cmake ${PROJECT_BINARY_DIR}/wattsplit-config-version.cmake
        DESTINATION ${package_folder})

install(TARGETS wattsplit)
install(FILES experiments/spec.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/wattsplit)
install(FILES LICENSE CHANGELOG.md TYPE DOC)
