find_package(LibArchive REQUIRED)

wattsplit_test(data
  SOURCES datasets_test.cpp exports_test.cpp files.cpp inputs_test.cpp load_test.cpp oracle_test.cpp property_test.cpp
          table_test.cpp time_test.cpp weather_test.cpp
  LIBRARIES wattsplit::data nlohmann_json::nlohmann_json LibArchive::LibArchive)
