#include "tests/ptx/memory.h"

#include <fmt/core.h>

#include <cstring>
#include <stdexcept>

namespace wattsplit::ptx {
namespace {

void require_order(const Touch& earlier, const char* kind, const Knowledge& knowledge) {
  if (knowledge.follows(earlier)) return;
  const bool same_launch = earlier.launch == knowledge.now.launch;
  throw std::runtime_error(fmt::format("it races with a {} by thread {} of block {} of {} launch", kind, earlier.thread,
                                       earlier.team, same_launch ? "the same" : "another"));
}

}  // namespace

void CheckedMemory::check_place(uint64_t offset, int bytes) const {
  if (offset >= bytes_ || offset + bytes > bytes_) throw std::runtime_error("it is out of bounds");
  if (offset % bytes != 0) throw std::runtime_error("it is not aligned");
}

void CheckedMemory::read(uint64_t offset, void* to, int bytes, const Knowledge& knowledge) {
  check_place(offset, bytes);
  for (uint64_t word = offset / 4; 4 * word < offset + bytes; ++word) {
    History& history = histories_[word];
    require_order(history.write, "write", knowledge);
    if (!knowledge.follows(history.reads[0])) history.reads[1] = history.reads[0];
    history.reads[0] = knowledge.now;
  }
  std::memcpy(to, data() + offset, bytes);
}

void CheckedMemory::write(uint64_t offset, const void* from, int bytes, const Knowledge& knowledge) {
  check_place(offset, bytes);
  // Two blocks may both make a row of a halo, if they give it the same bits.
  const Touch last = histories_[offset / 4].write;
  const bool repeats = last.launch == knowledge.now.launch && last.team != knowledge.now.team &&
                       std::memcmp(data() + offset, from, bytes) == 0;
  for (uint64_t word = offset / 4; 4 * word < offset + bytes; ++word) {
    History& history = histories_[word];
    if (!repeats) {
      require_order(history.write, "write", knowledge);
      for (const Touch& read : history.reads) require_order(read, "read", knowledge);
    }
    history.write = knowledge.now;
  }
  std::memcpy(data() + offset, from, bytes);
}

}  // namespace wattsplit::ptx
