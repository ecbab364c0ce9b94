# The PTX runner takes these too.
add_library(test_steps OBJECT fusion_test.cpp steps.cpp variants_test.cpp)
target_link_libraries(test_steps PUBLIC wattsplit::optim test_cases)
target_compile_options(test_steps PRIVATE $<$<CONFIG:Release>:-O1>)

wattsplit_test(kernels SOURCES checked_test.cpp cuda_test.cpp precision_test.cpp team_test.cpp
               LIBRARIES wattsplit::ladders test_steps)
