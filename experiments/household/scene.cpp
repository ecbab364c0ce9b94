#include "experiments/household/scene.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/statistics.h"

namespace wattsplit::household {
namespace {

constexpr double kQuarterMinutes = 15;

/// The next value of a series with deviation 1, in which each value keeps the share `memory` of the last.
double wander(double last, double memory, Random& random) {
  return memory * last + std::sqrt(3 * (1 - memory * memory)) * random.uniform(-1, 1);
}

void make_weather(Scene& scene, Random& random) {
  const double year_mean = 33 - 0.46 * std::abs(scene.place.latitude) + random.uniform(-2.5, 2.5);
  const double seasons = random.uniform(4.5, 13), nights = random.uniform(2.5, 7);
  const double sunniness = (47 - std::abs(scene.place.latitude)) / 14 + random.uniform(-0.5, 0.6);
  double spell = random.normal(), sky = random.normal(), cloud = 0, drift = 0;
  for (const Day day : scene.days) {
    const double winter = winter_of(day, scene.place), last_spell = spell;
    spell = wander(spell, 0.75, random);
    sky = wander(sky, 0.4, random);
    for (int quarter = 0; quarter < kQuartersPerDay; ++quarter) {
      const double share = static_cast<double>(quarter) / kQuartersPerDay;
      cloud = wander(cloud, 0.8, random);
      drift = wander(drift, 0.97, random);
      const double fair = 0.5 + 0.42 * (sunniness + sky - 0.4 * winter) + 0.17 * (cloud + drift);
      scene.clearness.push_back(static_cast<float>(std::clamp(fair, 0.0, 1.0)));
      const double afternoon = std::cos(static_cast<float>(2 * std::numbers::pi * (share - 15.0 / 24)));
      scene.celsius.push_back(static_cast<float>(year_mean - seasons * winter +
                                                 3 * std::lerp(last_spell, spell, share) +
                                                 nights * (1 - 0.3 * winter) * afternoon + 0.6 * drift));
    }
  }
}

void make_habits(Scene& scene, Random& random) {
  scene.people = random.log_uniform(1, 5);
  scene.waking = 60 * random.uniform(5.5, 9);
  scene.bedtime = 60 * random.uniform(21.5, 25);
  const double stays_in = random.chance(0.45) ? 0.9 : 0.2, travels = random.log_uniform(0.003, 0.04);
  const bool has_summer_time = random.chance(0.85);
  for (bool away = false; const Day day : scene.days) {
    away = random.chance(away ? 0.75 : travels);
    scene.away.push_back(away);
    scene.in_by_day.push_back(random.chance(weekday_of(day) >= 5 ? 0.8 : stays_in));
    const bool is_summer = has_summer_time && winter_of(day, scene.place) < 0.25;
    scene.midnights.push_back(kMinutesPerDay * static_cast<double>(scene.midnights.size()) - (is_summer ? 60 : 0));
  }
}

}  // namespace

double Trace::add(double begin, double minutes, double power) {
  double first = begin / step, last = (begin + minutes) / step;
  if (sampled) first = std::round(first), last = std::round(last);
  first = std::max(first, 0.0), last = std::min(last, static_cast<double>(watts.size()));
  for (auto n = static_cast<int64_t>(first); static_cast<double>(n) < last; ++n) {
    const auto start = static_cast<double>(n);
    watts[n] += static_cast<float>(power * (std::min(last, start + 1) - std::max(first, start)));
  }
  return begin + minutes;
}

double Trace::add_rippling(double begin, double minutes, double power, double ripple, Random& random) {
  if (ripple == 0) return add(begin, minutes, power);
  // Over a longer step, much of it averages out.
  const double end = begin + minutes, share = ripple / std::sqrt(step);
  while (begin < end) {
    const double next = std::min(end, (std::floor(begin / step + 1e-9) + 1) * step);
    add(begin, next - begin, power * (1 + share * random.uniform(-1, 1)));
    begin = next;
  }
  return end;
}

void Trace::add(const Trace& other, float factor) {
  for (std::size_t n = 0; n < watts.size(); ++n) watts[n] += factor * other.watts[n];
}

void Trace::add_cycles(double begin, double end, double period, Random& random,
                       const std::function<Call(double)>& call) {
  constexpr double kLongestWait = 20;  // Before the thermostat is asked again.
  // The room, or the tank, between the thermostat's two thresholds: 0 switches it on and 1 off. At half duty it takes
  // half the period to get from one to the other.
  double warmth = random.uniform(), pace = 4 / period;
  bool is_on = random.chance(0.5);
  for (double time = begin; time < end;) {
    const auto [duty, power] = call(time);
    is_on &= duty > 0;
    const double rate = pace * (is_on ? 1 - duty : duty), left = is_on ? 1 - warmth : warmth;
    const bool switches = rate * kLongestWait > left && rate > 0;
    const double minutes = std::min(end - time, switches ? left / rate : kLongestWait);
    if (is_on) add(time, minutes, power);
    time += minutes;
    warmth = std::clamp(warmth + (is_on ? rate : -std::max(rate, 0.0)) * minutes, 0.0, 1.0);
    if (!switches) continue;
    warmth = is_on ? 1 : 0;
    is_on = !is_on;
    pace = 4 / period * random.uniform(0.85, 1.15);
  }
}

Scene::Scene(std::vector<Day> calendar, double step_minutes, double latitude, Random& random)
    : days(std::move(calendar)),
      step(step_minutes),
      place{latitude, random.uniform(-16, 8)},
      low_voltage(random.chance(0.35)) {
  make_weather(*this, random);
  make_habits(*this, random);
}

std::size_t Scene::quarter_at(double minute) const {
  return static_cast<std::size_t>(std::clamp(minute, 0.0, minutes() - 1) / kQuarterMinutes);
}

bool Scene::is_up(double minute) const {
  const std::size_t day = day_at(minute);
  const double clock = minute - midnights[day];
  const bool at_work = !in_by_day[day] && clock > waking + 90 && clock < 17 * 60;
  return !away[day] && clock >= waking && clock < bedtime && !at_work;
}

double Scene::any_time(std::size_t day, Random& random) const {
  double minute = midnights[day] + random.uniform(waking, bedtime);
  for (int tries = 0; tries < 3 && !is_up(minute); ++tries) minute = midnights[day] + random.uniform(waking, bedtime);
  return minute;
}

double Scene::meal_time(std::size_t day, Random& random) const {
  const double which = random.uniform();
  if (which < 0.25) return midnights[day] + waking + random.uniform(0, 80);
  if (which < 0.5 && in_by_day[day]) return midnights[day] + 60 * random.uniform(11.2, 13.5);
  return midnights[day] + bedtime - 60 * random.uniform(3, 6);
}

void Scene::for_each_event(double per_day, Random& random, const std::function<void(std::size_t)>& visit) const {
  for (std::size_t day = 0; day < days.size(); ++day) {
    if (away[day]) continue;
    for (auto left = static_cast<int>(per_day * random.uniform(0.4, 1.6) + random.uniform()); left > 0; --left)
      visit(day);
  }
}

Column Scene::felt_celsius(double hours) const {
  Column felt = celsius;
  auto state = static_cast<float>(mean_of(std::span(celsius).first(kQuartersPerDay)));
  const auto share = static_cast<float>(1 / (1 + 4 * hours));
  for (float& value : felt) value = state += share * (value - state);
  return felt;
}

}  // namespace wattsplit::household
