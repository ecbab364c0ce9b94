#pragma once

// The one way to start a thread outside the kernels, which have a team of their own.

#include <future>
#include <utility>

namespace wattsplit::jobs {

/// Runs `work` on a new thread. The result's `get` waits for it, and returns its value or throws what it threw. Its
/// destructor waits too, so a thread never outlives the scope that started it.
template <class Work>
[[nodiscard]] auto start_thread(Work work) {
  return std::async(std::launch::async, std::move(work));
}

}  // namespace wattsplit::jobs
