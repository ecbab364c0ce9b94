wattsplit_test(report SOURCES page_test.cpp table_test.cpp LIBRARIES wattsplit::report)
