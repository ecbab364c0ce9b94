find_package(Eigen3 REQUIRED NO_MODULE)

wattsplit_test(fsr SOURCES fsr_test.cpp LIBRARIES wattsplit::fsr Eigen3::Eigen)
