find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nanoflann REQUIRED)

wattsplit_library(classical baum_welch.cpp chain.cpp co.cpp fhmm.cpp k_means.cpp knn.cpp random_forest.cpp samples.cpp
                  state_model.cpp stored.cpp tree.cpp viterbi.cpp)
target_link_libraries(wattsplit_classical PUBLIC wattsplit::nn
                      PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:nanoflann::nanoflann> Threads::Threads)
