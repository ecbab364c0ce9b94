#include "support/json.h"

#include <set>

namespace wattsplit {

Json parse_json(std::string_view text) {
  constexpr std::size_t kMostKeys = 10'000;  // An ordered object takes quadratic time to fill.
  std::vector<std::set<std::string>> open_objects;
  const auto check = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > kDeepestJson) throw InputError("it is nested more than {} levels deep", kDeepestJson);
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event != Json::parse_event_t::key) return true;
    if (!open_objects.back().insert(value).second) throw InputError("the key {} is given twice", value.dump());
    if (open_objects.back().size() > kMostKeys) throw InputError("an object has more than {} keys", kMostKeys);
    return true;
  };
  try {
    return Json::parse(text, check, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    throw InputError("{}", message_of(error));
  }
}

std::string_view message_of(const Json::exception& error) {
  const std::string_view message = error.what();
  return message.substr(message.find("] ") + 2);
}

}  // namespace wattsplit
