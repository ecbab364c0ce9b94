#include "support/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

namespace wattsplit {
namespace {

constexpr int kBarWidth = 20;
constexpr int kMostBars = 12;
constexpr double kSecondsBetweenRedraws = 0.1;
constexpr double kSecondsBetweenLines = 15;

}  // namespace

std::string format_seconds(double seconds) {
  const auto whole = std::llround(seconds);
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

Console::Console(std::FILE* stream) : stream_(stream), terminal_(isatty(fileno(stream)) != 0) {}

Console::~Console() { erase_bars(); }

void Console::say(const std::string& message) {
  const std::lock_guard lock(mutex_);
  erase_bars();
  std::fputs((message + "\n").c_str(), stream_);
  draw_bars();
}

void Console::progress(const std::string& task, double share, double seconds_left, const std::string& detail) {
  const int filled = static_cast<int>(std::clamp(share, 0.0, 1.0) * kBarWidth);
  const std::string bar = terminal_ ? fmt::format("[{:<{}}] ", std::string(filled, '#'), kBarWidth) : "";
  const std::string left = seconds_left < 0 ? "" : fmt::format(", {} left", format_seconds(seconds_left));
  const std::lock_guard lock(mutex_);
  Task& entry = tasks_[task];
  entry.line = fmt::format("{}{}: {:.0f}%{}; {}", bar, task, 100 * share, left, detail);
  if (terminal_ && since_drawn_.seconds() > kSecondsBetweenRedraws) {
    erase_bars();
    draw_bars();
  } else if (!terminal_ && entry.since_printed.seconds() > kSecondsBetweenLines) {
    std::fputs((entry.line + "\n").c_str(), stream_);
    entry.since_printed = {};
  }
}

void Console::finish(const std::string& task) {
  const std::lock_guard lock(mutex_);
  tasks_.erase(task);
  erase_bars();
  draw_bars();
}

void Console::erase_bars() {
  for (; bars_drawn_ > 0; --bars_drawn_) std::fputs("\x1b[A\r\x1b[J", stream_);
}

void Console::draw_bars() {
  for (auto task = tasks_.begin(); terminal_ && task != tasks_.end() && bars_drawn_ < kMostBars;
       ++task, ++bars_drawn_) {
    // With wrapping off a bar is one row, however narrow the terminal.
    std::fputs(fmt::format("\x1b[?7l{}\x1b[?7h\n", task->second.line).c_str(), stream_);
  }
  std::fflush(stream_);
  since_drawn_ = {};
}

}  // namespace wattsplit
