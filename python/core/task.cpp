#include "python/core/task.h"

#include <utility>

namespace wattsplit::python {

Task::Task(bool terminal)
    : stream_(fopencookie(this, "w", {.write = keep_message}), std::fclose),
      console_(terminal ? stderr : stream_.get()) {
  std::setvbuf(stream_.get(), nullptr, _IONBF, 0);
}

void Task::say_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) console_.say("note: " + note);
}

Hardware Task::hardware(Device& device, int threads) const {
  return {&device, threads, [this] {
            if (interrupted_) throw jobs::Interrupted();
          }};
}

std::string Task::take_messages() {
  const std::lock_guard lock(mutex_);
  return std::exchange(messages_, {});
}

ssize_t Task::keep_message(void* task, const char* text, std::size_t size) {
  Task& self = *static_cast<Task*>(task);
  const std::lock_guard lock(self.mutex_);
  self.messages_.append(text, size);
  return static_cast<ssize_t>(size);
}

}  // namespace wattsplit::python
