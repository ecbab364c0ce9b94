#include "home/breakdown/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/table/text.h"
#include "support/json.h"

namespace wattsplit::home {
namespace {

// In the order of the parts.
constexpr std::array<const char*, kParts> kLabels = {"Heating", "Cooling", "Water heating", "Car",    "Solar",
                                                     "Kettle",  "Fridge",  "Microwave",     "Washer", "Dishwasher",
                                                     "Dryer",   "Shower",  "Always on",     "Other"};
constexpr std::array<const char*, kParts> kPhrases = {"heating",
                                                      "cooling",
                                                      "water heating",
                                                      "charging a car",
                                                      "solar power",
                                                      "the kettle",
                                                      "the fridge",
                                                      "the microwave",
                                                      "the washer",
                                                      "the dishwasher",
                                                      "the dryer",
                                                      "the shower",
                                                      "things that are always on",
                                                      "other things"};

/// The power of ten of the last digit to show. A figure that is known exactly gets four digits.
int last_digit(const LoadTotal& load) {
  const double supported = std::max((load.high - load.low) / 5, load.kwh / 1000);
  return supported > 0 ? std::max(-2, static_cast<int>(std::floor(std::log10(supported)))) : 0;
}

std::string figure(double kwh, const LoadTotal& load) {
  return format_fixed(rounded(kwh, load), std::max(0, -last_digit(load)));
}

std::string percent(double share) { return share < 0.005 ? "<1%" : fmt::format("{:.0f}%", 100 * share); }

/// To the nearest 5% if the interval is wide.
std::string share_of(const LoadTotal& load, double consumed_kwh) {
  if (consumed_kwh <= 0) return "";
  const double share = load.kwh / consumed_kwh,
               step = load.high - load.low > 0.2 * consumed_kwh && share > 0.1 ? 0.05 : 0.01;
  return percent(step * std::round(share / step));
}

/// "a", "a and b", "a, b and c".
std::string listed(const Names& items, std::string_view conjunction) {
  if (items.size() < 2) return items.empty() ? "" : items[0];
  return fmt::format("{} {} {}", fmt::join(items.begin(), items.end() - 1, ", "), conjunction, items.back());
}

std::vector<std::string> row_of(const LoadTotal& load, std::string label, const std::string& share, bool priced) {
  std::vector<std::string> row{
      std::move(label), figure(load.kwh, load), share,
      load.low < load.high ? fmt::format("{} to {}", figure(load.low, load), figure(load.high, load)) : "",
      load.present < 1 ? percent(load.present) : ""};
  if (priced) row.push_back(format_fixed(load.cost, std::abs(load.cost) < 10 ? 2 : 0));
  return row;
}

}  // namespace

std::string label_of(const LoadTotal& load) { return kLabels[load.part]; }

double rounded(double kwh, const LoadTotal& load) {
  const double unit = std::pow(10.0, last_digit(load));
  return std::round(kwh / unit) * unit;
}

std::vector<std::size_t> loads_by_size(const Breakdown& breakdown) {
  const std::vector<LoadTotal>& loads = breakdown.loads;
  std::vector<std::size_t> order;
  for (std::size_t n = 0; n + 1 < loads.size(); ++n) {
    if (loads[n].kwh > 0) order.push_back(n);
  }
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t n) { return loads[n].kwh; });
  order.push_back(loads.size() - 1);
  return order;
}

std::string headline(const Breakdown& breakdown) {
  constexpr std::size_t kMostNamed = 3;
  const LoadTotal whole{kOther, breakdown.consumed_kwh, 0, breakdown.solar.high - breakdown.solar.low};
  Names shares;
  for (const std::size_t n : loads_by_size(breakdown)) {
    const LoadTotal& load = breakdown.loads[n];
    const double share = load.kwh / breakdown.consumed_kwh;
    if (load.part == kOther || shares.size() == kMostNamed || share < 0.025) break;
    shares.push_back(fmt::format("{} {}{}to {}", share_of(load, breakdown.consumed_kwh),
                                 load.present < 0.9 ? "probably " : "", shares.empty() ? "went " : "",
                                 kPhrases[load.part]));
  }
  const std::string used = fmt::format("{}{} kWh", whole.high > 0 ? "roughly " : "", figure(whole.kwh, whole));
  std::string text = shares.empty()
                         ? fmt::format("This home used {}.", used)
                         : fmt::format("Of the {} that this home used, about {}.", used, listed(shares, "and"));
  if (const LoadTotal& solar = breakdown.solar; breakdown.has_solar()) {
    text += fmt::format(" {} made {}{} kWh.",
                        solar.present < 0.9 ? "It probably has solar panels, which" : "Its solar panels",
                        solar.low < solar.high ? "about " : "", figure(solar.kwh, solar));
  }
  return text;
}

TextRows breakdown_rows(const Breakdown& breakdown) {
  const bool priced = !std::isnan(breakdown.cost);
  TextRows rows{{"Load", "kWh", "Share", "80% interval", "Chance"}};
  if (priced) rows[0].emplace_back("Cost");
  for (const std::size_t n : loads_by_size(breakdown)) {
    const LoadTotal& load = breakdown.loads[n];
    rows.push_back(row_of(load, label_of(load), share_of(load, breakdown.consumed_kwh), priced));
  }
  const LoadTotal& solar = breakdown.solar;
  // Only the solar power that the home kept for itself makes its use uncertain.
  const double kept = breakdown.has_solar() ? std::min(1.0, breakdown.consumed_kwh / solar.kwh) : 0;
  const double kwh = breakdown.consumed_kwh;
  rows.push_back(row_of({.kwh = kwh,
                         .low = std::max(0.0, kwh - kept * (solar.kwh - solar.low)),
                         .high = kwh + kept * (solar.high - solar.kwh),
                         .cost = breakdown.cost},
                        "Used in all", "100%", priced));
  if (breakdown.has_solar()) rows.push_back(row_of(solar, "Made by solar", "", priced));
  return rows;
}

Names remarks_on(const Breakdown& breakdown) {
  if (!breakdown.splitter().sees_loads()) return {};
  Names unlikely, possible, remarks;
  std::vector<LoadTotal> all = breakdown.loads;
  all.push_back(breakdown.solar);
  for (const LoadTotal& load : all) {
    if (load.present == 0 || load.present >= 0.5) continue;
    const std::string name = lower_case(label_of(load));
    if (load.high > 0)
      possible.push_back(
          fmt::format("{} ({} chance, up to {} kWh)", name, percent(load.present), figure(load.high, load)));
    if (load.high == 0) unlikely.push_back(name);
  }
  if (!possible.empty())
    remarks.push_back(fmt::format("Possible, but too unsure to count: {}.", listed(possible, "and")));
  if (!unlikely.empty()) remarks.push_back(fmt::format("No sign of {}.", listed(unlikely, "or")));
  if (breakdown.splitter().frame().grid.step > kMinute)
    remarks.emplace_back(
        "Appliances such as the washer show only in readings by the minute, so here they are in Other.");
  return remarks;
}

Json load_json(const LoadTotal& load, bool with_evidence) {
  Json json{{"kwh", load.kwh}, {"low", load.low}, {"high", load.high}, {"present", load.present}, {"cost", load.cost}};
  if (with_evidence)
    json["evidence"] = {
        {"logit", load.evidence.logit}, {"kwh", load.evidence.kwh}, {"doubt_kwh", load.evidence.doubt_kwh}};
  return json;
}

Json breakdown_json(const Breakdown& breakdown, bool with_evidence) {
  Json loads = Json::object();
  for (const LoadTotal& load : breakdown.loads) loads[std::string(load.name())] = load_json(load, with_evidence);
  return {{"consumed_kwh", breakdown.consumed_kwh},
          {"loads", loads},
          {"solar", breakdown.has_solar() || with_evidence ? load_json(breakdown.solar, with_evidence) : Json()},
          {"cost", breakdown.cost}};
}

}  // namespace wattsplit::home
