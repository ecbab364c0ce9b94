# wattsplit_example(NAME libraries...) makes the program example_NAME. It checks its own claims, so it is a test too.
function(wattsplit_example name)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE ${ARGN})
  set_target_properties(example_${name} PROPERTIES UNITY_BUILD OFF)
  add_test(NAME example_${name} COMMAND example_${name})
endfunction()

find_package(Eigen3 REQUIRED NO_MODULE)

wattsplit_example(autodiff wattsplit::nn)
wattsplit_example(conv1d wattsplit::nn)
wattsplit_example(cuda_ladders wattsplit::nn wattsplit::ladders)
wattsplit_example(fsr wattsplit::fsr wattsplit::support)
wattsplit_example(gp_ucb wattsplit::bayesopt Eigen3::Eigen)
wattsplit_example(own_layer wattsplit::nn)
wattsplit_example(own_network wattsplit::optim)
wattsplit_example(through_time wattsplit::nn)
wattsplit_example(vector_kernels wattsplit::nn wattsplit_vectors)
