#include "kernels/cpu/team.h"

#include <hwy/cache_control.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <span>
#include <thread>
#include <utility>

#include "kernels/cpu/denormals.h"

namespace wattsplit::cpu {
namespace {

/// Spins for about as long as waking would take, and then sleeps. A longer spin would keep the core from the very
/// thread that is awaited, whenever there are more threads than cores.
uint32_t wait_for_change(const std::atomic<uint32_t>& value, uint32_t old) {
  using Clock = std::chrono::steady_clock;
  for (const auto end = Clock::now() + std::chrono::microseconds(50); Clock::now() < end;) {
    for (int spin = 0; spin < 64; ++spin) {
      if (const uint32_t now = value.load(); now != old) return now;
      hwy::Pause();
    }
  }
  value.wait(old);
  return value.load();
}

}  // namespace

/// A thread, and the cache line through which it gets its share. That holds a count of the jobs so far and the phase of
/// the last: idle → offered → taken → idle. Whoever moves it on from `offered`, helper or caller, does the work.
class alignas(128) Team::Helper {
 public:
  explicit Helper(int share) : share_(share), thread_([this] { serve(); }) {}
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;
  ~Helper() { announce(dismissed); }

  void offer(Job job) {
    job_ = job;
    announce(++jobs_ * phases + offered);
  }

  void work_if_untaken() {
    uint32_t expected = jobs_ * phases + offered;
    if (state_.load() == expected && state_.compare_exchange_strong(expected, jobs_ * phases + idle)) work();
  }

  /// Gives what the job threw, if anything.
  std::exception_ptr wait() {
    if (const uint32_t state = state_.load(); state % phases == taken) wait_for_change(state_, state);
    return failure_ ? std::exchange(failure_, nullptr) : nullptr;
  }

 private:
  enum Phase : uint32_t { idle, offered, taken, dismissed, phases };

  void announce(uint32_t state) {
    state_.store(state);
    state_.notify_all();
  }

  void work() {
    try {
      job_.call(job_.body, share_);
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  void serve() {
    const FlushDenormals flush;
    for (uint32_t seen = idle; seen != dismissed;) {
      if (seen % phases != offered) {
        seen = wait_for_change(state_, seen);
      } else if (state_.compare_exchange_strong(seen, seen - offered + taken)) {
        work();
        announce(seen = seen - offered + idle);
      }
    }
  }

  std::atomic<uint32_t> state_ = idle;
  uint32_t jobs_ = 0;
  int share_;
  Job job_{};
  std::exception_ptr failure_;
  std::jthread thread_;  // Last, so that it starts after the rest is made, and is joined first.
};

Team::Team() = default;
Team::~Team() = default;

void Team::run(int shares, Job job) {
  while (std::ssize(helpers_) < shares - 1) helpers_.push_back(std::make_unique<Helper>(helpers_.size() + 1));
  const std::span helpers(helpers_.data(), shares - 1);
  for (const auto& helper : helpers) helper->offer(job);
  std::exception_ptr failure;
  try {
    job.call(job.body, 0);
  } catch (...) {
    failure = std::current_exception();
  }
  for (const auto& helper : helpers) helper->work_if_untaken();
  for (const auto& helper : helpers) {
    if (std::exception_ptr thrown = helper->wait()) failure = std::move(thrown);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace wattsplit::cpu
