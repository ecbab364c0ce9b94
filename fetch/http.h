#pragma once

// One GET through libcurl, with its redirects. Knows nothing of files.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "fetch/fetch.h"

namespace wattsplit::inline downloads {

struct HttpRequest {
  std::string url;
  std::int64_t offset = 0;  ///< Asks for the bytes from here on.
  std::string version;      ///< If not empty: send the whole file instead, unless it is still this version.
};

struct HttpHead {
  /// Where in the file the body starts. For an offset at or past the file's end there is no body, and this is `total`
  /// if the server gave it.
  std::optional<std::int64_t> offset;
  std::optional<std::int64_t> total;  ///< The length of the whole file.
  std::string version;                ///< Its strong ETag, or else the time of its last change, or else empty.
};

/// Calls `on_head` once and then `on_body` for each block, unless the request fails. What they throw ends it.
/// Throws TransientError, FetchError or FetchStopped.
void http_get(HttpRequest request, const FetchOptions& options, const std::function<void(const HttpHead&)>& on_head,
              const std::function<void(std::string_view)>& on_body);

}  // namespace wattsplit::inline downloads
