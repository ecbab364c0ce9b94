wattsplit_test(support SOURCES support_test.cpp LIBRARIES wattsplit::support)
