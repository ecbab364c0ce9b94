#pragma once

#include <chrono>
#include <cstdio>
#include <map>
#include <mutex>
#include <string>

namespace wattsplit {

/// "42 s", "3 min 05 s", "2 h 10 min".
std::string format_seconds(double seconds);

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Messages and progress, from any thread. A terminal gets a bar for each task under way, redrawn in place; a file or
/// pipe gets a plain line for each task now and then.
class Console {
 public:
  explicit Console(std::FILE* stream);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  void say(const std::string& message);

  /// `share` of `task` is done. `seconds_left` is negative if there is no estimate yet.
  void progress(const std::string& task, double share, double seconds_left, const std::string& detail);
  void finish(const std::string& task);

 private:
  struct Task {
    std::string line;
    Stopwatch since_printed;
  };

  void erase_bars();
  void draw_bars();

  std::FILE* stream_;
  bool terminal_;
  std::mutex mutex_;
  std::map<std::string, Task> tasks_;
  int bars_drawn_ = 0;
  Stopwatch since_drawn_;
};

}  // namespace wattsplit
