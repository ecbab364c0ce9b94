# The training of the shipped networks. It is not part of the program, and is not installed.
add_library(wattsplit_household_training STATIC
  appliances.cpp appliances_lesson.cpp background.cpp car.cpp coarse_homes.cpp fine_homes.cpp heating.cpp
  large_loads_lesson.cpp library.cpp panels.cpp scene.cpp)
target_link_libraries(wattsplit_household_training PUBLIC wattsplit::models)
target_compile_options(wattsplit_household_training PRIVATE $<$<CONFIG:Release>:-O2>)

find_package(CLI11 REQUIRED)
add_executable(train_household main.cpp)
target_link_libraries(train_household PRIVATE wattsplit_household_training CLI11::CLI11)
target_compile_options(train_household PRIVATE $<$<CONFIG:Release>:-O1>)
