#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "support/error.h"
#include "support/json_fwd.h"

namespace wattsplit {

inline constexpr int kDeepestJson = 64;

/// Throws InputError on a syntax error (with its line and column), a repeated key, or nesting past kDeepestJson.
/// Comments are allowed.
Json parse_json(std::string_view text);

/// The library's message without its "[json.exception…]" tag.
std::string_view message_of(const Json::exception& error);

/// Runs `body`, and puts `place` before the message of any InputError. JSON of the wrong form counts as one too.
template <class Body>
auto in_context(std::string_view place, const Body& body) {
  try {
    return body();
  } catch (const InputError& error) {
    throw InputError("{}: {}", place, error.what());
  } catch (const Json::exception& error) {
    throw InputError("{}: {}", place, message_of(error));
  }
}

}  // namespace wattsplit
