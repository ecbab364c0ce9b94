# The PTX runner takes these too.
add_library(test_cuda OBJECT cuda_test.cpp fusion_test.cpp precision_test.cpp steps.cpp variants_test.cpp)
target_link_libraries(test_cuda PUBLIC wattsplit::ladders wattsplit::optim test_cases)
target_compile_options(test_cuda PRIVATE $<$<CONFIG:Release>:-O1>)

wattsplit_test(kernels SOURCES checked_test.cpp team_test.cpp LIBRARIES test_cuda)
