wattsplit_library(nn along_time.cpp batch_norm.cpp conv.cpp elementwise.cpp initialisers.cpp layers.cpp loss.cpp lstm.cpp
                  noise.cpp parameters.cpp safetensors.cpp shapes.cpp tape.cpp tensor.cpp u_net.cpp)
target_link_libraries(wattsplit_nn PUBLIC wattsplit::kernels wattsplit::support)
