#include "tests/data/files.h"

#include <archive.h>
#include <archive_entry.h>

namespace wattsplit {
namespace {

std::string packed(const std::map<std::string, std::string>& members, int format, int filter) {
  std::string bytes(1 << 20, '\0');
  std::size_t used = 0;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  archive_write_add_filter(writer.get(), filter);
  archive_write_set_format(writer.get(), format);
  archive_write_open_memory(writer.get(), bytes.data(), bytes.size(), &used);
  for (const auto& [name, text] : members) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_write_header(writer.get(), entry.get());
    archive_write_data(writer.get(), text.data(), text.size());
  }
  archive_write_close(writer.get());
  return bytes.substr(0, used);
}

}  // namespace

std::string gzipped(std::string_view text) {
  return packed({{"data", std::string(text)}}, ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP);
}

std::string zipped(const std::map<std::string, std::string>& members) {
  return packed(members, ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE);
}

}  // namespace wattsplit
