#pragma once

// Finding the mains among a file's columns, for every command. Names narrow the choice before the file is read, so
// that one pass serves both to choose and to load.

#include <span>

#include "data/formats/catalogue.h"
#include "data/home/readings.h"

namespace wattsplit::inline data {

/// What to do if several columns could be the mains.
enum class InDoubt {
  refuse,
  take_largest,  ///< No part uses more than the whole. It is for a spec, which its user will read and correct.
};

/// The catalogue's channels that could be the mains, by their names. `taken` are those that hold something else.
std::vector<std::size_t> mains_candidates(const Catalogue& catalogue, std::span<const std::size_t> taken = {});

/// Of the candidates, once they are read: those whose sum is the mains. They are the ones that the format or their
/// names mark as the whole; else the one that is the sum of the others; else the file's only meter. Throws InputError,
/// naming the candidates, if there is none or doubt.
std::vector<ChannelReadings*> find_mains(const Source& source, std::vector<ChannelReadings*> candidates,
                                         InDoubt in_doubt = InDoubt::refuse);

/// Likewise for columns of exports or of production: those whose sum is the whole, or none if that is in doubt.
std::vector<ChannelReadings*> find_whole(std::vector<ChannelReadings*> columns);

/// Says what was taken, and in which unit if that was a guess.
std::string note_on_mains(const Source& source, std::span<ChannelReadings* const> mains);

/// The headers in quotes, the first few if they are many.
std::string join_headers(std::span<ChannelReadings* const> columns, std::string_view separator);

}  // namespace wattsplit::inline data
