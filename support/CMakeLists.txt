find_package(OpenSSL REQUIRED)

wattsplit_library(support console.cpp csv.cpp digest.cpp files.cpp json.cpp names.cpp text_table.cpp)
target_link_libraries(wattsplit_support PUBLIC fmt::fmt nlohmann_json::nlohmann_json PRIVATE OpenSSL::Crypto)
