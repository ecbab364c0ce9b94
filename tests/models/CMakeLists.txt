wattsplit_test(parity SOURCES parity_test.cpp LIBRARIES wattsplit::models test_devices)
wattsplit_test(models SOURCES default_test.cpp household_test.cpp models_test.cpp
               LIBRARIES wattsplit_household_training)
add_subdirectory(classical)
