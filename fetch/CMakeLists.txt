find_package(CURL 7.85 REQUIRED)

wattsplit_library(fetch catalogue.cpp fetch.cpp http.cpp partial_file.cpp transfer.cpp url.cpp verify.cpp weather.cpp)
wattsplit_embed(wattsplit_fetch catalogue.json catalogue_text downloads)
target_compile_definitions(wattsplit_fetch PRIVATE WATTSPLIT_USER_AGENT="wattsplit/${PROJECT_VERSION}")
target_link_libraries(wattsplit_fetch PRIVATE wattsplit::data wattsplit::digest CURL::libcurl)
