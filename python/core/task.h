#pragma once

#include <atomic>
#include <cstdio>
#include <memory>
#include <mutex>
#include <string>

#include "models/model.h"
#include "models/session.h"

namespace wattsplit::python {

/// One call into the engine, which runs on a thread of its own while Python's thread looks on: it prints the task's
/// messages, and tells it of Ctrl-C. So the engine never needs the GIL.
class Task {
 public:
  /// On a `terminal`, messages and progress bars go straight to standard error.
  explicit Task(bool terminal);

  Console& console() { return console_; }
  void say_notes(const std::vector<std::string>& notes);
  Session session(const Machine& machine) { return {console_, machine, interrupted_}; }
  Hardware hardware(Device& device, int threads) const;

  void interrupt() { interrupted_ = true; }
  /// Those since the last call.
  std::string take_messages();

 private:
  static ssize_t keep_message(void* task, const char* text, std::size_t size);

  std::atomic<bool> interrupted_ = false;
  std::mutex mutex_;
  std::string messages_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
  Console console_;
};

}  // namespace wattsplit::python
