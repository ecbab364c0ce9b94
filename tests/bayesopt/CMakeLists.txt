find_package(Eigen3 REQUIRED NO_MODULE)

wattsplit_test(bayesopt SOURCES model_test.cpp search_test.cpp space_test.cpp
               LIBRARIES wattsplit::bayesopt Eigen3::Eigen)
