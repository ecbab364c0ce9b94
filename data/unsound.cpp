#include "data/unsound.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "support/json.h"

namespace wattsplit::inline data {

void Unsound::add(Stretch stretch) {
  if (stretches.empty() || stretch.start > stretches.back().end) return stretches.push_back(stretch);
  stretches.back().end = std::max(stretches.back().end, stretch.end);
}

std::string Unsound::note() const {
  constexpr std::size_t kMostShown = 3;
  std::vector<std::string> spans;
  for (const Stretch& stretch : std::span(stretches).first(std::min(stretches.size(), kMostShown)))
    spans.push_back(fmt::format("{} to {}", format_time(stretch.start), format_time(stretch.end)));
  if (stretches.size() > kMostShown) spans.push_back(fmt::format("and {} more", stretches.size() - kMostShown));
  Seconds seconds = 0;
  for (const Stretch& stretch : stretches) seconds += stretch.length();
  const std::string length = seconds < kHour      ? format_duration(seconds)
                             : seconds < 3 * kDay ? fmt::format("{:.1f} hours", static_cast<double>(seconds) / kHour)
                                                  : fmt::format("{:.1f} days", static_cast<double>(seconds) / kDay);
  return fmt::format("{}. That is taken as missing, {} in all: {}{}{}", finding, length, fmt::join(spans, ", "),
                     advice.empty() ? "" : "; ", advice);
}

Json unsound_json(const std::vector<Unsound>& all) {
  Json list = Json::array();
  for (const Unsound& unsound : all) {
    for (const Stretch& stretch : unsound.stretches)
      list.push_back(
          {{"cause", unsound.cause}, {"start", format_time(stretch.start)}, {"end", format_time(stretch.end)}});
  }
  return list;
}

void add_unsound(Unsound unsound, std::vector<Unsound>& all, std::vector<std::string>& notes) {
  if (unsound.stretches.empty()) return;
  notes.push_back(unsound.note());
  all.push_back(std::move(unsound));
}

}  // namespace wattsplit::inline data
