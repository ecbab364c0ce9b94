#pragma once

#include <string_view>
#include <vector>

#include "data/formats/formats.h"

namespace wattsplit::inline data {

/// A channel, as one term of a sum.
struct Term {
  std::size_t channel = 0;
  float sign = 1;
};

/// The channels of all a source's files, and the ways to name them.
class Catalogue {
 public:
  explicit Catalogue(const Source& source);

  const Recordings& recordings() const { return recordings_; }
  /// Each once, however many files have it.
  const std::vector<Channel>& channels() const { return channels_; }

  /// What one of SourceColumn::headers stands for: the channel with that header, or else all with that label, however
  /// it is spelled; or else, after a "-", the same subtracted. Empty if nothing.
  std::vector<Term> find(std::string_view name) const;
  /// Likewise, but throws InputError instead, naming the nearest header.
  std::vector<Term> terms(std::string_view name) const;
  /// The first of those terms' channels.
  const Channel& channel(std::string_view name) const { return channels_[terms(name)[0].channel]; }

 private:
  Recordings recordings_;
  std::vector<Channel> channels_;
};

/// Opens each file once, for all the sources that read it alike.
class OpenFiles {
 public:
  /// Throws InputError on bad input.
  std::shared_ptr<const Catalogue> open(const Source& source);

 private:
  std::vector<Source> opened_;
};

}  // namespace wattsplit::inline data
