#pragma once

// A wrong kernel must never give a wrong result, and no test has run on the user's GPU. So the real work is the test.

#include <atomic>
#include <mutex>

#include "kernels/device.h"

namespace wattsplit {

/// What the checks of one GPU have found so far. All the devices that are opened on it share this.
class Trust {
 public:
  using Report = std::function<void(const std::string&)>;

  /// `report` gets the one message that says that the GPU is given up, and why.
  explicit Trust(Report report) : report_(std::move(report)) {}

  bool covers(const std::set<std::string>& variants) const;
  void extend(const std::set<std::string>& variants);
  bool lost() const { return lost_; }
  void lose(const std::string& message);

 private:
  Report report_;
  mutable std::mutex mutex_;
  std::set<std::string> checked_;
  std::atomic<bool> lost_ = false;
};

/// `device`, with its work checked. If a program has a variant of a kernel that `trust` does not cover, the CPU repeats
/// its first two runs from the same state, and the results are compared. If they differ, the CPU's are kept, and the
/// CPU takes over all further work with `threads` threads. The caller notices nothing but the speed.
std::unique_ptr<Device> checked(std::unique_ptr<Device> device, std::shared_ptr<Trust> trust, int threads);

}  // namespace wattsplit
