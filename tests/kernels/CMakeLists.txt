wattsplit_test(kernels SOURCES cuda_test.cpp team_test.cpp LIBRARIES wattsplit::ladders test_cases)
