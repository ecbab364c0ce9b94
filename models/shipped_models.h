#pragma once

// The weights and the calibration in models/shipped/, which cmake/shipped_models.cmake compiles into the program.

#include <string_view>

namespace wattsplit::inline models {

/// The bytes of the file with that name. Throws std::out_of_range if there is none.
std::string_view shipped_file(std::string_view name);

}  // namespace wattsplit::inline models
