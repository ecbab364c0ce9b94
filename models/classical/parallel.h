#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>

#include "models/model.h"

namespace wattsplit::classical {

/// Calls job(0) … job(count − 1) in any order. OpenMP lets no exception out, so one is kept and thrown afterwards.
template <class Job>
void parallel_for(int64_t count, const Hardware& hardware, const Job& job) {
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) num_threads(std::max(hardware.threads, 1))
  for (int64_t i = 0; i < count; ++i) {
    try {
      hardware.check_in();
      job(i);
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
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
