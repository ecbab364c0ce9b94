#pragma once

// Memory that remembers who last wrote and read each word, and throws if two accesses are in no certain order.

#include <array>
#include <cstdint>
#include <map>
#include <vector>

namespace wattsplit::ptx {

/// One thread's access. A team is a block, or a cluster of them.
struct Touch {
  uint32_t launch = 0;  ///< Counted over the whole process; 0 for none.
  uint32_t team = 0;
  uint16_t thread = 0;
  uint16_t barriers = 0;  ///< How many the thread had arrived at.
};

/// What the running thread knows to be finished.
struct Knowledge {
  Touch now;
  uint16_t barriers_passed = 0;
  uint32_t first_launch = 0;                    ///< Of this run of the graph. All before it are finished,
  const std::vector<bool>* finished = nullptr;  ///< and from it on, these.
  /// For each team of this launch: if it took a ticket before this team did, at which of its barriers. Otherwise -1.
  const std::vector<int>* ticket_holders = nullptr;

  bool follows(const Touch& earlier) const {
    if (earlier.launch != now.launch)
      return earlier.launch < first_launch || (*finished)[earlier.launch - first_launch];
    if (earlier.team != now.team) return earlier.barriers < (*ticket_holders)[earlier.team];
    return earlier.thread == now.thread || earlier.barriers < barriers_passed;
  }
};

class CheckedMemory {
 public:
  /// It starts as NaN.
  explicit CheckedMemory(std::size_t bytes)
      : words_((bytes + 15) / 16 * 4, ~0U), histories_(words_.size()), bytes_(bytes) {}

  std::byte* data() { return reinterpret_cast<std::byte*>(words_.data()); }
  std::size_t size() const { return bytes_; }

  /// `bytes` must be aligned, and in bounds.
  void read(uint64_t offset, void* to, int bytes, const Knowledge& knowledge);
  void write(uint64_t offset, const void* from, int bytes, const Knowledge& knowledge);

 private:
  struct History {
    Touch write;
    std::array<Touch, 2> reads;  ///< The last, and one that may not be finished before it.
  };

  void check_place(uint64_t offset, int bytes) const;

  std::vector<uint32_t> words_;
  std::vector<History> histories_;
  std::size_t bytes_;
};

/// By the address of their first byte.
using Allocations = std::map<uintptr_t, CheckedMemory>;

}  // namespace wattsplit::ptx
