#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wattsplit {

struct Array {
  std::vector<int64_t> shape;
  std::vector<float> values;
};

using Arrays = std::map<std::string, Array>;

/// Throws InputError unless the array is there in that shape. An axis given as -1 may have any length.
const Array& find_array(const Arrays& arrays, const std::string& name, const std::vector<int64_t>& shape);

/// As find_array; also throws InputError if the array is empty, or holds a NaN or an infinity.
const Array& find_finite(const Arrays& arrays, const std::string& name, const std::vector<int64_t>& shape);

/// The safetensors format, for float32: the length of a JSON header in 8 little-endian bytes, the header, the data.
struct Safetensors {
  std::map<std::string, std::string> metadata;
  Arrays arrays;

  /// Throws InputError, naming the file, if it is damaged or of another format.
  static Safetensors read(const std::filesystem::path& path);
  /// Likewise from a file's bytes. The message names no file.
  static Safetensors parse(std::string_view bytes);
  std::string bytes() const;
  /// Writes the file whole or not at all.
  void write(const std::filesystem::path& path) const;
};

}  // namespace wattsplit
