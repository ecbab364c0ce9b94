wattsplit_library(optim batches.cpp optimiser.cpp trainer.cpp)
target_link_libraries(wattsplit_optim PUBLIC wattsplit::nn)
