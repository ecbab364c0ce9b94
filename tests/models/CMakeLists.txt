wattsplit_test(parity SOURCES parity_test.cpp LIBRARIES wattsplit::models test_devices)
wattsplit_test(models SOURCES default_test.cpp models_test.cpp LIBRARIES wattsplit::models)
add_subdirectory(classical)
