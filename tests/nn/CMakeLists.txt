add_library(test_cases STATIC cases.cpp)
target_link_libraries(test_cases PUBLIC wattsplit::nn test_devices)
wattsplit_test(nn SOURCES batch_independence_test.cpp batch_norm_test.cpp conv_test.cpp elementwise_test.cpp loss_test.cpp
                          lstm_test.cpp parameters_test.cpp u_net_test.cpp
               LIBRARIES test_cases)
