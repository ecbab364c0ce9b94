wattsplit_test(apply SOURCES follow_test.cpp LIBRARIES wattsplit::apply)
