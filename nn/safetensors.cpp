#include "nn/safetensors.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "support/error.h"
#include "support/files.h"
#include "support/json.h"

namespace wattsplit {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t kMostBytes = std::size_t{4} << 30;
constexpr uint64_t kMostHeaderBytes = 16 << 20;

Array parse_array(const std::string& name, const Json& entry, std::string_view data) {
  if (entry.at("dtype") != "F32") throw InputError("'{}' holds {}, not F32", name, entry.at("dtype").dump());
  Array array{entry.at("shape")};
  const auto [begin, end] = entry.at("data_offsets").get<std::pair<uint64_t, uint64_t>>();
  if (end > data.size()) throw InputError("it is cut short: '{}' ends at byte {} of {}", name, end, data.size());
  double bytes = sizeof(float);
  for (const int64_t axis : array.shape) bytes *= static_cast<double>(static_cast<uint64_t>(axis));
  if (begin > end || bytes != static_cast<double>(end - begin))
    throw InputError("the size of '{}' does not fit its shape", name);
  array.values.resize((end - begin) / sizeof(float));
  std::ranges::copy(data.substr(begin, end - begin), reinterpret_cast<char*>(array.values.data()));
  return array;
}

}  // namespace

Safetensors Safetensors::parse(std::string_view bytes) {
  uint64_t header_size = 0;
  if (bytes.size() <= sizeof header_size) throw InputError("it is cut short at {} bytes", bytes.size());
  std::memcpy(&header_size, bytes.data(), sizeof header_size);
  bytes.remove_prefix(sizeof header_size);
  if (header_size > kMostHeaderBytes || bytes[0] != '{') throw InputError("it does not start with a header");
  if (header_size > bytes.size()) throw InputError("it is cut short inside its header");
  const Json header = parse_json(bytes.substr(0, header_size));
  Safetensors file;
  std::size_t total = 0;
  for (const auto& [name, entry] : header.items()) {
    if (name == "__metadata__") {
      entry.get_to(file.metadata);
      continue;
    }
    total += (file.arrays[name] = parse_array(name, entry, bytes.substr(header_size))).values.size() * sizeof(float);
    if (total > bytes.size()) throw InputError("its arrays overlap");
  }
  return file;
}

const Array& find_array(const Arrays& arrays, const std::string& name, const std::vector<int64_t>& shape) {
  const auto found = arrays.find(name);
  if (found == arrays.end()) throw InputError("the array '{}' is missing", name);
  if (!std::ranges::equal(shape, found->second.shape,
                          [](int64_t want, int64_t has) { return want < 0 || want == has; })) {
    throw InputError("the array '{}' has the shape {}, not {}", name, found->second.shape, shape);
  }
  return found->second;
}

const Array& find_finite(const Arrays& arrays, const std::string& name, const std::vector<int64_t>& shape) {
  const Array& array = find_array(arrays, name, shape);
  if (array.values.empty()) throw InputError("the array '{}' is empty", name);
  if (!std::ranges::all_of(array.values, [](float value) { return std::isfinite(value); })) {
    throw InputError("the array '{}' holds a value that is not finite", name);
  }
  return array;
}

Safetensors Safetensors::read(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, kMostBytes);
  return in_context(path.string() + ": not a whole safetensors file", [&] { return parse(bytes); });
}

std::string Safetensors::bytes() const {
  Json header{{"__metadata__", metadata}};
  std::size_t offset = 0;
  for (const auto& [name, array] : arrays) {
    const std::size_t end = offset + array.values.size() * sizeof(float);
    header[name] = {{"dtype", "F32"}, {"shape", array.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump();
  text.append((8 - text.size() % 8) % 8, ' ');  // Aligns the data for readers that map the file.
  const uint64_t header_size = text.size();

  std::string all(reinterpret_cast<const char*>(&header_size), sizeof header_size);
  all.reserve(all.size() + text.size() + offset);
  all += text;
  for (const auto& [name, array] : arrays)
    all.append(reinterpret_cast<const char*>(array.values.data()), array.values.size() * sizeof(float));
  return all;
}

void Safetensors::write(const std::filesystem::path& path) const { write_file(path, bytes()); }

}  // namespace wattsplit
