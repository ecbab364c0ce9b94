// From a planned pass to its launch: the tables that the kernel reads, and a description for people and for the check.

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "kernels/cuda/plan.h"
#include "kernels/operands.h"

namespace wattsplit::cuda {
namespace {

/// How many of the windows' taps are not padding.
double share_inside(const Windows& windows) {
  if (windows.plain()) return 1;
  double inside = 0;
  for (int step = 0; step < windows.out_steps; ++step) {
    for (int tap = 0; tap < windows.taps; ++tap) inside += windows.find(0, 0, step, tap) != nullptr ? 1 : 0;
  }
  return inside / windows.out_steps / windows.taps;
}

void extend_name(Launch& launch, const std::string& part) {
  if (!launch.name.ends_with(part)) launch.name += (launch.name.empty() ? "" : ", ") + part;
}

void describe(Launch& launch, const PlannedProduct& product) {
  constexpr const char* kForms[] = {"A B", "A B'", "A' B"};
  constexpr const char* kArithmetics[] = {"plain", "split", "tf32", "bfloat16"};
  const Matmul& op = product.op;
  const Product& tiled = product.tiled;
  const Tiling& tiling = tiled.tiling;
  const char* form = kForms[static_cast<int>(op.transpose)];
  extend_name(launch, fmt::format("{} {}x{}x{}x{} in {}x{}x{}", form, op.groups, op.c.rows, op.c.columns, op.depth(),
                                  tiling.rows, tiling.columns, tiling.part_depth));
  const WarpShape& shape = kWarpShapes[tiling.shape];
  launch.variants.insert({fmt::format("{} product, {} by {} pieces", kArithmetics[static_cast<int>(tiled.arithmetic)],
                                      shape.down, shape.across),
                          fmt::format("product {}", form),
                          tiling.part_depth > tiling.chunk_depth ? "product in chunks" : "product in one chunk"});
  for (const Operand* operand : {&tiled.a, &tiled.b})
    launch.variants.insert(
        fmt::format("{} {}", operand->plain ? "matrix" : "windows", operand->in_quads ? "in quads" : "in floats"));
  if (tiling.flipped) launch.variants.insert("flipped product");
  if (tiled.adds_to_c) launch.variants.insert("product added to C");
  if (op.column_sums) launch.variants.insert("product with column sums");
  launch.useful_multiply_adds += share_inside(op.a) * op.c.size() * op.groups * op.depth();
  launch.tiled_multiply_adds += tiled_multiply_adds(tiled);
}

/// Lays out the stages of one pass in turn.
class StageTable {
 public:
  StageTable(Plan& plan, const Pass& pass) : plan_(&plan), pass_(&pass) {}

  /// `window` is how many of a stage's columns one block takes, and `period` how many each group has; 0 for all.
  void add_all(const std::vector<PlannedStage>& planned, int window, int period, bool in_tail) {
    unfinished_.clear();  // The kernel has barriers around the product, and before the tail.
    first_thread_ = 0;
    for (const PlannedStage& stage : planned) add(stage, window > 0 ? window : stage.columns, period, in_tail);
  }

  std::vector<Stage> stages;
  Launch description{};

 private:
  void add(const PlannedStage& planned, int window, int period, bool in_tail) {
    Stage stage{.kind = static_cast<int>(planned.op.index()),
                .in_quads = !in_tail && planned.columns % 4 == 0 && period % 4 == 0 &&
                            std::ranges::all_of(planned.accesses, allows_quads),
                .with_halo = planned.with_halo(),
                .merges = in_tail && planned.is_sum(),
                .columns = planned.columns};
    std::visit([&](const auto& op) { std::memcpy(stage.op, &op, sizeof op); }, planned.op);
    if (stage.merges && planned.needs_whole_rows) window = 1;
    stage.across = Divisor(std::min(kPassThreads, stage.in_quads ? window / 4 : window));
    const int rows = stage.merges      ? pass_->row_tiles
                     : in_tail         ? 1
                     : stage.with_halo ? pass_->halo.count
                                       : pass_->tile_rows;
    stage.lanes = std::min(rows, kPassThreads / stage.across.value());

    // Sums share one piece of shared memory, and use every thread.
    const std::vector<Access>& accesses = stage.merges ? planned.tail_accesses : planned.accesses;
    stage.barrier = conflict(accesses, unfinished_) || (planned.is_sum() && follows_sum_);
    follows_sum_ = planned.is_sum() || (follows_sum_ && !stage.barrier);
    if (stage.barrier) unfinished_.clear(), first_thread_ = 0;
    unfinished_.append_range(accesses);
    stage.first_thread = planned.is_sum() ? 0 : first_thread_;
    first_thread_ = (first_thread_ + round_up(stage.lanes * stage.across.value(), kWarp)) % kPassThreads;

    if (stage.merges) {
      stage.partials = partials_[merged_++];
    } else if (planned.is_sum()) {
      stage.partials = partials_.emplace_back(
          plan_->memory().take<Pair>(int64_t{pass_->row_tiles} * (planned.needs_whole_rows ? 1 : planned.columns)));
    }
    stages.push_back(stage);
    if (stage.merges) return;
    extend_name(description, planned.name);
    description.variants.insert(fmt::format("{} in {}", planned.name, stage.in_quads ? "quads" : "floats"));
    if (stage.with_halo) description.variants.insert(pass_->halo.gap > 0 ? "halo in stretches" : "halo");
  }

  /// A scalar is loaded as one, whatever the rest does.
  static bool allows_quads(const Access& access) {
    const View& view = access.view;
    return (!access.by_rows && view.size() == 1) || quad_aligned(view.data, view.stride);
  }

  Plan* plan_;
  const Pass* pass_;
  std::vector<Access> unfinished_;  ///< Since the last barrier.
  int first_thread_ = 0;
  bool follows_sum_ = false;
  std::vector<Pair*> partials_;
  std::size_t merged_ = 0;
};

/// Without a product, a block takes enough rows to give each thread a quad. Sums want few blocks, for a short tail.
int rows_of_a_block(const PlannedPass& planned, const GpuTraits& gpu) {
  const int widest = std::ranges::max(planned.before, {}, &PlannedStage::columns).columns;
  const int blocks = gpu.multiprocessors * (planned.tail.empty() ? 2 : 1);
  return std::max({1, kPassThreads / ceil_div(widest, 4), ceil_div(planned.rows(), blocks)});
}

void finish(Plan& plan, const Launch& description, std::vector<View> writes) {
  Launch& launch = plan.last();
  launch.name = description.name;
  launch.variants = description.variants;
  launch.writes = std::move(writes);
  launch.useful_multiply_adds = description.useful_multiply_adds;
  launch.tiled_multiply_adds = description.tiled_multiply_adds;
}

}  // namespace

void launch_planned(Plan& plan, PlannedPass planned) {
  std::vector<View> writes;
  for (const auto& accesses : {planned.body_accesses(), planned.tail_accesses()}) {
    for (const Access& access : accesses) {
      if (access.writes) writes.push_back(access.view);
    }
  }
  std::optional<PlannedProduct>& product = planned.product;
  Pass pass{.rows = planned.rows(), .in_strips = planned.strips() > 1};
  pass.tile_rows = std::min(pass.rows, product ? product->tiled.tiling.rows : rows_of_a_block(planned, plan.gpu()));
  pass.row_tiles = ceil_div(pass.rows, pass.tile_rows);
  if (product) {
    const View b = source_of(product->op.b, product->op.groups);
    product->tiled.early_b =
        !plan.is_being_written(b) && std::ranges::none_of(writes, [&](const View& view) { return overlap(view, b); });
    pass.products = plan.memory().upload<Product>(std::span(&product->tiled, 1));
    pass.product_count = 1;
    pass.halo = planned.halo().value_or(Halo{});
  }

  StageTable table(plan, pass);
  const int inputs = pass.in_strips ? product->op.a.channels : 0, outputs = pass.in_strips ? product->op.c.columns : 0;
  const int tile_columns = pass.in_strips ? std::min(outputs, product->tiled.tiling.columns) : 0;
  table.add_all(planned.before, inputs, inputs, false);
  pass.before = static_cast<int>(table.stages.size());
  if (product) describe(table.description, *product);
  table.add_all(planned.after, tile_columns, outputs, false);
  pass.body = static_cast<int>(table.stages.size());
  table.add_all(planned.tail, tile_columns, outputs, true);
  pass.all = static_cast<int>(table.stages.size());
  if (pass.all > 0) pass.stages = plan.memory().upload<Stage>(table.stages);
  if (pass.all > 0 && pass.in_strips) table.description.variants.insert("stages in strips");
  if (pass.all > pass.body) pass.tickets = plan.memory().zeros<unsigned>(planned.strips());

  const int working_bytes = std::max<int>(kSumBytes, product ? product->tiled.shared_floats * sizeof(float) : 0);
  launch_pass(plan, pass, product ? product->tiled.blocks() : pass.row_tiles,
              sizeof(Product) + pass.all * sizeof(Stage) + working_bytes);
  finish(plan, table.description, writes);
}

void launch_side_by_side(Plan& plan, const std::vector<PlannedProduct>& products) {
  Pass pass;
  Launch description{};
  std::vector<Product> table;
  std::vector<View> writes;
  int blocks = 0, shared_floats = 0;
  for (const PlannedProduct& product : products) {
    pass.first_blocks[pass.product_count++] = blocks;
    blocks += table.emplace_back(product.tiled).blocks();
    shared_floats = std::max(shared_floats, product.tiled.shared_floats);
    writes.insert(writes.end(), {destination_of(product.op), product.op.column_sums});
    describe(description, product);
  }
  pass.products = plan.memory().upload<Product>(table);
  launch_pass(plan, pass, blocks, sizeof(Product) + shared_floats * sizeof(float));
  finish(plan, description, writes);
}

}  // namespace wattsplit::cuda
