#pragma once

// The files in models/shipped/, which cmake/shipped_models.cmake compiles into the program.

#include <string_view>
#include <vector>

namespace wattsplit::inline models {

struct ShippedModel {
  std::string_view name;  ///< The file's, without ".safetensors".
  std::string_view bytes;
};

std::vector<ShippedModel> shipped_models();

}  // namespace wattsplit::inline models
