# libFuzzer targets for the parsers, under ASan and UBSan. They need Clang; docs/data-checks.md shows how to run them.
option(WATTSPLIT_FUZZ "Build the fuzzers" OFF)
if(NOT WATTSPLIT_FUZZ)
  return()
endif()

set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
foreach(library support data nn)
  target_compile_options(wattsplit_${library} PRIVATE -g1 -O1 -fsanitize=fuzzer-no-link ${sanitizers})
  target_compile_definitions(wattsplit_${library} PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(wattsplit_${library} INTERFACE ${sanitizers})
endforeach()

function(wattsplit_fuzzer name library)
  add_executable(fuzz_${name} ${name}.cpp)
  target_compile_options(fuzz_${name} PRIVATE -g1 -O1 -fsanitize=fuzzer ${sanitizers})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE wattsplit::${library})
endfunction()

wattsplit_fuzzer(pickle data)
wattsplit_fuzzer(safetensors nn)
wattsplit_fuzzer(table data)
