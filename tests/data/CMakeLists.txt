find_package(LibArchive REQUIRED)

wattsplit_test(data
  SOURCES inputs_test.cpp load_test.cpp oracle_test.cpp table_test.cpp time_test.cpp
  LIBRARIES wattsplit::data nlohmann_json::nlohmann_json LibArchive::LibArchive)
