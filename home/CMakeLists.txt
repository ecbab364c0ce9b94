wattsplit_library(home
  inspection.cpp
  breakdown/appliances.cpp breakdown/breakdown.cpp breakdown/figures.cpp breakdown/splitter.cpp breakdown/steps.cpp
  breakdown/wording.cpp
  fleet/fleet.cpp fleet/home_files.cpp fleet/homes.cpp fleet/homes_folder.cpp fleet/long_table.cpp fleet/profiles.cpp
  predict/energy.cpp predict/follow.cpp predict/match_files.cpp predict/page.cpp predict/predict.cpp
  predict/side_file.cpp predict/temperatures.cpp
  profile/change_point.cpp profile/describe.cpp profile/page.cpp profile/profile.cpp profile/read.cpp)
target_link_libraries(wattsplit_home PUBLIC wattsplit::models)
wattsplit_glue(wattsplit_home)
# These do arithmetic on every step.
set_source_files_properties(
  breakdown/appliances.cpp breakdown/breakdown.cpp breakdown/splitter.cpp breakdown/steps.cpp fleet/long_table.cpp
  predict/energy.cpp profile/change_point.cpp profile/profile.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> SKIP_PRECOMPILE_HEADERS ON)
