wattsplit_test(optim SOURCES optimiser_test.cpp trainer_test.cpp LIBRARIES wattsplit::optim test_devices)
