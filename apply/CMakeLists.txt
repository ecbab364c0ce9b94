wattsplit_library(apply
  energy.cpp follow.cpp home_files.cpp homes.cpp homes_folder.cpp match_files.cpp page.cpp predict.cpp)
target_link_libraries(wattsplit_apply PUBLIC wattsplit::experiments wattsplit::report)
wattsplit_glue(wattsplit_apply)
