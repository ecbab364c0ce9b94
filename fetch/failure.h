#pragma once

// How an attempt ends early, and how the user hears of it.

#include <chrono>
#include <string>

#include "fetch/fetch.h"

namespace wattsplit::inline downloads {

/// A failure that another attempt may not meet. Any other FetchError is final.
class TransientError : public FetchError {
 public:
  explicit TransientError(const std::string& message, std::chrono::seconds retry_after = {})
      : FetchError(message), retry_after_(retry_after) {}

  /// The least wait that the server asked for.
  std::chrono::seconds retry_after() const { return retry_after_; }

 private:
  std::chrono::seconds retry_after_;
};

inline void throw_if_stopped(const FetchOptions& options) {
  if (options.stop != nullptr && *options.stop) throw FetchStopped();
}

inline void notify(const FetchOptions& options, const RemoteFile& file, const std::string& message) {
  if (options.on_notice) options.on_notice(file.name + ": " + message);
}

}  // namespace wattsplit::inline downloads
