#pragma once

#include <future>
#include <vector>

#include "data/table/appender.h"
#include "support/jobs/thread.h"

namespace wattsplit::inline data {

/// Stands between a reader and an Appender. What becomes of rows costs nearly as much as parsing them, so in a long
/// file another thread appends each block while the next is parsed.
class Relay {
 public:
  Relay(Appender& appender, std::size_t columns) : appender_(appender), columns_(columns) {}

  void append(const ClockInstants& instants, std::span<const double> values, std::size_t line) {
    filling_.rows.push_back({instants, line});
    for (const double value : values) filling_.values.push_back(value);
    if (filling_.values.size() < kValuesOfBlock && filling_.rows.size() < RowBatches::kRows) return;
    wait();
    std::swap(filling_, handed_over_);
    appending_ = jobs::start_thread([this] { empty(handed_over_); });
  }

  /// The appender has every row when this returns.
  void finish() {
    wait();
    empty(filling_);
  }

 private:
  static constexpr std::size_t kValuesOfBlock = 1 << 19;

  struct Block {
    std::vector<std::pair<ClockInstants, std::size_t>> rows;  ///< With their lines.
    std::vector<double> values;                               ///< [row][column]
  };

  void wait() {
    if (appending_.valid()) appending_.get();
  }

  void empty(Block& block) {
    const double* values = block.values.data();
    for (const auto& [instants, line] : block.rows)
      appender_.append(instants, {std::exchange(values, values + columns_), columns_}, line);
    block.rows.clear();
    block.values.clear();
  }

  Appender& appender_;
  std::size_t columns_;
  Block filling_;
  Block handed_over_;
  std::future<void> appending_;  ///< Last, so that the thread ends before what it uses does.
};

}  // namespace wattsplit::inline data
