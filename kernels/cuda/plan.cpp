#include "kernels/cuda/plan.h"

#include <utility>

namespace wattsplit::cuda {

template <>
void run(Plan& plan, const Join& /*op*/) {
  plan.join();
}

void plan_as_shipped(Plan& plan, const Kernel& kernel) {
  std::visit([&](const auto& op) { run(plan, op); }, kernel);
}

Plan::Plan(Device& device, int multiprocessors, const std::vector<Kernel>& kernels, Planner planner)
    : memory_(device), multiprocessors_(multiprocessors) {
  for (const Kernel& kernel : kernels) planner(*this, kernel);
}

void Plan::add(Launch launch) {
  launch.previous = std::exchange(last_, static_cast<int>(launches_.size()));
  launch.aside = aside_;
  launch.joins = aside_ ? to_join_ : std::exchange(to_join_, {});
  std::erase(launch.joins, launch.previous);
  launches_.push_back(std::move(launch));
}

void Plan::join() {
  to_join_.insert(to_join_.end(), branch_ends_.begin(), branch_ends_.end());
  branch_ends_.clear();
}

float* Plan::temporary(std::size_t count) {
  if (aside_) return memory_.take(count);
  if (count > temporary_.size()) temporary_ = {memory_.take(count), count};
  return temporary_.data();
}

}  // namespace wattsplit::cuda
