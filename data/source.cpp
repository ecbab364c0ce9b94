#include "data/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "data/formats/catalogue.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

// In the order of the enum.
constexpr auto kDatasets = std::to_array<std::string_view>({"ukdale", "redd", "ampds2", "refit", "dataport", "nilmtk"});

}  // namespace

Dataset parse_dataset(std::string_view text) {
  const auto found = std::ranges::find(kDatasets, text);
  if (found == kDatasets.end()) {
    throw InputError("unknown data set {}; use one of {}", in_quotes(text), fmt::join(kDatasets, ", "));
  }
  return static_cast<Dataset>(found - kDatasets.begin());
}

std::string_view dataset_name(Dataset dataset) { return kDatasets[static_cast<std::size_t>(dataset)]; }

std::shared_ptr<const Catalogue> Source::open() const {
  return catalogue ? catalogue : std::make_shared<Catalogue>(*this);
}

std::string Source::setting(std::string_view key) const {
  if (wording == Wording::keys) return fmt::format("\"{}\"", key);
  std::string flag = fmt::format("--{}", key);
  std::ranges::replace(flag, '_', '-');
  return key == "timezone" ? zone_flag : flag;
}

std::string Source::advice(std::string_view key, std::string_view value) const {
  return wording == Wording::keys ? fmt::format("set {} to {}", setting(key), value)
                                  : fmt::format("give {} {}", setting(key), value);
}

std::string Source::naming(std::string_view name, std::string_view header) const {
  return wording == Wording::keys ? fmt::format(R"("columns": {{"{}": "{}"}})", name, header)
                                  : fmt::format("--column {}={}", name, header);
}

void Source::look_in(const MemoryTables& tables) {
  const auto found = tables.find(file.filename().string());
  if (found != tables.end()) file = found->first, memory = found->second;
}

}  // namespace wattsplit::inline data
