#pragma once

#include "data/home/home_spec.h"
#include "models/model.h"
#include "support/json.h"

namespace wattsplit::inline models {

/// A model's file: its arrays, and in the header all that `predict` needs to make its inputs. docs/formats.md has the
/// layout.
struct SavedModel {
  static constexpr int kFormatVersion = 1;

  Json description;  ///< As the schema's "saved_model".
  std::unique_ptr<Model> model;
  /// It came with the program. Its `homes` then say nothing of files or zones, which were the training homes' own.
  bool shipped = false;

  /// A path that does not exist is taken for the name of a shipped model. Throws InputError, naming the file, if it is
  /// neither, damaged or from a later version.
  static SavedModel read(const std::filesystem::path& file);
  /// Likewise from a file's content. The message names no file.
  static SavedModel parse(const Safetensors& stored);
  /// Its file's content.
  Safetensors stored() const;

  Names inputs() const { return description.at("inputs"); }
  Seconds step() const { return *home(0).home.step; }
  Names targets() const { return description.at("targets"); }
  /// One of the homes of the spec that trained it, cut down to the columns that the inputs need.
  HomeSpec home(std::size_t index) const;
};

}  // namespace wattsplit::inline models
