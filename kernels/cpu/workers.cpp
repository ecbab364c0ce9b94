#include "kernels/cpu/workers.h"

#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <exception>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace wattsplit::cpu {
namespace {

#if defined(__x86_64__)
constexpr uint64_t kFlushBits = 0x8040;  // MXCSR: flush to zero, denormals are zero
uint64_t float_mode() { return _mm_getcsr(); }
void set_float_mode(uint64_t mode) { _mm_setcsr(mode); }
#elif defined(__aarch64__)
constexpr uint64_t kFlushBits = 1 << 24;  // FPCR: flush to zero
uint64_t float_mode() {
  uint64_t mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void set_float_mode(uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
constexpr uint64_t kFlushBits = 0;
uint64_t float_mode() { return 0; }
void set_float_mode(uint64_t /*mode*/) {}
#endif

// By default GCC's OpenMP has an idle thread spin for milliseconds. When another process takes a core, the thread that
// it waits for is then not running, and a step takes ten times as long. Its one control for that is this variable,
// which it reads as it starts: so it is linked statically, and this runs first.
[[gnu::constructor(101)]] void spin_only_briefly() {
  if (std::getenv("OMP_WAIT_POLICY") == nullptr) setenv("GOMP_SPINCOUNT", "3000", /*replace=*/0);
}

}  // namespace

FlushDenormals::FlushDenormals() : previous_mode_(float_mode()) { set_float_mode(previous_mode_ | kFlushBits); }

FlushDenormals::~FlushDenormals() { set_float_mode(previous_mode_); }

float* Scratch::reserve(int64_t count) {
  if (count > capacity_) {
    memory_ = device_->allocate(count * sizeof(float));
    capacity_ = count;
  }
  return static_cast<float*>(memory_.get());
}

int Workers::threads_for(int64_t cycles) const {
  constexpr int64_t kWorthAThread = 20'000;
  return static_cast<int>(std::clamp<int64_t>(cycles / kWorthAThread, 1, std::ssize(own_)));
}

void Workers::run(int tasks, int threads, const void* body, void (*call)(const void*, int, Scratch&)) {
  if (std::min(tasks, threads) <= 1) {
    for (int task = 0; task < tasks; ++task) call(body, task, own_[0]);
    return;
  }
  // The team always has one size, since OpenMP ends and restarts threads whenever that changes.
  std::exception_ptr failure;
#pragma omp parallel num_threads(own_.size())
  {
    const FlushDenormals flush;
    const int64_t thread = omp_get_thread_num();
    const int busy = std::min(threads, omp_get_num_threads());
    const int64_t end = std::min<int64_t>(tasks, (thread + 1) * tasks / busy);
    try {
      for (int64_t task = thread * tasks / busy; task < end; ++task) call(body, static_cast<int>(task), own_[thread]);
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace wattsplit::cpu
