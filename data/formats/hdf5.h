#pragma once

// The little of HDF5 that pandas' tables need, behind an interface that owns its handles.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace wattsplit::inline data {

/// Every call throws InputError, naming the file, if it is damaged. Objects are named by paths such as "/building1".
class Hdf5File {
 public:
  /// Data may be packed with zlib or Blosc. No plug-in is ever loaded.
  explicit Hdf5File(std::filesystem::path file);
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  ~Hdf5File();

  /// What the group holds itself: links to other places and other files are left out.
  std::vector<std::string> children(const std::string& group) const;
  /// The bytes of an attribute that is one string; nothing if there is no such attribute.
  std::optional<std::string> attribute(const std::string& object, const std::string& name) const;

  std::size_t rows(const std::string& table) const;

  /// Some rows of a table, with its "index" field and one element of an array field.
  struct Rows {
    std::vector<std::int64_t> index;
    std::vector<double> values;
  };
  Rows read(const std::string& table, const std::string& field, std::size_t element, std::size_t first,
            std::size_t count) const;

 private:
  /// Gives `result` back unless it is negative, which is how the library fails.
  std::int64_t checked(std::int64_t result, const std::string& object) const;

  std::filesystem::path path_;
  std::int64_t file_ = -1;
};

}  // namespace wattsplit::inline data
