#include "data/table/recording.h"

#include "data/table/layout.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

/// "°C" from "Temp (°C)".
std::string unit_in_brackets(std::string_view header) {
  const std::size_t open = header.find_last_of("([");
  if (open == std::string_view::npos || !(header.ends_with(')') || header.ends_with(']'))) return {};
  return std::string(header.substr(open + 1, header.size() - open - 2));
}

}  // namespace

Channel channel_for_header(const std::string& header, const std::string& below) {
  return {.header = header,
          .measure = measure_in_header(fmt::format("{} {}", header, below)),
          .unit = unit_in_header(below) ? unit_in_header(below) : unit_in_header(header),
          .other_unit = below.empty() ? unit_in_brackets(header) : below};
}

void describe(Channel& channel, const std::string& words, const std::string& unit) {
  channel.measure = measure_in_header(words + ' ' + unit);
  if (const std::optional<Unit> stated = unit_in_header(unit.empty() ? words : unit)) channel.unit = stated;
  if (unit.empty()) return;
  channel.other_unit = unit;
  if (!unit_in_header(unit) && is_electric(channel.measure)) channel.measure = Measure::other;
}

std::optional<std::size_t> Recording::find(std::string_view header) const {
  const std::vector<std::size_t> found = matching_headers(headers_of(channels), header);
  if (found.size() > 1) {
    throw InputError("{}: columns {} and {} are both called {}; rename one", place, found[0] + 1, found[1] + 1,
                     in_quotes(header));
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::vector<std::string> headers_of(std::span<const Channel> channels) {
  std::vector<std::string> headers;
  headers.reserve(channels.size());
  for (const Channel& channel : channels) headers.push_back(channel.header);
  return headers;
}

}  // namespace wattsplit::inline data
