#include "models/default/remix.h"

#include <algorithm>
#include <cmath>

namespace wattsplit::inline models {
namespace {

constexpr std::size_t kPaces = 16;  // In one excerpt.

int pick_row(const std::vector<int>& rows, Random& random) { return rows[random.below(std::ssize(rows))]; }

float or_zero(float watts) { return std::isnan(watts) ? 0 : watts; }

/// The mains less the loads that are known.
float unmetered(const Excerpt& excerpt, std::size_t step) {
  float watts = excerpt.mains[step];
  for (const std::vector<float>& load : excerpt.loads) watts -= or_zero(load[step]);
  return watts;
}

/// Adds a load that runs for `length` steps, neither whole, and returns when it ends.
double add_run(std::vector<float>& mains, double begin, double length, double watts) {
  const double end = begin + length;
  for (auto step = static_cast<int>(std::max(begin, 0.0)); step < end && step < std::ssize(mains); ++step)
    mains[step] += static_cast<float>(watts * (std::min<double>(end, step + 1) - std::max<double>(begin, step)));
  return end;
}

}  // namespace

Excerpt cut_excerpt(const LabelledHome& home, int64_t first_row, int steps) {
  Excerpt excerpt{home.inputs, first_row, std::vector<float>(steps), {home.loads.size(), std::vector(steps, NAN)}};
  for (int step = 0; step < steps; ++step) {
    const int64_t row = std::clamp<int64_t>(first_row + step, 0, std::ssize(home.mains) - 1);
    excerpt.mains[step] = home.mains[row];
    if (row != first_row + step) continue;
    for (std::size_t load = 0; load < home.loads.size(); ++load)
      excerpt.loads[load][step] = home.loads[load].watts[row];
  }
  return excerpt;
}

Remixer::Remixer(std::vector<LabelledHome> homes, const RemixOptions& options, Seconds step, float unit)
    : homes_(std::move(homes)), options_(options), step_(step), unit_(unit) {}

template <class Size>
const LabelledHome* Remixer::pick_home(Random& random, const Size& size) const {
  const LabelledHome* picked = nullptr;
  double total = 0;
  for (const LabelledHome& home : homes_) {
    const double weight = std::sqrt(static_cast<double>(size(home)));
    total += weight;
    if (random.uniform() * total < weight) picked = &home;
  }
  return picked;
}

Excerpt Remixer::draw(int steps, Random& random) const {
  const LabelledHome& home = *pick_home(random, [](const LabelledHome& h) { return h.rows.size(); });
  Excerpt excerpt = cut_excerpt(home, pick_row(home.rows, random) - steps / 2, steps);
  if (random.uniform() < options_.background) swap_background(excerpt, random);
  for (std::size_t load = 0; load < excerpt.loads.size(); ++load) {
    if (random.uniform() < options_.swap) swap_load(excerpt, load, random);
  }
  while (random.uniform() < options_.decoys) {
    random.uniform() < 0.5 ? add_switched_decoy(excerpt, random) : add_thermostat_decoy(excerpt, random);
  }
  return excerpt;
}

// A step without a label is left as it is, since what the load drew there cannot be taken out.
void Remixer::swap_load(Excerpt& excerpt, std::size_t load, Random& random) const {
  const LabelledHome* donor =
      pick_home(random, [&](const LabelledHome& h) { return h.loads[load].on_rows.empty() ? 0 : h.rows.size(); });
  if (donor == nullptr) return;
  const Labels& other = donor->loads[load];
  std::vector<float>& own = excerpt.loads[load];
  const int anchor = random.uniform() < options_.focus ? other.row_at(random.uniform()) : pick_row(donor->rows, random);
  const double gain = random.log_uniform(1 / options_.rescale, options_.rescale);
  // The pace changes now and then, so that each phase of a cycle gets a length of its own.
  std::vector<double> rows(own.size());
  double position = 0, pace = 1;
  for (std::size_t step = 0; step < own.size(); ++step) {
    if (step % (own.size() / kPaces + 1) == 0) pace = random.log_uniform(1 / options_.stretch, options_.stretch);
    rows[step] = position += pace;
  }
  const double shift = anchor + 0.5 - rows[random.below(std::ssize(rows))];
  for (std::size_t step = 0; step < own.size(); ++step) {
    if (std::isnan(own[step])) continue;
    const auto row = static_cast<int64_t>(std::floor(rows[step] + shift));
    const float watts =
        row >= 0 && row < std::ssize(other.watts) ? static_cast<float>(gain) * or_zero(other.watts[row]) : 0;
    excerpt.mains[step] += watts - own[step];
    own[step] = watts;
  }
}

// The other day is taken at the same time of day, which may be among the inputs.
void Remixer::swap_background(Excerpt& excerpt, Random& random) const {
  const LabelledHome& donor = *pick_home(random, [](const LabelledHome& h) { return h.rows.size(); });
  const int steps = static_cast<int>(excerpt.mains.size());
  const int64_t steps_per_day = kDay / step_, near = pick_row(donor.rows, random) - steps / 2;
  const Excerpt other = cut_excerpt(donor, near + floor_mod(excerpt.first_row - near, steps_per_day), steps);
  for (std::size_t load = 0; load < excerpt.loads.size(); ++load) {
    for (int step = 0; step < steps; ++step) {
      // Where the donor has no label, the load may be hiding in what it gives.
      if (std::isnan(other.loads[load][step]) != std::isnan(excerpt.loads[load][step])) return;
    }
  }
  for (int step = 0; step < steps; ++step) excerpt.mains[step] += unmetered(other, step) - unmetered(excerpt, step);
}

// Every home has loads that the training homes lack. This one is a level that switches on and off a few times.
void Remixer::add_switched_decoy(Excerpt& excerpt, Random& random) const {
  const auto steps = static_cast<double>(excerpt.mains.size());
  const double watts = unit_ * random.log_uniform(0.05, 20);
  const double length = random.log_uniform(0.3, steps / (watts > 6 * unit_ ? 30 : 2));  // A shower is soon over.
  const double pause = length * random.log_uniform(0.3, 5);
  double begin = random.uniform(-length, steps);
  do {
    begin = add_run(excerpt.mains, begin, length * random.log_uniform(0.7, 1.4), watts);
    begin += pause * random.log_uniform(0.7, 1.4);
  } while (random.uniform() < 0.6 && begin < steps);
}

// An oven, a hob or a heat pump: it heats up, as a washer does, and then its thermostat switches it.
void Remixer::add_thermostat_decoy(Excerpt& excerpt, Random& random) const {
  const double minute = static_cast<double>(kMinute) / static_cast<double>(step_);
  const double watts = unit_ * random.log_uniform(1.5, 6);
  const double period =
      minute * (random.uniform() < 1 - options_.heat_pumps ? random.log_uniform(0.7, 10) : random.log_uniform(10, 120));
  const double duty = random.uniform(0.2, 0.75);
  // Compilers differ in the order in which they work out a call's arguments, so each draw has its own statement.
  const double cycles = random.log_uniform(6, 15);
  const double span = std::max(minute * random.log_uniform(15, 120), period * cycles);
  double begin = random.uniform(-span / 2, static_cast<double>(excerpt.mains.size()));
  const double end = begin + span;
  for (double length = minute * random.log_uniform(2, 15); begin < end;
       length = period * duty * random.log_uniform(0.8, 1.25))
    begin = add_run(excerpt.mains, begin, length, watts) + period * (1 - duty) * random.log_uniform(0.8, 1.25);
}

}  // namespace wattsplit::inline models
