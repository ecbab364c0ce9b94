wattsplit_library(profile change_point.cpp describe.cpp page.cpp profile.cpp read.cpp)
target_link_libraries(wattsplit_profile PUBLIC wattsplit::data wattsplit::fsr wattsplit::report)
