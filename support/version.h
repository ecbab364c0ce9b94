#pragma once

namespace wattsplit {

/// CMakeLists.txt reads the project's version from here.
constexpr const char* kVersion = "0.2.0";

}  // namespace wattsplit
