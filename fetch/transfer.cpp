#include "fetch/transfer.h"

#include <fmt/format.h>

#include <algorithm>

#include "fetch/failure.h"
#include "fetch/http.h"

namespace wattsplit::inline downloads {
namespace {

/// For a file of unknown length, the disk is looked at again after this many bytes.
constexpr std::int64_t kBytesBetweenSpaceChecks = 1 << 20;

class Transfer {
 public:
  Transfer(const RemoteFile& file, PartialFile& partial, const FetchOptions& options)
      : file_(file), partial_(partial), options_(options), total_(file.bytes) {}

  bool run() {
    if (partial_.size() > 0 && !can_resume()) partial_.restart();
    if (total_ && partial_.size() == *total_) return true;  // An earlier run ended just before checking it.
    check_room();
    http_get(
        {.url = file_.url, .offset = partial_.size(), .version = partial_.version()}, options_,
        [this](const HttpHead& head) { begin(head); }, [this](std::string_view block) { store(block); });
    // A server that marks the end by hanging up, or that sends less than the range asked for, raises no error.
    if (total_ && partial_.size() < *total_) {
      throw TransientError(fmt::format("the answer ended after {} of {} bytes", partial_.size(), *total_));
    }
    return resumed_;
  }

 private:
  /// Pieces may be joined only if pieces of different versions would be noticed, by the server or by the checksum.
  bool can_resume() const {
    const bool too_long = total_ && partial_.size() > *total_;
    return !too_long && (!file_.md5.empty() || !partial_.version().empty());
  }

  void begin(const HttpHead& head) {
    if (file_.bytes && head.total && *head.total != *file_.bytes) {
      throw FetchError(
          fmt::format("the server offers {} bytes, but the published file has {}", *head.total, *file_.bytes));
    }
    if (head.total) total_ = head.total;

    if (head.offset == 0) {
      if (partial_.size() > 0)
        notify(options_, file_, "the server cannot resume, or the file has changed; starting again");
      partial_.restart(head.version);
    } else if (head.offset == partial_.size() && !is_another_version(head)) {
      notify(options_, file_, fmt::format("resuming after {} bytes", partial_.size()));
      resumed_ = true;
    } else {
      partial_.restart();
      throw TransientError("the server's answer does not continue the bytes that we had");
    }
    check_room();
    report_progress();
  }

  /// Some servers honour a range but ignore the condition on it.
  bool is_another_version(const HttpHead& head) const {
    const std::string ours = partial_.version();
    return !ours.empty() && !head.version.empty() && head.version != ours;
  }

  void store(std::string_view block) {
    const std::int64_t limit = total_.value_or(options_.max_bytes);
    if (partial_.size() + std::ssize(block) > limit) {
      partial_.restart();
      throw FetchError(fmt::format("the server sent more than the limit of {} bytes", limit));
    }
    partial_.append(block);
    if (!total_ && partial_.size() >= next_space_check_) check_room();
    report_progress();
  }

  void check_room() {
    if (total_ && *total_ > options_.max_bytes) {
      throw FetchError(fmt::format("its {} bytes are more than the limit of {} bytes", *total_, options_.max_bytes));
    }
    const std::int64_t to_come = total_ ? std::max<std::int64_t>(*total_ - partial_.size(), 0) : 0;
    const auto needed = static_cast<std::uintmax_t>(to_come + options_.keep_free_bytes);
    std::error_code unknown;  // A file system that does not say reports the largest number, and so passes.
    const std::uintmax_t available = std::filesystem::space(partial_.path(), unknown).available;
    if (available < needed) {
      throw FetchError(fmt::format("not enough disk space: {:.0f} MB are needed and {:.0f} MB are free", needed / 1e6,
                                   available / 1e6));
    }
    next_space_check_ = partial_.size() + kBytesBetweenSpaceChecks;
  }

  void report_progress() const {
    if (options_.on_progress) options_.on_progress({.file = file_.name, .bytes = partial_.size(), .total = total_});
    throw_if_stopped(options_);
  }

  const RemoteFile& file_;
  PartialFile& partial_;
  const FetchOptions& options_;
  std::optional<std::int64_t> total_;
  std::int64_t next_space_check_ = 0;
  bool resumed_ = false;
};

}  // namespace

bool transfer(const RemoteFile& file, PartialFile& partial, const FetchOptions& options) {
  return Transfer(file, partial, options).run();
}

}  // namespace wattsplit::inline downloads
