// Fourier series regression on a made-up home, whose waves are known. docs/guide/fsr.md goes with it.

#include "examples/claims.h"
#include "fsr/analysis.h"

using namespace wattsplit;

constexpr int kHours = 24, kDays = 420, kDay = 400;
constexpr double kTurn = 2 * std::numbers::pi;

/// A wave of amplitude 1 with a peak at the hour `peak`.
double wave(int hour, double period, double peak) { return std::cos(kTurn * (hour - peak) / period); }

struct Home {
  Values temperature, load;
};

/// The temperature has a year, spells of four weeks, and a day. The heating of a heavy house answers the first two.
/// The people are busiest at 17:00, near the day's warmest hour.
Home made_up_home() {
  Home home;
  for (int hour = 0; hour < kDays * kHours; ++hour) {
    const double season = 7 * wave(hour, 364 * kHours, 200 * kHours) + 3 * wave(hour, 28 * kHours, 0);
    const double heating = 600 - 50 * season;
    home.temperature.push_back(static_cast<float>(10 + season + 4 * wave(hour, kHours, 15)));
    home.load.push_back(static_cast<float>(heating + 400 + 200 * wave(hour, kHours, 17)));
  }
  return home;
}

/// The amplitude of the wave with one cycle in the `days` that end on kDay. Without gaps a fit is two dot products.
double amplitude_by_hand(const Values& series, int days) {
  const int count = days * kHours, first = (kDay + 1) * kHours - count;
  double a = 0, b = 0;
  for (int t = 0; t < count; ++t) {
    a += 2 * series[first + t] * std::cos(kTurn * t / count) / count;
    b += 2 * series[first + t] * std::sin(kTurn * t / count) / count;
  }
  return std::hypot(a, b);
}

void explain_a_day(const Home& home) {
  const fsr::DayAnalysis day = fsr::analyse_day(home.load, home.temperature, {}, kDay);
  fmt::print("component    load, W  weather, C  Spearman\n");
  for (std::size_t i = 0; i < fsr::kComponents; ++i) {
    fmt::print("{:11}{:9.1f}{:12.2f}{:10.2f}{}\n", fsr::kComponentNames[i],
               day.load.decomposition.components[i].amplitude, day.weather.decomposition.components[i].amplitude,
               day.correlations[i], day.selected[i] ? "  selected" : "");
  }
  constexpr int kDaily = 1, kMonthly = 4, kAnnual = 6;
  const auto fit_is_right = [&](int component, int days) {
    return std::abs(day.load.decomposition.components[component].amplitude - amplitude_by_hand(home.load, days)) < 1e-6;
  };
  claim(fit_is_right(kDaily, 1) && fit_is_right(kMonthly, 28) && fit_is_right(kAnnual, 364),
        "the running totals give what the dot products give");
  claim(day.selected[kMonthly] && day.selected[kAnnual] && !day.selected[kDaily],
        "the heating's two waves are selected, and the people's is not");
  fmt::print("Correlation with the temperature: {:.2f} before selection, {:.2f} after\n", day.raw_correlation,
             day.selected_correlation);
}

/// The same selection against a "weather" that is nothing but noise.
void try_noise(const Home& home) {
  constexpr int kTrials = 50;
  Random random(0);
  double before = 0, after = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const fsr::DayAnalysis day = fsr::analyse_day(home.load, random_values(std::ssize(home.load), random), {}, kDay);
    before += day.raw_correlation / kTrials;
    if (day.selected.any()) after += day.selected_correlation / kTrials;
  }
  fmt::print("With noise, on average:           {:.2f} before selection, {:.2f} after\n", before, after);
  claim(std::abs(before) < 0.1 && after < -0.3, "selection makes a correlation out of noise too");
}

int main() {
  const Home home = made_up_home();
  explain_a_day(home);
  try_noise(home);
}
