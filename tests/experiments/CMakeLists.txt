wattsplit_test(experiments SOURCES compare/metrics_test.cpp tune/pruning_test.cpp LIBRARIES wattsplit::experiments)
