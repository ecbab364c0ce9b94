#pragma once

// Downloads data sets and weather:
//
//   const FetchPlan plan = plan_fetch({.name = "refit", .house = 2});
//   for (const FetchedFile& file : fetch(plan, "data")) ...

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "fetch/catalogue.h"

namespace wattsplit::inline downloads {

struct FetchProgress {
  std::string_view file;
  std::int64_t bytes = 0;  ///< With those of earlier runs. It falls back if the download has to start again.
  std::optional<std::int64_t> total;
};

struct FetchOptions {
  /// Called for each block that arrives, so a display should limit its own rate. Both callbacks run on the caller's
  /// thread, and may be empty.
  std::function<void(const FetchProgress&)> on_progress;
  /// Gets a line for the user whenever the download waits, resumes or starts again.
  std::function<void(const std::string&)> on_notice;
  /// Another thread or a signal handler may set it. FetchStopped follows within about a second.
  const std::atomic<bool>* stop = nullptr;

  int max_failures = 6;                                                ///< In a row, with no new bytes between them.
  std::chrono::milliseconds first_back_off = std::chrono::seconds(1);  ///< Doubles with each failure in a row.
  std::chrono::milliseconds longest_wait = std::chrono::minutes(5);    ///< A longer Retry-After ends the download.
  std::chrono::milliseconds stall_timeout = std::chrono::minutes(2);   ///< Of silence, connecting included.
  std::int64_t max_bytes = 8'000'000'000;                              ///< Of one file.
  std::int64_t keep_free_bytes = 100'000'000;                          ///< On the folder's disk.
};

/// The strongest published fact that a file was found to agree with.
enum class FileCheck { none, size, checksum };

struct FetchedFile {
  std::filesystem::path path;
  std::int64_t bytes = 0;
  bool was_present = false;  ///< So nothing was downloaded.
  FileCheck check = FileCheck::none;
};

/// The network, the server or the disk let the download down. The message names the file and the cause.
class FetchError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class FetchStopped : public std::runtime_error {
 public:
  FetchStopped() : std::runtime_error("stopped; fetch again to resume") {}
};

/// Downloads the plan's files into `folder`, which is made if need be. A file takes its name only once it is whole and
/// checked; until then it is NAME.partial, from which a later call resumes.
///
/// Throws InputError if the folder cannot be written or holds a different file under one of the names.
std::vector<FetchedFile> fetch(const FetchPlan& plan, const std::filesystem::path& folder,
                               const FetchOptions& options = {});

}  // namespace wattsplit::inline downloads
