find_package(LibArchive REQUIRED)
find_library(CCTZ_LIBRARY cctz REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)

wattsplit_library(data
  calendar.cpp clock_changes.cpp derive.cpp frame.cpp holidays.cpp interpolate.cpp layout.cpp load.cpp numbers.cpp power.cpp
  records.cpp resample.cpp rows.cpp simulate.cpp source.cpp stamps.cpp table.cpp text.cpp time.cpp units.cpp zone.cpp)
wattsplit_embed(wattsplit_data holidays.txt holiday_table)
target_include_directories(wattsplit_data SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
target_link_libraries(wattsplit_data PUBLIC wattsplit::support PRIVATE LibArchive::LibArchive ${CCTZ_LIBRARY})

# Fused multiply-adds round differently, and the simulated home must have the same bits on every processor.
set_source_files_properties(simulate.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
