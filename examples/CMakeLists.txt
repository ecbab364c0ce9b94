add_executable(example_own_network own_network.cpp)
target_link_libraries(example_own_network PRIVATE wattsplit::optim)
add_test(NAME example_own_network COMMAND example_own_network)

add_executable(example_cuda_ladders cuda_ladders.cpp)
target_link_libraries(example_cuda_ladders PRIVATE wattsplit::nn wattsplit::ladders)
add_test(NAME example_cuda_ladders COMMAND example_cuda_ladders)
