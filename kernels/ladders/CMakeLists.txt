# The rungs for a GPU; ../fibers builds the same sources for the host. Only tests, benchmarks and examples link them.
if(WATTSPLIT_HAS_CUDA)
  list(TRANSFORM ladder_sources PREPEND ../)
  wattsplit_library(ladders ${ladder_sources})
  set_target_properties(wattsplit_ladders PROPERTIES UNITY_BUILD OFF)
else()
  wattsplit_library(ladders no_cuda.cpp)
endif()
target_link_libraries(wattsplit_ladders PUBLIC wattsplit::fibers)
