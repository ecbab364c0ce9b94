wattsplit_test(support SOURCES support_test.cpp jobs/jobs_test.cpp LIBRARIES wattsplit::jobs)
