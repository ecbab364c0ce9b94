#include "kernels/cuda/fusion.h"

#include <algorithm>
#include <ranges>

#include "kernels/operands.h"

namespace wattsplit::cuda {
namespace {

bool conflict(const Access& a, const Access& b) { return (a.writes || b.writes) && overlap(a.view, b.view); }

/// Whether each row of one meets only the same row of the other.
bool same_rows(const View& a, const View& b) {
  const int64_t apart = b.data - a.data;
  const int64_t span = std::max<int64_t>(a.columns, apart + b.columns) - std::min<int64_t>(0, apart);
  return a.rows == b.rows && (a.rows == 1 || (a.stride == b.stride && span <= a.stride));
}

/// Whether a barrier within each block is enough to put two accesses in order.
bool stays_within_blocks(const Access& earlier, const Access& later, bool in_strips) {
  if (!conflict(earlier, later)) return true;
  if (!earlier.by_rows || !later.by_rows || !same_rows(earlier.view, later.view)) return false;
  if (in_strips && (earlier.view.data != later.view.data || earlier.view.columns != later.view.columns)) return false;
  // A block may read its neighbours' rows only after it has made them itself, and if nothing changes them again.
  return earlier.with_halo || later.with_halo ? earlier.with_halo && earlier.writes && !later.writes : true;
}

bool all_stay_within_blocks(const std::vector<Access>& accesses, std::size_t first_new, bool in_strips) {
  for (std::size_t later = first_new; later < accesses.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (!stays_within_blocks(accesses[earlier], accesses[later], in_strips)) return false;
    }
  }
  return true;
}

bool groups_side_by_side(int groups, int64_t apart, int columns) { return groups == 1 || apart == columns; }

std::vector<Access> accesses_of(const PlannedProduct& product, const std::optional<Halo>& halo) {
  const Matmul& op = product.op;
  const bool a_by_rows = halo && product.tiled.column_tiles.value() == 1 &&
                         groups_side_by_side(op.groups, op.a.group_stride, op.a.channels);
  const View bias{const_cast<float*>(op.bias), 1, op.groups * op.c.columns};
  return {{.view = source_of(op.a, op.groups), .by_rows = a_by_rows, .with_halo = a_by_rows && !op.a.plain()},
          {.view = source_of(op.b, op.groups), .by_rows = false},
          {.view = bias, .by_rows = false},
          {.view = destination_of(op),
           .writes = true,
           .by_rows = groups_side_by_side(op.groups, op.c_group_stride, op.c.columns)},
          {.view = op.column_sums, .writes = true, .by_rows = false}};
}

/// Going back from the product, a stage whose result is wanted with a halo wants its own inputs with one.
void spread_halo(std::vector<PlannedStage>& stages, const Access& input) {
  std::vector<Access> wanted{input};
  for (PlannedStage& stage : std::views::reverse(stages)) {
    const auto feeds = [&](const Access& access) { return access.repeatable && conflict(std::vector{access}, wanted); };
    if (std::ranges::none_of(stage.accesses, feeds)) continue;
    for (Access& access : stage.accesses) {
      access.with_halo = access.repeatable || (access.by_rows && !access.writes);
      if (access.with_halo && !access.writes) wanted.push_back(access);
    }
  }
}

}  // namespace

bool conflict(const std::vector<Access>& some, const std::vector<Access>& others) {
  return std::ranges::any_of(some, [&](const Access& a) {
    return std::ranges::any_of(others, [&](const Access& b) { return conflict(a, b); });
  });
}

bool PlannedStage::with_halo() const { return std::ranges::any_of(accesses, &Access::with_halo); }

bool PlannedPass::has_room() const { return before.size() + after.size() + tail.size() + 2 <= kMostStages; }

std::vector<Access> PlannedPass::body_accesses() const {
  std::vector<Access> all;
  for (const PlannedStage& stage : before) all.append_range(stage.accesses);
  if (product) all.append_range(accesses_of(*product, halo()));
  for (const PlannedStage& stage : after) all.append_range(stage.accesses);
  return all;
}

std::vector<Access> PlannedPass::tail_accesses() const {
  std::vector<Access> all;
  for (const PlannedStage& stage : tail) all.append_range(stage.is_sum() ? stage.tail_accesses : stage.accesses);
  return all;
}

std::optional<Halo> PlannedPass::halo() const {
  const Windows& a = product->op.a;
  if (product->op.transpose == Transpose::a || a.stride != 1 || a.spacing != 1 || a.in_steps != a.out_steps) return {};
  const int rows = product->tiled.tiling.rows, apart = std::abs(a.dilation), span = (a.taps - 1) * apart;
  const int first = std::min(a.offset, a.offset + (a.taps - 1) * a.dilation);
  if (first > 0 || first + span < 0) return {};
  if (apart <= rows || a.taps == 1) return Halo{first, rows + span};
  if (first % apart != 0 || a.taps * rows > Halo::kMostRows) return {};
  return Halo{first, a.taps * rows, apart - rows, ceil_div(1 << Halo::kShift, rows)};
}

bool PlannedPass::try_stage(const PlannedStage& stage) {
  if (stage.rows != rows() || !has_room() || conflict(stage.accesses, tail_accesses())) return false;
  if (product) {
    const Matmul& op = product->op;
    const bool fits_strips = !stage.needs_whole_rows && stage.columns == op.groups * op.c.columns;
    if (product->tiled.parts.count > 1 || (strips() > 1 && !fits_strips)) return false;
  }
  std::vector<Access> all = body_accesses();
  const std::size_t first_new = all.size();
  all.append_range(stage.accesses);
  if (!all_stay_within_blocks(all, first_new, strips() > 1)) return false;
  (product ? after : before).push_back(stage);
  if (stage.is_sum()) tail.push_back(stage);
  return true;
}

bool PlannedPass::try_product(const PlannedProduct& next) {
  const Matmul& op = next.op;
  if (product || !tail.empty() || op.c.rows != rows() || next.tiled.parts.count > 1) return false;
  const auto fits_strips = [&](const PlannedStage& stage) {
    return next.tiled.column_tiles.value() == 1 && stage.columns == op.groups * op.a.channels;
  };
  if (next.strips() > 1 && !std::ranges::all_of(before, fits_strips)) return false;
  PlannedPass fused{before, next};
  const Access input = accesses_of(next, fused.halo()).front();
  if (input.with_halo) spread_halo(fused.before, input);
  if (!all_stay_within_blocks(fused.body_accesses(), 0, next.strips() > 1)) return false;
  *this = std::move(fused);
  return true;
}

}  // namespace wattsplit::cuda
