wattsplit_test(experiments SOURCES metrics_test.cpp pruning_test.cpp LIBRARIES wattsplit::experiments)
