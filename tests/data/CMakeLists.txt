find_package(LibArchive REQUIRED)

wattsplit_test(data
  SOURCES files.cpp load_test.cpp oracle_test.cpp formats/datasets_test.cpp formats/exports_test.cpp
          formats/weather_test.cpp table/plain_rows_test.cpp table/property_test.cpp
          table/table_test.cpp time/inputs_test.cpp time/time_test.cpp
  LIBRARIES wattsplit::data nlohmann_json::nlohmann_json LibArchive::LibArchive)
