#pragma once

// The one vocabulary of header words, in all its languages. The words are in data/vocabulary.json, under the names of
// the topics below. There, a * at either end of a word stands for the rest of a compound, as in "*einspeis*".

#include <string_view>

namespace wattsplit::inline data {

enum class Topic {
  // What a meter measures
  import,
  export_,  // NOLINT(readability-identifier-naming): `export` is a keyword.
  production,
  whole,    ///< Of a home.
  use,      ///< "Consumption", which may be a home's or a load's, and power or energy.
  general,  ///< Words that name no load in particular.
  net,
  appliance,
  phase,
  tariff,
  rate,  ///< Names a tariff only beside a direction, as in "Import night".
  // Its quantity
  energy,
  amount,
  power,
  reactive,
  apparent,
  weather,
  no_electricity,  ///< Even with a unit of power, as in "Price per kWh".
  other,
  gas,
  number,  ///< Of a meter or an account.
  // The other columns of a table
  time,
  hour,
  minute,
  start,
  end,
  aside,  ///< A time that is not the reading's own.
  unit,
  kind,
  zone,
  total,
};

/// True if the text holds one of the topic's words or phrases, in any letter case.
bool mentions(std::string_view text, Topic topic);

}  // namespace wattsplit::inline data
