wattsplit_test(profile SOURCES change_point_test.cpp LIBRARIES wattsplit::profile)
