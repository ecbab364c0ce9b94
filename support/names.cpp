#include "support/names.h"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace wattsplit {
namespace {

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

// Insertions and deletions only, so that an abbreviation ("temp") is near the word that it shortens.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t best = same_letter(letter, b[j - 1]) ? diagonal : std::min(row[j], row[j - 1]) + 1;
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string nearest_name(std::string_view name, const std::vector<std::string>& candidates) {
  name = name.substr(0, 100);
  const auto nearest = std::ranges::min_element(candidates, {}, [&](const std::string& candidate) {
    return static_cast<double>(edit_distance(name, candidate)) /
           static_cast<double>(name.size() + candidate.size() + 1);
  });
  return nearest == candidates.end() ? std::string() : *nearest;
}

}  // namespace wattsplit
