wattsplit_test(classical SOURCES contract_test.cpp oracles_test.cpp LIBRARIES wattsplit::experiments)
