#pragma once

#include <string>

namespace wattsplit::inline downloads {

/// `url` with `mirror` in place of its scheme and host. Throws InputError unless the mirror is a plain http or https
/// address.
std::string on_mirror(const std::string& url, const std::string& mirror);

/// To https always, and to http only from http: a download that was encrypted once stays so.
bool may_follow_redirect(const std::string& from, const std::string& to);

}  // namespace wattsplit::inline downloads
