wattsplit_test(kernels SOURCES checked_test.cpp cuda_test.cpp fusion_test.cpp steps.cpp team_test.cpp variants_test.cpp
               LIBRARIES wattsplit::ladders wattsplit::optim test_cases)
