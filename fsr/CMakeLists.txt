find_package(Eigen3 REQUIRED NO_MODULE)

wattsplit_library(fsr analysis.cpp components.cpp conventional.cpp features.cpp least_squares.cpp spearman.cpp)
target_link_libraries(wattsplit_fsr PRIVATE wattsplit::support $<BUILD_INTERFACE:Eigen3::Eigen>)
