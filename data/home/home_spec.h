#pragma once

// A home's entry in a spec: where its readings are, and which columns are made from others.

#include <filesystem>
#include <set>

#include "data/frame.h"
#include "data/source.h"
#include "data/time/holidays.h"
#include "support/json_fwd.h"
#include "support/names.h"

namespace wattsplit::inline data {

/// A sum of columns, or the reactive power from apparent and active.
struct DerivedColumn {
  std::string name;
  Names operands;
  bool reactive = false;
};

/// One of a home's `sources`. The columns named in `power` are power, as are those that the entry itself marks so.
Source source_from(const Json& entry, std::set<std::string> power, const std::filesystem::path& data_dir);

/// A file that a command was given, with the reading `options` under a source's keys.
Source source_from_options(const std::filesystem::path& file, const Json& options);

struct HomeSpec {
  Home home;
  Holidays holidays;
  std::vector<DerivedColumn> derived;
  std::vector<Day> exclude;  ///< See exclusions.h.

  /// `entry` has been checked against the schema. The mains, the `targets` and what is derived from count as power.
  HomeSpec(const Json& entry, const Names& targets, const std::filesystem::path& data_dir);

  /// Drops the columns and sources that `wanted` can do without. Throws InputError if one of them is not provided.
  void keep_only(const Names& wanted);

  bool is_power(const std::string& name) const;

  /// Reads the sources and adds the derived columns.
  Frame load() const;
};

}  // namespace wattsplit::inline data
