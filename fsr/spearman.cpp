#include "fsr/spearman.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

namespace wattsplit::fsr {
namespace {

struct Entry {
  double value;
  std::size_t place;
};

/// A merge sort that stops at stretches which only rise or only fall. A day of a sine wave has five of them at most.
void sort_by_value(std::span<Entry> entries) {
  if (std::ranges::is_sorted(entries, std::less(), &Entry::value)) return;
  if (std::ranges::is_sorted(entries, std::greater(), &Entry::value)) {
    std::ranges::reverse(entries);
  } else if (entries.size() <= 32) {
    std::ranges::sort(entries, std::less(), &Entry::value);
  } else {
    const std::size_t half = entries.size() / 2;
    sort_by_value(entries.first(half));
    sort_by_value(entries.subspan(half));
    const std::vector<Entry> halves(entries.begin(), entries.end());
    std::ranges::merge(std::span(halves).first(half), std::span(halves).subspan(half), entries.begin(), std::less(),
                       &Entry::value, &Entry::value);
  }
}

/// Each place's rank, less the mean rank.
std::vector<double> centred_ranks(std::span<Entry> entries) {
  sort_by_value(entries);
  std::vector<double> ranks(entries.size());
  for (std::size_t first = 0, end = 0; first < entries.size(); first = end) {
    while (end < entries.size() && entries[end].value == entries[first].value) ++end;
    const double rank = (static_cast<double>(first + end) - static_cast<double>(entries.size())) / 2;
    for (std::size_t i = first; i < end; ++i) ranks[entries[i].place] = rank;
  }
  return ranks;
}

}  // namespace

double spearman(std::span<const double> x, std::span<const double> y) {
  if (x.size() != y.size()) throw std::invalid_argument("spearman: the series differ in length");
  std::vector<Entry> x_entries(x.size());
  std::vector<Entry> y_entries(y.size());
  std::size_t pairs = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (std::isnan(x[i]) || std::isnan(y[i])) continue;
    x_entries[pairs] = {x[i], pairs};
    y_entries[pairs] = {y[i], pairs};
    ++pairs;
  }
  const std::vector<double> x_ranks = centred_ranks(std::span(x_entries).first(pairs));
  const std::vector<double> y_ranks = centred_ranks(std::span(y_entries).first(pairs));
  double xy = 0;
  double xx = 0;
  double yy = 0;
  for (std::size_t i = 0; i < pairs; ++i) {
    xy += x_ranks[i] * y_ranks[i];
    xx += x_ranks[i] * x_ranks[i];
    yy += y_ranks[i] * y_ranks[i];
  }
  return xy / std::sqrt(xx * yy);  // 0 / 0 if either side is constant.
}

}  // namespace wattsplit::fsr
