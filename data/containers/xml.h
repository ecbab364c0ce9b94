#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace wattsplit::inline data {

/// Names are without their prefix.
struct XmlElement {
  std::string_view name;
  const char** attributes = nullptr;  ///< Names and values in turn.

  /// Empty if it has none of that name.
  std::string_view attribute(std::string_view wanted) const;
};

struct XmlVisitor {
  std::function<void(const XmlElement&)> open;
  /// With the text since the last tag, which is all of it in an element that holds no others.
  std::function<void(std::string_view name, std::string_view text)> close;
};

/// Streams a file through Expat. Throws InputError if it is not well-formed, or declares entities: none is ever
/// resolved.
void read_xml(const std::filesystem::path& file, const XmlVisitor& visitor);

}  // namespace wattsplit::inline data
