#include "fetch/url.h"

#include <curl/curl.h>

#include <memory>

#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline downloads {
namespace {

/// Empty if the address lacks that part or is not an address. The parser is the one that the download will use, so the
/// two cannot disagree.
std::string part_of(const std::string& url, CURLUPart part) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  char* text = nullptr;
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return {};
  if (curl_url_get(parsed.get(), part, &text, 0) != CURLUE_OK) return {};
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text;
}

}  // namespace

std::string on_mirror(const std::string& url, const std::string& mirror) {
  // Addresses are quoted in messages, which end up in logs.
  if (!part_of(mirror, CURLUPART_USER).empty() || !part_of(mirror, CURLUPART_PASSWORD).empty()) {
    throw InputError("--mirror: the address may not hold a user name or password");
  }
  const std::string scheme = part_of(mirror, CURLUPART_SCHEME);
  if ((scheme != "http" && scheme != "https") || mirror.find_first_of("?#") != std::string::npos) {
    throw InputError("--mirror: {} is not an address like https://host, http://host:8000 or https://host/folder",
                     in_quotes(mirror));
  }
  const std::string query = part_of(url, CURLUPART_QUERY);
  return mirror.substr(0, mirror.find_last_not_of('/') + 1) + part_of(url, CURLUPART_PATH) +
         (query.empty() ? "" : "?" + query);
}

bool may_follow_redirect(const std::string& from, const std::string& to) {
  const std::string scheme = part_of(to, CURLUPART_SCHEME);
  return scheme == "https" || (scheme == "http" && part_of(from, CURLUPART_SCHEME) == "http");
}

}  // namespace wattsplit::inline downloads
