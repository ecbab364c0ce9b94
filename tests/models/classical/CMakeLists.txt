wattsplit_test(classical SOURCES contract_test.cpp LIBRARIES wattsplit::classical)
