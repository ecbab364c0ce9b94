# With every object of the library in it, this links only if none of them uses experiments/.
wattsplit_test(home SOURCES fleet/long_table_test.cpp predict/follow_test.cpp profile/change_point_test.cpp
               LIBRARIES -Wl,--whole-archive $<TARGET_FILE:wattsplit_home> -Wl,--no-whole-archive wattsplit::home)
