wattsplit_library(support files.cpp json.cpp names.cpp)
target_link_libraries(wattsplit_support PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
