add_subdirectory(classical)

wattsplit_library(models cnn_bilstm.cpp dae.cpp layer_list.cpp mlstm.cpp model.cpp network_model.cpp plain_lstm.cpp
                  scaler.cpp seq2point.cpp windows.cpp default/default_model.cpp default/gated_network.cpp
                  default/labels.cpp default/mains_channels.cpp default/remix.cpp)
target_link_libraries(wattsplit_models PUBLIC wattsplit::optim wattsplit::data PRIVATE wattsplit::classical)
