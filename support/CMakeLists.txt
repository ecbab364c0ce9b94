wattsplit_library(support files.cpp names.cpp)
target_link_libraries(wattsplit_support PUBLIC fmt::fmt)
