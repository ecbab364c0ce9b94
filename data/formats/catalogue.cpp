#include "data/formats/catalogue.h"

#include <algorithm>

#include "data/formats/houses.h"
#include "data/table/text.h"
#include "support/error.h"
#include "support/names.h"

namespace wattsplit::inline data {

Catalogue::Catalogue(const Source& source) : recordings_(open_recordings(source)), channels_(recordings_[0]->channels) {
  for (const auto& recording : std::span(recordings_).subspan(1)) {
    const std::vector<std::string> known = headers_of(channels_);
    for (const Channel& channel : recording->channels) {
      const std::vector<std::size_t> same = matching_headers(known, channel.header);
      if (same.empty()) {
        channels_.push_back(channel);
      } else if (channels_[same[0]].unit != channel.unit) {
        throw InputError("{}: {} has another unit than in the files before; {}", recording->place,
                         in_quotes(channel.header), advice_to_part(source));
      } else {
        channels_[same[0]].listed |= channel.listed;
        channels_[same[0]].stamps_end |= channel.stamps_end;  // A file of part of a day may not show it.
      }
    }
  }
}

std::shared_ptr<const Catalogue> OpenFiles::open(const Source& source) {
  if (source.catalogue) return source.catalogue;
  const auto how = [](const Source& s) {
    return std::tie(s.file, s.time, s.timezone, s.date_order, s.decimal, s.stamps, s.wall_clock_from, s.unit, s.dataset,
                    s.house, s.opened, s.memory);
  };
  const auto alike = std::ranges::find(opened_, how(source), how);
  if (alike != opened_.end()) return alike->catalogue;
  const std::shared_ptr<const Catalogue> catalogue = source.open();
  return opened_.emplace_back(source).catalogue = catalogue;
}

std::vector<Term> Catalogue::find(std::string_view name) const {
  const std::vector<std::string> headers = headers_of(channels_);
  // This comes first, since headers match whatever their hyphens.
  if (name.starts_with('-') && std::ranges::count(headers, name) == 0) {
    std::vector<Term> terms = name.starts_with("--") ? std::vector<Term>() : find(name.substr(1));
    for (Term& term : terms) term.sign = -1;
    return terms;
  }
  if (const std::vector<std::size_t> found = matching_headers(headers, name); !found.empty()) {
    recordings_[0]->find(name);  // Refuses a name that fits two columns.
    return {{found[0]}};
  }
  std::vector<Term> terms;
  for (const auto spelling : {simplified, usual_name}) {
    for (std::size_t i = 0; i < channels_.size(); ++i) {
      if (!channels_[i].label.empty() && spelling(channels_[i].label) == spelling(name)) terms.push_back({i});
    }
    if (!terms.empty()) break;
  }
  return terms;
}

std::vector<Term> Catalogue::terms(std::string_view name) const {
  if (std::vector<Term> terms = find(name); !terms.empty()) return terms;
  std::vector<std::string> names = headers_of(channels_);
  for (const Channel& channel : channels_) {
    if (!channel.label.empty()) names.push_back(channel.label);
  }
  const Recording& first = *recordings_[0];
  throw InputError("{}: there is no column {}; {}the nearest header is {}", first.place, in_quotes(name),
                   first.shares_times ? "" : "here each meter goes by its name, and ",
                   in_quotes(nearest_name(name, names)));
}

}  // namespace wattsplit::inline data
