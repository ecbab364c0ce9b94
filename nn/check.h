#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace wattsplit {

/// Ops check their arguments with this, so that kernels can assume them valid. A message opens with the op's name.
template <class... Args>
void require(bool condition, fmt::format_string<Args...> format, Args&&... args) {
  if (!condition) throw std::invalid_argument(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace wattsplit
