#include "data/power/units.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

// In the order of the enum: three of power, then three of energy, each a thousand times the last.
constexpr std::array<std::string_view, 6> kNames = {"W", "kW", "MW", "Wh", "kWh", "MWh"};
constexpr std::array<double, 3> kScales = {1, 1e3, 1e6};

// Longer spellings come before those that they contain.
constexpr auto kSpellings = std::to_array<std::pair<std::string_view, Unit>>({
    {"megawatt hour", Unit::mwh},
    {"mega watt hour", Unit::mwh},
    {"mw h", Unit::mwh},
    {"mwh", Unit::mwh},
    {"kilowatt hour", Unit::kwh},
    {"kilo watt hour", Unit::kwh},
    {"kw h", Unit::kwh},
    {"k wh", Unit::kwh},
    {"k w h", Unit::kwh},
    {"kilowattstunden", Unit::kwh},
    {"kwh", Unit::kwh},
    {"kvah", Unit::kwh},
    {"kvarh", Unit::kwh},
    {"watt hour", Unit::wh},
    {"w h", Unit::wh},
    {"wh", Unit::wh},
    {"vah", Unit::wh},
    {"varh", Unit::wh},
    {"megawatt", Unit::mw},
    {"mega watt", Unit::mw},
    {"mw", Unit::mw},
    {"mva", Unit::mw},
    {"mvar", Unit::mw},
    {"kilowatt", Unit::kw},
    {"kilo watt", Unit::kw},
    {"k w", Unit::kw},
    {"k va", Unit::kw},
    {"kwatt", Unit::kw},
    {"kw", Unit::kw},
    {"kva", Unit::kw},
    {"kvar", Unit::kw},
    {"watt", Unit::w},
    {"volt ampere", Unit::w},
    {"w", Unit::w},
    {"va", Unit::w},
    {"var", Unit::w},
});

/// Also parts a unit that is glued to the word before it, as in "powerkw".
std::string words_and_units(std::string_view header) {
  std::string text = spaced_words(header);
  for (const std::string_view unit : {"kwh ", "kw "}) {
    if (text.ends_with(unit)) text.insert(text.end() - std::ssize(unit), ' ');
  }
  return text;
}

}  // namespace

Unit parse_unit(std::string_view text) {
  const auto found = std::ranges::find(kNames, text);
  if (found == kNames.end()) throw InputError("unknown unit {}; use W, kW, MW, Wh, kWh or MWh", in_quotes(text));
  return static_cast<Unit>(found - kNames.begin());
}

std::string_view unit_name(Unit unit) { return kNames[static_cast<std::size_t>(unit)]; }

bool is_energy(Unit unit) { return unit >= Unit::wh; }

double to_watts(double reading, Unit unit, Seconds duration) {
  const double scaled = reading * kScales[static_cast<std::size_t>(unit) % kScales.size()];
  return is_energy(unit) ? scaled * kHour / static_cast<double>(duration) : scaled;
}

std::optional<Unit> unit_in_header(std::string_view header) {
  const std::string text = words_and_units(header);
  for (const auto& [spelling, unit] : kSpellings) {
    if (text.find(fmt::format(" {} ", spelling)) != std::string::npos ||
        text.find(fmt::format(" {}s ", spelling)) != std::string::npos) {
      return unit;
    }
  }
  return std::nullopt;
}

bool is_unit_alone(std::string_view text) {
  constexpr std::size_t kLongest = 14;
  if (text.empty() || text.size() > kLongest) return false;
  const std::string simple = simplified(text);
  return std::ranges::any_of(kSpellings, [&](const auto& entry) { return entry.first == simple; });
}

}  // namespace wattsplit::inline data
