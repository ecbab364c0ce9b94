wattsplit_test(nn SOURCES cases.cpp batch_independence_test.cpp batch_norm_test.cpp conv_test.cpp cuda_test.cpp elementwise_test.cpp loss_test.cpp
                          lstm_test.cpp parameters_test.cpp team_test.cpp
               LIBRARIES wattsplit::nn wattsplit::ladders test_devices)
