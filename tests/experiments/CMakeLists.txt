wattsplit_test(experiments SOURCES pruning_test.cpp LIBRARIES wattsplit::experiments)
