#pragma once

// Python's pickle format, read as data. A pickle is a program for a stack machine, and Python runs whatever functions
// it names. Here a name is never looked up, and a call only yields an empty placeholder.

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace wattsplit::inline data {

inline constexpr std::size_t kMaxPickleBytes = 1 << 20;

struct PickleValue {
  /// Booleans are numbers, bytes are text, and tuples and sets are lists.
  enum class Kind { none, number, text, list, dict, placeholder };

  Kind kind = Kind::none;
  double number = 0;
  std::string text;
  /// A list's items, or a dict's keys and values in turn. They may be shared, and may lead in a circle.
  std::vector<const PickleValue*> items;

  /// A dict's value under that key; a value of kind `none` if there is no such key, or this is no dict.
  const PickleValue& operator[](std::string_view key) const;
};

/// Owns the values of one pickle. Nothing here recurses, so nesting needs no limit.
class Pickle {
 public:
  /// Reads protocols 0 to 5. Throws InputError if the bytes are damaged or past the limit above.
  explicit Pickle(std::string_view bytes);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const PickleValue& root() const { return *root_; }

 private:
  std::deque<PickleValue> values_;
  const PickleValue* root_;
};

}  // namespace wattsplit::inline data
