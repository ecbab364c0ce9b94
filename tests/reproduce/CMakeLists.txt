wattsplit_test(reproduce SOURCES comparison_test.cpp LIBRARIES wattsplit::reproduce)
