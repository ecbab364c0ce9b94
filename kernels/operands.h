#pragma once

// Where a kernel's operands lie, for code that handles kernels without knowing what they compute.

#include <vector>

#include "kernels/kernel.h"

namespace wattsplit {

/// Whether two views share an element. Slices of one matrix that lie side by side do not.
bool overlap(const View& a, const View& b);

/// The rows and columns that all the groups of `windows` read, or that those of a product's C are written to.
View source_of(const Windows& windows, int groups);
View destination_of(const Matmul& op);

/// Null if the kernel makes no products.
Precision* precision_of(Kernel& kernel);

/// What one kernel reads and writes on its device.
struct Operands {
  std::vector<void*> pointers;        ///< Each of the kernel's fields that points into the device's memory.
  std::vector<View> results;          ///< What it writes alike on every back end.
  std::vector<View> private_results;  ///< What each back end writes in a layout of its own.

  explicit Operands(Kernel& kernel);

  template <class... T>
  void reads(T*&... fields) {
    (pointers.push_back(static_cast<void*>(&fields)), ...);
  }
  void writes(View& view) { writes(view.data, view); }
  void writes(float*& field, const View& view) {
    reads(field);
    if (view) results.push_back(view);
  }
};

}  // namespace wattsplit
