#pragma once

// What the engine's tests share: the list of back ends, and the one comparison of results.

#include <gtest/gtest.h>

#include <span>
#include <string>

#include "kernels/device.h"

namespace wattsplit {

/// Passes if max |actual - expected| ≤ tolerance · max(|expected|, floor). NaN or infinity on either side fails.
testing::AssertionResult close(std::span<const float> actual, std::span<const float> expected, double tolerance,
                               double floor = 1e-3);

/// Opens "reference", "cpu", "avx2", "portable", "fibers", "turing" (also on fibers) or "cuda"; null if this machine
/// cannot run it. Its memory starts as NaN, and each buffer lies between sentinels that are checked when it is freed.
std::unique_ptr<Device> open_test_device(const std::string& name, int threads = 2);

/// Any device, with its memory checked in the same way.
std::unique_ptr<Device> guarded(std::unique_ptr<Device> device);

/// A fixture whose tests run once on each back end but the reference.
class OnEachDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    device = open_test_device(GetParam());
    if (!device) GTEST_SKIP() << "this machine cannot run " << GetParam();
  }

  std::unique_ptr<Device> device;
};

#define WATTSPLIT_ON_EACH_DEVICE(Suite)                                                                       \
  struct Suite : OnEachDevice {};                                                                             \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("cpu", "avx2", "portable", "fibers", "turing", "cuda"), \
                           [](const auto& test) { return test.param; })

}  // namespace wattsplit
