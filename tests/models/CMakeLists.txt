wattsplit_test(parity SOURCES parity_test.cpp LIBRARIES wattsplit::experiments test_devices)
wattsplit_test(models SOURCES default_test.cpp models_test.cpp LIBRARIES wattsplit::experiments)
add_subdirectory(classical)
