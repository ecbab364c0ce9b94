find_package(CLI11 REQUIRED)

wattsplit_library(cli
  data_commands.cpp experiment_commands.cpp fetch_command.cpp options.cpp output.cpp predict_command.cpp
  profile_command.cpp program.cpp reproduce_command.cpp)
target_link_libraries(wattsplit_cli PRIVATE wattsplit::home wattsplit::reproduce wattsplit::experiments wattsplit::fetch CLI11::CLI11)
wattsplit_glue(wattsplit_cli)

add_executable(wattsplit main.cpp)
target_link_libraries(wattsplit PRIVATE wattsplit::cli)
