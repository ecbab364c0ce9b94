#include "data/inspect.h"

#include <algorithm>

#include "data/home/survey.h"

namespace wattsplit::inline data {

Inspection inspect(Source source, const std::optional<std::string>& timezone) {
  source.columns.clear();
  return Survey(std::move(source), timezone, InDoubt::refuse).inspection();
}

std::vector<std::string> list_headers(const Source& source) {
  std::vector<Channel> channels = source.open()->channels();
  std::erase_if(channels, [](const Channel& channel) { return !channel.listed; });
  return headers_of(channels);
}

bool has_columns(const Source& source) {
  const std::shared_ptr<const Catalogue> catalogue = source.open();
  return std::ranges::all_of(source.columns, [&](const SourceColumn& column) {
    return std::ranges::none_of(column.headers, [&](const std::string& name) { return catalogue->find(name).empty(); });
  });
}

}  // namespace wattsplit::inline data
