#pragma once

// What crosses between C++ and Python: settings and results as JSON text, and readings as NumPy arrays.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "data/frame.h"
#include "data/table/memory_table.h"
#include "experiments/spec/spec.h"
#include "python/core/task.h"

namespace wattsplit::python {

namespace nb = nanobind;

/// For all that may take long. Arguments are converted before the GIL is released, and results after it is back.
using Released = nb::call_guard<nb::gil_scoped_release>;

/// Row-major [times, names].
struct Readings {
  std::vector<Seconds> times;
  Names names;
  std::vector<float> values;
  std::string zone;  ///< The home's.

  /// At these rows of the grid.
  static Readings of(const Frame& frame, const Rows& rows, Names names, std::vector<float> values);
  /// Of some of the frame's columns.
  static Readings of(const Frame& frame, const Rows& rows, const Names& names);
};

inline Rows metered_rows(const Frame& frame) {
  return {static_cast<int64_t>(frame.span_begin), static_cast<int64_t>(frame.span_end)};
}

/// A result as JSON, as text and as a page.
using Report = std::tuple<std::string, std::string, std::string>;
Report make_report(const Json& json, const std::string& text, const std::string& html);

/// Bytes that are not UTF-8, as a file's header may have, become U+FFFD.
std::string valid_text(const std::string& text);
std::string json_text(const Json& json);

/// A source as a spec has it, and without its `columns` if none are given.
Source source_of(Json entry, const MemoryTables& tables);

void bind_crossing(nb::module_& module);
void bind_experiments(nb::module_& module);
void bind_models(nb::module_& module);
void bind_profiles(nb::module_& module);
void bind_readings(nb::module_& module);
void bind_search(nb::module_& module);

}  // namespace wattsplit::python
