#include "fetch/fetch.h"

#include <algorithm>
#include <thread>

#include "fetch/failure.h"
#include "fetch/partial_file.h"
#include "fetch/transfer.h"
#include "fetch/verify.h"
#include "support/error.h"

namespace wattsplit::inline downloads {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kPollInterval{50};

/// In short naps, because a signal handler can set a flag but cannot wake a condition variable.
void wait(milliseconds duration, const FetchOptions& options) {
  const auto end = std::chrono::steady_clock::now() + duration;
  for (auto now = std::chrono::steady_clock::now(); now < end; now = std::chrono::steady_clock::now()) {
    throw_if_stopped(options);
    std::this_thread::sleep_until(std::min(end, now + kPollInterval));
  }
}

/// Throws if it is time to give up.
milliseconds pause_after(const TransientError& error, int failures, const FetchOptions& options) {
  // In seconds, since a server's number may be too large for milliseconds.
  if (error.retry_after() > std::chrono::floor<std::chrono::seconds>(options.longest_wait)) {
    throw FetchError(fmt::format("{}; it asks us to come back in {} s", error.what(), error.retry_after().count()));
  }
  if (failures >= options.max_failures)
    throw FetchError(fmt::format("{}; gave up after {} tries", error.what(), failures));
  milliseconds back_off = options.first_back_off;
  for (int i = 1; i < failures && back_off < options.longest_wait; ++i) back_off *= 2;
  return std::max<milliseconds>(std::min(back_off, options.longest_wait), error.retry_after());
}

/// Returns whether the file was put together from several answers.
bool transfer_with_retries(const RemoteFile& file, PartialFile& partial, const FetchOptions& options) {
  // Gigabytes over a poor line may take any number of attempts, so getting further than ever clears the count.
  std::int64_t furthest = partial.size();
  for (int failures = 1;; ++failures) {
    try {
      return transfer(file, partial, options);
    } catch (const TransientError& error) {
      if (partial.size() > furthest) {
        furthest = partial.size();
        failures = 1;
      }
      const milliseconds pause = pause_after(error, failures, options);
      notify(options, file, fmt::format("{}; trying again in {:g} s", error.what(), pause.count() / 1e3));
      wait(pause, options);
    }
  }
}

void download_and_check(const RemoteFile& file, PartialFile& partial, const FetchOptions& options) {
  for (bool first_round = true;; first_round = false) {
    const bool joined = transfer_with_retries(file, partial, options);
    const std::optional<std::string> mismatch = find_mismatch(partial.path(), file, options);
    if (!mismatch) return;
    partial.restart();
    // Old bytes or a bad join may be to blame, which is worth one more try. What came in one piece would come again.
    if (!joined || !first_round) throw FetchError(fmt::format("the download was discarded, since {}", *mismatch));
    notify(options, file, *mismatch + "; starting again");
  }
}

void lock(const RemoteFile& file, PartialFile& partial, const FetchOptions& options) {
  if (partial.try_lock()) return;
  notify(options, file, "waiting for another process that is fetching it");
  while (!partial.try_lock()) wait(kPollInterval, options);
}

/// A broken link counts: it is not ours to replace.
bool is_taken(const std::filesystem::path& path) {
  return std::filesystem::exists(std::filesystem::symlink_status(path));
}

/// False if a file turned out to be at `path` already.
bool download(const RemoteFile& file, const std::filesystem::path& path, const FetchOptions& options) {
  if (is_taken(path)) return false;  // Before the lock, so that a complete folder may be read-only.
  PartialFile partial(path);
  lock(file, partial, options);
  if (is_taken(path)) return false;
  download_and_check(file, partial, options);
  return partial.publish();
}

FetchedFile fetch_file(const RemoteFile& file, const std::filesystem::path& path, const FetchOptions& options) {
  throw_if_stopped(options);
  const bool was_present = !download(file, path, options);
  if (was_present) {
    if (const std::optional<std::string> mismatch = find_mismatch(path, file, options)) {
      throw InputError(
          "{}: already exists and is not the published file, since {}; move it away or choose another folder",
          path.string(), *mismatch);
    }
  }
  return {.path = path,
          .bytes = static_cast<std::int64_t>(std::filesystem::file_size(path)),
          .was_present = was_present,
          .check = strongest_check(file)};
}

}  // namespace

std::vector<FetchedFile> fetch(const FetchPlan& plan, const std::filesystem::path& folder,
                               const FetchOptions& options) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw InputError("{}: cannot make that folder: {}", folder.string(), error.message());

  std::vector<FetchedFile> fetched;
  for (const RemoteFile& file : plan.files) {
    try {
      fetched.push_back(fetch_file(file, folder / file.name, options));
    } catch (const FetchError& failure) {
      throw FetchError(fmt::format("{}: {} ({})", file.name, failure.what(), file.url));
    }
  }
  return fetched;
}

}  // namespace wattsplit::inline downloads
