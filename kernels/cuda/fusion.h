#pragma once

// Which kernels may share a pass (pass.h). The blocks of a launch cannot wait for each other, so the rule is that no
// block may touch what another writes.

#include <optional>
#include <string>
#include <vector>

#include "kernels/cuda/pass.h"

namespace wattsplit::cuda {

/// Some memory that a stage or a product touches.
struct Access {
  View view;
  bool writes = false;
  bool by_rows = true;      ///< A block touches only its own rows. Otherwise any block may touch any of it.
  bool repeatable = false;  ///< Two blocks may both make this write, since they would write the same values.
  bool with_halo = false;   ///< A block also touches the rows that its convolution reads.
};

struct PlannedStage {
  StageOp op;
  const char* name;
  int rows;
  int columns;
  std::vector<Access> accesses;
  std::vector<Access> tail_accesses;  ///< Those of a sum's last step. Other stages have none.
  bool needs_whole_rows = false;

  bool is_sum() const { return !tail_accesses.empty(); }
  /// So small that one block can do it all.
  bool is_scalar() const { return !is_sum() && rows == 1 && columns <= kPassThreads; }
  bool with_halo() const;
};

struct PlannedProduct {
  Matmul op;
  Product tiled;

  int strips() const { return op.groups * tiled.column_tiles.value(); }
};

bool conflict(const std::vector<Access>& some, const std::vector<Access>& others);

/// A pass while it is being put together. Each `try_` either takes the kernel in, or changes nothing.
struct PlannedPass {
  std::vector<PlannedStage> before;
  std::optional<PlannedProduct> product;
  std::vector<PlannedStage> after;
  std::vector<PlannedStage> tail;  ///< The sums again, and scalar stages.

  bool try_stage(const PlannedStage& stage);
  bool try_product(const PlannedProduct& next);

  int rows() const { return product ? product->op.c.rows : before.front().rows; }
  int strips() const { return product ? product->strips() : 1; }
  bool has_room() const;
  /// Whether its tail can take scalar stages, which must follow every block.
  bool takes_scalars() const { return strips() == 1 && has_room() && (!product || product->tiled.parts.count == 1); }
  std::vector<Access> body_accesses() const;
  std::vector<Access> tail_accesses() const;
  /// The rows that a block's product reads, if they are its own and some near them.
  std::optional<Halo> halo() const;
};

}  // namespace wattsplit::cuda
