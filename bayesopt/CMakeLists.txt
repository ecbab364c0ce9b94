find_package(Eigen3 REQUIRED NO_MODULE)
find_path(LBFGSPP_INCLUDE_DIR LBFGSB.h REQUIRED)

wattsplit_library(bayesopt acquisition.cpp fit.cpp gaussian_process.cpp minimise.cpp sampling.cpp scores.cpp search.cpp
                  space.cpp surrogate.cpp)
target_include_directories(wattsplit_bayesopt SYSTEM PRIVATE ${LBFGSPP_INCLUDE_DIR})
target_link_libraries(wattsplit_bayesopt PUBLIC wattsplit::support PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
