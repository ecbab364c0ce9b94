cmake_minimum_required(VERSION 4.4)
project(outside LANGUAGES CXX)

find_package(wattsplit REQUIRED)

add_executable(engine ../../../examples/own_network.cpp)
target_link_libraries(engine PRIVATE wattsplit::nn wattsplit::optim)

if(TARGET wattsplit::experiments)
  add_executable(whole whole.cpp)
  target_link_libraries(whole PRIVATE wattsplit::home wattsplit::fetch wattsplit::experiments)
endif()
