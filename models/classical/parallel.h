#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

#include "models/model.h"
#include "support/jobs/thread.h"

namespace wattsplit::classical {

/// Calls job(0) … job(count − 1) in any order, each on whichever thread is free.
template <class Job>
void parallel_for(int64_t count, const Hardware& hardware, const Job& job) {
  std::atomic<int64_t> next = 0;
  const auto work = [&] {
    for (int64_t i = next++; i < count; i = next++) {
      hardware.check_in();
      job(i);
    }
  };
  std::vector<std::future<void>> helpers;  // If a job throws, these wait for their threads as they are destroyed.
  for (int64_t n = 1; n < std::min<int64_t>(hardware.threads, count); ++n) helpers.push_back(jobs::start_thread(work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

/// Cuts `rows` into pieces of at most `size` rows, and calls job(piece) on each.
template <class Job>
void parallel_for_pieces(const Rows& rows, int64_t size, const Hardware& hardware, const Job& job) {
  parallel_for((rows.size() + size - 1) / size, hardware, [&](int64_t piece) {
    const int64_t begin = rows.begin + piece * size;
    job(Rows{begin, std::min(begin + size, rows.end)});
  });
}

}  // namespace wattsplit::classical
