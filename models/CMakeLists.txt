add_subdirectory(classical)

find_path(VALIJSON_INCLUDE_DIR valijson/validator.hpp REQUIRED)
wattsplit_library(models
  charts.cpp checksum.cpp cnn_bilstm.cpp dae.cpp defaults.cpp exclusions.cpp features.cpp layer_list.cpp mlstm.cpp
  model.cpp network_model.cpp plain_lstm.cpp predictions.cpp saved_model.cpp scaler.cpp schema.cpp seq2point.cpp
  session.cpp windows.cpp
  default/default_model.cpp default/defaults.cpp default/gated_network.cpp default/labels.cpp
  default/mains_channels.cpp default/remix.cpp default/window_store.cpp
  household/calibration.cpp household/clear_sky.cpp household/day_record.cpp household/household_models.cpp
  household/large_loads.cpp household/large_loads_network.cpp)
# A model's file holds a part of the spec that trained it, and is checked against the same schema.
wattsplit_embed(wattsplit_models ${PROJECT_SOURCE_DIR}/experiments/spec.schema.json spec_schema models)
include(${PROJECT_SOURCE_DIR}/cmake/shipped_models.cmake)
target_include_directories(wattsplit_models SYSTEM PRIVATE ${VALIJSON_INCLUDE_DIR})
target_compile_definitions(wattsplit_models PRIVATE VALIJSON_USE_EXCEPTIONS=1)
target_link_libraries(wattsplit_models
  PUBLIC wattsplit::optim wattsplit::data wattsplit::fsr wattsplit::jobs wattsplit::report PRIVATE wattsplit::classical)
# Most of these files' build time is the JSON libraries'.
set_source_files_properties(defaults.cpp saved_model.cpp schema.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
