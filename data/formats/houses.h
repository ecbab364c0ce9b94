#pragma once

// Houses and appliances, as the data sets number and name them.

#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "data/source.h"
#include "data/table/recording.h"

namespace wattsplit::inline data {

/// The number that the text starts with.
std::optional<int> whole_number(std::string_view text);
/// The number right after `prefix`, whatever the letter case: 2 from "CLEAN_House_2.csv" and "house".
std::optional<int> number_after(std::string_view text, std::string_view prefix);

/// The source's house, or the only one. Throws InputError, listing the houses, if that leaves a choice or none.
int choose_house(const Source& source, const std::set<int>& houses);

/// One name for each thing that data sets and people name in several ways: "fridge" for "Refrigerator", "mains" for
/// "aggregate". Any other comes back in lower case, with underscores between its words.
std::string usual_name(std::string_view label);

/// Makes each channel's header its label, with its number after it if the label is shared.
void name_by_labels(std::span<Channel> channels, std::span<const int> numbers);

}  // namespace wattsplit::inline data
