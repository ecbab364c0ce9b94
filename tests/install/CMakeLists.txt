# Installs this build, and then builds and runs a project of its own against that.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
set_tests_properties(install PROPERTIES FIXTURES_SETUP installed)

function(wattsplit_installed_test name)
  add_test(NAME installed_${name} COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/project ${CMAKE_CURRENT_BINARY_DIR}/${name}
    --build-generator ${CMAKE_GENERATOR} --build-target ${name}
    --build-options --no-warn-unused-cli -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                    "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}" ${ARGN}
    --test-command ${name})
  set_tests_properties(installed_${name} PROPERTIES FIXTURES_REQUIRED installed)
endfunction()

set(hidden CURL Eigen3 LibArchive MPI OpenSSL ZLIB)
list(TRANSFORM hidden REPLACE ".+" "-DCMAKE_DISABLE_FIND_PACKAGE_\\0=ON")
wattsplit_installed_test(engine ${hidden})
wattsplit_installed_test(whole)
