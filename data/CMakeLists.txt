find_package(LibArchive REQUIRED)
find_library(CCTZ_LIBRARY cctz REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_library(BLOSC_LIBRARY blosc REQUIRED)

# The static HDF5, of which the linker takes only what is used. The shared one would load libcurl and some thirty other
# libraries at the start of every command.
find_path(HDF5_INCLUDE_DIR hdf5.h PATH_SUFFIXES hdf5/serial REQUIRED)
find_library(HDF5_LIBRARY NAMES libhdf5.a hdf5 PATH_SUFFIXES hdf5/serial REQUIRED)
find_library(HDF5_SHARED_LIBRARY hdf5 PATH_SUFFIXES hdf5/serial REQUIRED)
find_library(SZIP_LIBRARY sz REQUIRED)
find_package(ZLIB REQUIRED)
find_library(EXPAT_LIBRARY expat REQUIRED)

wattsplit_library(data
  frame.cpp guess.cpp inspect.cpp load.cpp simulate.cpp source.cpp unsound.cpp
  containers/csv_text.cpp containers/green_button.cpp containers/json_table.cpp containers/nem12.cpp
  containers/stacked_tables.cpp containers/wide_table.cpp containers/workbook.cpp containers/xml.cpp
  formats/catalogue.cpp formats/channel_folder.cpp formats/datasets.cpp formats/dialects.cpp formats/feed.cpp
  formats/hdf5.cpp formats/held_rows.cpp formats/houses.cpp formats/leaps.cpp formats/nilmtk.cpp formats/open.cpp
  formats/pickle.cpp formats/weather.cpp
  home/columns.cpp home/gather.cpp home/home_spec.cpp home/intervals.cpp home/judge.cpp home/load_all.cpp
  home/mains.cpp home/readings.cpp home/stretches.cpp home/survey.cpp home/totals.cpp home/vocabulary.cpp
  power/counter.cpp power/derive.cpp power/history.cpp power/measure.cpp power/meter.cpp power/resample.cpp
  power/spikes.cpp power/trace.cpp power/units.cpp
  table/appender.cpp table/bytes.cpp table/clock_changes.cpp table/days.cpp table/layout.cpp table/long_form.cpp
  table/memory_table.cpp table/numbers.cpp table/plain_rows.cpp table/recording.cpp table/records.cpp table/remarks.cpp
  table/rows.cpp table/sample.cpp table/stamps.cpp table/strays.cpp table/table.cpp table/table_file.cpp table/text.cpp
  table/text_stream.cpp table/time_columns.cpp table/words.cpp
  time/calendar.cpp time/holidays.cpp time/place.cpp time/time.cpp time/zone.cpp
  weather/gauge.cpp weather/interpolate.cpp weather/series.cpp weather/temperature.cpp)
wattsplit_embed(wattsplit_data dialects.json dialect_table data)
wattsplit_embed(wattsplit_data vocabulary.json vocabulary_table data)
wattsplit_embed(wattsplit_data time/holidays.txt holiday_table data)
target_include_directories(wattsplit_data SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR} ${HDF5_INCLUDE_DIR})
target_link_libraries(wattsplit_data PUBLIC wattsplit::support
  PRIVATE LibArchive::LibArchive ${CCTZ_LIBRARY} $<IF:${linking_a_program},${HDF5_LIBRARY},${HDF5_SHARED_LIBRARY}>
          ${EXPAT_LIBRARY} ${BLOSC_LIBRARY} ${SZIP_LIBRARY} ZLIB::ZLIB ${CMAKE_DL_LIBS})

# Fused multiply-adds round differently, and the simulated home must have the same bits on every processor.
set_source_files_properties(simulate.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
