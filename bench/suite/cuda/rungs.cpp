// The rungs of the ladders. Each has a device of its own, and works in the problem's memory on the same GPU.

#include "bench/suite/contender.h"
#include "kernels/ladders/ladders.h"

namespace wattsplit::bench {
namespace {

void enter_rung(int number, const Rung& rung) {
  const auto takes = [ladder = rung.ladder, name = rung.name](const Case& test) {
    if (name == "split products") return true;  // It could become the default, so it runs in every case.
    return test.kind == ladder && test.settings.value("taps", 0) != 1;  // One tap is a dense layer.
  };
  const auto prepare = [rung](Problem& problem) {
    problem.device.synchronize();
    const std::shared_ptr<Device> device = rung.open();
    return Entry{device->compile(problem.kernels), [device] { device->synchronize(); }};
  };
  enter({fmt::format("rung {}: {}", number, rung.name), Role::rung, "cuda", name_of(rung.precision), takes, prepare});
}

[[maybe_unused]] const bool kRungsEntered = [] {
  std::map<std::string, int> heights;
  for (const Rung& rung : rungs_on_gpu()) enter_rung(++heights[rung.ladder], rung);
  return true;
}();

}  // namespace
}  // namespace wattsplit::bench
