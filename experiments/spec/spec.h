#pragma once

#include <filesystem>

#include "data/home/home_spec.h"
#include "support/json.h"

namespace wattsplit::experiments {

/// What the command line may change about a spec.
struct SpecOverrides {
  std::optional<std::filesystem::path> data_dir;
  Names models;                           ///< Keep only these.
  Names settings;                         ///< Each "a.b.c=JSON".
  std::optional<std::string> start_from;  ///< Relative to the current folder.
};

/// An experiment's description, checked, with its defaults filled in. docs/specs.md has the grammar.
struct Spec {
  Json json;
  std::string origin;   ///< Its file, for messages.
  Json given_models;    ///< As written, since some defaults depend on the data.
  MemoryTables tables;  ///< What its sources may name besides files.
  /// Goes on with a run that version 0.2.0 or earlier began. There, a share of the steps includes those without a
  /// reading, and a home without a zone is on UTC.
  bool by_first_rules = false;

  /// Throws InputError, with the file and the JSON path.
  static Spec read(const std::filesystem::path& file, const SpecOverrides& overrides = {});
  /// Sources are relative to `folder`, unless the spec or the overrides name another.
  static Spec from_json(Json json, const std::filesystem::path& folder, const SpecOverrides& overrides = {});

  Names targets() const { return json.at("targets"); }
  /// The spec's inputs, and then those of the model with these settings.
  Names inputs_of(const Json& settings) const;

  std::size_t home_count() const { return json.at("data").is_array() ? json.at("data").size() : 1; }
  const Json& home(std::size_t index) const {
    return json.at("data").is_array() ? json.at("data").at(index) : json.at("data");
  }
  Json& home(std::size_t index) { return json.at("data").is_array() ? json.at("data").at(index) : json.at("data"); }
  std::string home_name(std::size_t index) const {
    return home(index).value("name", fmt::format("home_{}", index + 1));
  }
  /// "FILE: data[1]", to open a message.
  std::string home_place(std::size_t index) const;
  HomeSpec home_spec(std::size_t index) const;
};

}  // namespace wattsplit::experiments
