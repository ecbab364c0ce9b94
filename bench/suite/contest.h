#pragma once

#include <benchmark/benchmark.h>

#include <filesystem>

#include "bench/suite/contender.h"

namespace wattsplit::bench {

/// Checks and times contenders on one case.
class Contest {
 public:
  /// Results are held to those of our kernels on `oracle`. Warm timings are made of bursts of `burst` calls.
  Contest(const Case& test, Device& device, Device& oracle, int burst);

  /// A Google Benchmark. Throws if the contender's results are wrong.
  void time(const Contender& contender, benchmark::State& state);

  /// Writes the operands, and our results on the device with dropout off, since a rival would drop other units.
  void export_to(const std::filesystem::path& file) const;

  /// A table of our kernels with the median time of each, run in their order so that the caches are as in a step.
  /// On a GPU it has the launches instead.
  std::string profile(double seconds) const;

  /// What the CUDA back end would launch on an H100.
  std::string launches() const;

 private:
  void set_up(const Contender& contender);

  const Case* test_;
  Device* device_;
  Device* oracle_;
  int burst_;
  std::unique_ptr<Network> network_;
  Results expected_;

  // Google Benchmark calls a benchmark several times, so the last contender stays set up.
  const Contender* current_ = nullptr;
  std::unique_ptr<Problem> problem_;
  Entry entry_;
};

}  // namespace wattsplit::bench
