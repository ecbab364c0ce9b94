#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace wattsplit {

/// A fault in what the user gave us: a file, a spec or an option. The message names the place and, if known, the fix.
/// The program exits with 2 on these and with 1 on any other exception.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace wattsplit
