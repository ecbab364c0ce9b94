#include "data/formats/hdf5.h"

#include <blosc.h>
#include <hdf5.h>

#include <bit>

#include "data/formats/pickle.h"
#include "data/table/bytes.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr H5Z_filter_t kBloscFilter = 32001;
constexpr std::size_t kMaxChunkBytes = std::size_t{128} << 20;
constexpr hsize_t kMaxArrayLength = 64;

/// Closes any kind of handle.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id_); }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// An HDF5 filter: replaces a packed chunk by its contents and gives their size, or 0 on failure.
std::size_t unpack_blosc(unsigned flags, std::size_t, const unsigned*, std::size_t packed_size,
                         std::size_t* buffer_size, void** buffer) {
  std::size_t size = 0;
  if (!(flags & H5Z_FLAG_REVERSE) || blosc_cbuffer_validate(*buffer, packed_size, &size) < 0) return 0;
  void* contents = size > 0 && size <= kMaxChunkBytes ? H5allocate_memory(size, false) : nullptr;
  if (contents == nullptr) return 0;
  const bool unpacked = blosc_decompress_ctx(*buffer, contents, size, 1) == static_cast<int>(size);
  H5free_memory(unpacked ? *buffer : contents);
  if (!unpacked) return 0;
  *buffer = contents;
  return *buffer_size = size;
}

}  // namespace

Hdf5File::Hdf5File(std::filesystem::path file) : path_(std::move(file)) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path_, ignored)) {
    throw InputError("{}: HDF5 cannot be read inside an archive; unpack it first", path_.string());
  }
  const H5Z_class2_t blosc = {H5Z_CLASS_T_VERS, kBloscFilter, 0, 1, "blosc", nullptr, nullptr, unpack_blosc};
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  H5PLset_loading_state(0);
  H5Zregister(&blosc);
  file_ = checked(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), "it");
}

Hdf5File::~Hdf5File() { H5Fclose(file_); }

std::int64_t Hdf5File::checked(std::int64_t result, const std::string& object) const {
  if (result >= 0) return result;
  throw InputError(
      "{}: cannot read {}: the file is damaged, is not NILMTK's HDF5, or is packed with neither zlib nor Blosc",
      path_.string(), object);
}

std::vector<std::string> Hdf5File::children(const std::string& group) const {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t* link, void* data) -> herr_t {
    auto& found = *static_cast<std::vector<std::string>*>(data);
    if (link->type == H5L_TYPE_HARD) found.emplace_back(name);
    return found.size() > kMaxFiles ? -1 : 0;
  };
  checked(H5Literate_by_name(file_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names, H5P_DEFAULT),
          group);
  return names;
}

std::optional<std::string> Hdf5File::attribute(const std::string& object, const std::string& name) const {
  if (checked(H5Aexists_by_name(file_, object.c_str(), name.c_str(), H5P_DEFAULT), object) == 0) return std::nullopt;
  const Handle attribute(
      checked(H5Aopen_by_name(file_, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT), object));
  const Handle type(H5Aget_type(attribute));
  const Handle space(H5Aget_space(attribute));
  const bool is_one_string = H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0 &&
                             H5Sget_simple_extent_npoints(space) == 1 && H5Tget_size(type) <= kMaxPickleBytes;
  std::string bytes(is_one_string ? H5Tget_size(type) : 0, '\0');
  checked(is_one_string ? H5Aread(attribute, type, bytes.data()) : -1, fmt::format("{} of {}", name, object));
  return bytes;
}

std::size_t Hdf5File::rows(const std::string& table) const {
  const Handle data(checked(H5Dopen2(file_, table.c_str(), H5P_DEFAULT), table));
  const Handle space(H5Dget_space(data));
  const Handle type(H5Dget_type(data));
  const Handle settings(H5Dget_create_plist(data));
  hsize_t chunk_rows = 0;
  const bool is_table = H5Sget_simple_extent_ndims(space) == 1 && H5Pget_chunk(settings, 1, &chunk_rows) == 1 &&
                        chunk_rows * H5Tget_size(type) <= kMaxChunkBytes;
  return checked(is_table ? H5Sget_simple_extent_npoints(space) : -1, table);
}

Hdf5File::Rows Hdf5File::read(const std::string& table, const std::string& field, std::size_t element,
                              std::size_t first, std::size_t count) const {
  const Handle data(checked(H5Dopen2(file_, table.c_str(), H5P_DEFAULT), table));
  const Handle stored(H5Dget_type(data));
  checked(H5Tget_member_index(stored, "index"), table);
  const Handle array(H5Tget_member_type(stored, checked(H5Tget_member_index(stored, field.c_str()), table)));
  hsize_t length = 0;
  const bool is_array = H5Tget_array_ndims(array) == 1 && H5Tget_array_dims2(array, &length) == 1;
  checked(is_array && element < length && length <= kMaxArrayLength ? 0 : -1, table);

  // The library picks the two fields by name and converts them. A row in memory is 1 + length words of 8 bytes.
  const Handle doubles(H5Tarray_create2(H5T_NATIVE_DOUBLE, 1, &length));
  const Handle row_type(H5Tcreate(H5T_COMPOUND, 8 * (1 + length)));
  H5Tinsert(row_type, "index", 0, H5T_NATIVE_INT64);
  H5Tinsert(row_type, field.c_str(), 8, doubles);
  const hsize_t start = first;
  const hsize_t size = count;
  const Handle in_file(H5Dget_space(data));
  const Handle in_memory(H5Screate_simple(1, &size, nullptr));
  checked(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &start, nullptr, &size, nullptr), table);
  std::vector<std::int64_t> words(count * (1 + length));
  checked(H5Dread(data, row_type, in_memory, in_file, H5P_DEFAULT, words.data()), table);

  Rows rows;
  for (std::size_t at = 0; at < words.size(); at += 1 + length) {
    rows.index.push_back(words[at]);
    rows.values.push_back(std::bit_cast<double>(words[at + 1 + element]));
  }
  return rows;
}

}  // namespace wattsplit::inline data
