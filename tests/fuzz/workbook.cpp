#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>

#include "data/inspect.h"
#include "support/error.h"
#include "tests/fuzz/input_file.h"

namespace {

/// A mutated zip file fails its checksum before any of our code sees it. So the input is the parts, with a form feed
/// between them, and they are packed here.
std::string packed(std::string_view parts) {
  constexpr std::size_t kRoomForHeaders = 1 << 15;
  std::string bytes(2 * parts.size() + kRoomForHeaders, '\0');
  std::size_t used = 0;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  archive_write_set_format_zip(writer.get());
  archive_write_open_memory(writer.get(), bytes.data(), bytes.size(), &used);
  for (const char* name :
       {"xl/worksheets/0.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/strings.xml", "xl/styles.xml"}) {
    const std::string_view part = parts.substr(0, parts.find('\f'));
    parts.remove_prefix(std::min(part.size() + 1, parts.size()));
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), name);
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_write_header(writer.get(), entry.get());
    archive_write_data(writer.get(), part.data(), part.size());
  }
  archive_write_close(writer.get());
  return bytes.substr(0, used);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) try {
  const std::string workbook = packed({reinterpret_cast<const char*>(bytes), size});
  const wattsplit::InputFile file(reinterpret_cast<const std::uint8_t*>(workbook.data()), workbook.size());
  wattsplit::inspect({.file = file.path()});
  return 0;
} catch (const wattsplit::InputError&) {
  return 0;
}
