wattsplit_library(support console.cpp csv.cpp files.cpp json.cpp json_files.cpp names.cpp text_table.cpp)
target_link_libraries(wattsplit_support PUBLIC fmt::fmt nlohmann_json::nlohmann_json)

# On its own, so that the engine does not need OpenSSL.
find_package(OpenSSL REQUIRED)
wattsplit_library(digest digest.cpp)
target_link_libraries(wattsplit_digest PUBLIC wattsplit::support PRIVATE OpenSSL::Crypto)
