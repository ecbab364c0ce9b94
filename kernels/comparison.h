#pragma once

#include <optional>

#include "kernels/mirror.h"

namespace wattsplit {

/// Runs `program`, which `device` compiled from `kernels`, and the same kernels on `cpu` in the mirror's twins. Says
/// which result differs, if any does by more than rounding explains. The twins are left with the CPU's results.
std::optional<std::string> run_on_both(Device& device, const Program& program, Device& cpu, Mirror& mirror,
                                       const std::vector<Kernel>& kernels);

}  // namespace wattsplit
