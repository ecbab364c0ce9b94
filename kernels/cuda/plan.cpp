#include "kernels/cuda/plan.h"

#include <algorithm>
#include <utility>

#include "kernels/operands.h"

namespace wattsplit::cuda {
namespace {

double multiply_adds(const Matmul& op) { return 1.0 * op.c.size() * op.groups * op.depth(); }

}  // namespace

template <>
void run(Plan& plan, const Matmul& op) {
  plan.add(op);
}

template <>
void run(Plan& plan, const Join& /*op*/) {
  plan.join();
}

void plan_as_shipped(Plan& plan, const Kernel& kernel) {
  std::visit([&](const auto& op) { run(plan, op); }, kernel);
}

Plan::Plan(Device& device, const GpuTraits& gpu, const std::vector<Kernel>& kernels, Planner planner)
    : memory_(device), gpu_(gpu) {
  for (const Kernel& kernel : kernels) planner(*this, kernel);
  join();
}

void Plan::add(Launch launch) {
  launch_waiting();
  launch.previous = std::exchange(last_, static_cast<int>(launches_.size()));
  launch.aside = aside_;
  launch.describe("kernel " + std::to_string(reinterpret_cast<uintptr_t>(launch.function)));
  launch.joins = aside_ ? to_join_ : std::exchange(to_join_, {});
  std::erase(launch.joins, launch.previous);
  launches_.push_back(std::move(launch));
}

void Plan::add(const PlannedStage& stage) {
  if (stage.is_scalar() && !waiting_.empty()) return add_scalar(stage);
  if (!waiting_.empty() && waiting_.back().try_stage(stage)) return;
  waiting_.push_back({.before = {stage}});
  if (stage.is_sum()) waiting_.back().tail.push_back(stage);
}

// A tail costs a microsecond, and ends its pass. So a scalar stage goes back to an earlier tail if nothing is in the
// way.
void Plan::add_scalar(const PlannedStage& stage) {
  PlannedPass* chosen = nullptr;
  for (auto pass = waiting_.rbegin(); pass != waiting_.rend(); ++pass) {
    const bool has_tail = !pass->tail.empty();
    if (pass->takes_scalars() && (has_tail || pass == waiting_.rbegin())) chosen = &*pass;
    if ((has_tail && chosen == &*pass) || conflict(stage.accesses, pass->body_accesses()) ||
        conflict(stage.accesses, pass->tail_accesses()))
      break;
  }
  chosen != nullptr ? chosen->tail.push_back(stage) : waiting_.push_back({.before = {stage}});
}

Arithmetic Plan::arithmetic_for(Precision precision) const {
  if (!gpu_.has_tensor_cores()) return Arithmetic::plain;
  if (precision == Precision::float32) return for_float32_;
  return precision == Precision::tf32 ? Arithmetic::tf32 : Arithmetic::bfloat16;
}

void Plan::add(const Matmul& op) {
  const Arithmetic arithmetic = arithmetic_for(op.precision);
  if (op.deferred) return deferred_.emplace_back(op, arithmetic), void();
  PlannedProduct product{op, tile_product(op, gpu_, arithmetic, gpu_.multiprocessors, false)};
  Parts& parts = product.tiled.parts;
  if (parts.count > 1) parts.data = temporary(parts.count * parts.part_size());
  if (waiting_.empty() || !waiting_.back().try_product(product)) waiting_.push_back({.product = product});
  if (parts.count > 1) add_up_parts(*this, {product.tiled});
}

Parts Plan::multiply_in_parts(const Matmul& op) {
  PlannedProduct product{op, tile_product(op, gpu_, arithmetic_for(op.precision), gpu_.multiprocessors, true)};
  Parts& parts = product.tiled.parts;
  parts.data = temporary(parts.count * parts.part_size());
  launch_planned(*this, {.product = product});
  return parts;
}

bool Plan::is_being_written(const View& view) {
  launch_waiting();
  if (last_ < 0) return false;
  const std::optional<std::vector<View>>& writes = launches_[last_].writes;
  return !writes || std::ranges::any_of(*writes, [&](const View& written) { return overlap(written, view); });
}

void Plan::launch_waiting() {
  for (PlannedPass& pass : std::exchange(waiting_, {})) launch_planned(*this, std::move(pass));
}

// Nothing waits for these, so they need no launch each. They divide the GPU in proportion to their work.
void Plan::launch_deferred() {
  double all_work = 0;
  for (const auto& [op, arithmetic] : deferred_) all_work += multiply_adds(op);
  std::vector<PlannedProduct> products;
  std::vector<Product> in_parts;
  for (const auto& [op, arithmetic] : std::exchange(deferred_, {})) {
    const int share = std::max(4, static_cast<int>(gpu_.multiprocessors * multiply_adds(op) / all_work));
    Product& tiled = products.emplace_back(PlannedProduct{op, tile_product(op, gpu_, arithmetic, share, false)}).tiled;
    if (tiled.parts.count > 1) {
      tiled.parts.data = memory_.take(tiled.parts.count * tiled.parts.part_size());
      in_parts.push_back(tiled);
    }
    if (products.size() == kMostProducts) launch_side_by_side(*this, std::exchange(products, {}));
  }
  if (!products.empty()) launch_side_by_side(*this, products);
  if (!in_parts.empty()) add_up_parts(*this, in_parts);
}

void Plan::fork_deferred() {
  if (deferred_.empty()) return;
  launch_waiting();
  const int fork = last_;
  aside_ = true;
  launch_deferred();
  aside_ = false;
  branch_ends_.push_back(std::exchange(last_, fork));
}

void Plan::join() {
  launch_waiting();
  launch_deferred();
  to_join_.append_range(std::exchange(branch_ends_, {}));
}

float* Plan::temporary(std::size_t count) {
  if (count > temporary_.size()) temporary_ = {memory_.take(count), count};
  return temporary_.data();
}

Program PlannedDevice::compile(std::vector<Kernel> kernels) {
  const std::shared_ptr<Plan> planned = plan(kernels);
  return [planned, program = replay(planned->launches())] { program(); };
}

std::set<std::string> PlannedDevice::variants_of(const std::vector<Kernel>& kernels) const {
  std::set<std::string> all;
  for (Launch& launch : launches_of(gpu_, kernels, planner_)) all.merge(launch.variants);
  return all;
}

std::vector<Launch> launches_of(const GpuTraits& gpu, const std::vector<Kernel>& kernels, Planner planner) {
  const std::unique_ptr<Device> host = open_reference();
  return Plan(*host, gpu, kernels, planner).launches();
}

}  // namespace wattsplit::cuda
