#include <algorithm>
#include <cmath>
#include <numeric>

#include "experiments/household/made_up_home.h"
#include "support/statistics.h"

namespace wattsplit::household {
namespace {

/// What counts as one run of a machine.
struct RunShape {
  std::size_t longest_pause;  // Minutes, as are the next two.
  std::size_t shortest;
  std::size_t longest;
  float least_peak;
};

RunShape shape_of(Load load) {
  if (load == kKettle) return {1, 1, 10, 900};
  return load == kMicrowave ? RunShape{2, 1, 30, 350} : RunShape{25, 20, 260, 400};
}

std::vector<Column> find_runs(const Column& watts, const RunShape& shape) {
  constexpr float kOnWatts = 14;
  std::vector<Column> runs;
  for (std::size_t begin = 0; begin < watts.size(); ++begin) {
    if (std::isnan(watts[begin]) || watts[begin] < kOnWatts) continue;
    std::size_t end = begin + 1;
    for (std::size_t n = end; n < std::min(watts.size(), end + shape.longest_pause); ++n) {
      if (watts[n] >= kOnWatts) end = n + 1;
    }
    const Column run(&watts[begin], &watts[end - 1] + 1);
    const bool is_whole = !std::isnan(std::reduce(run.begin(), run.end()));
    if (is_whole && run.size() >= shape.shortest && run.size() <= shape.longest &&
        std::ranges::max(run) >= shape.least_peak)
      runs.push_back(run);
    begin = end;
  }
  return runs;
}

/// Plays a real machine's runs with another rating. Each phase of a long run gets a length of its own.
Appliance replaying(const FineHomes::Runs& real, Load load, const Scene& scene, Random& random) {
  const bool is_long = shape_of(load).shortest > 1;
  const double gain = random.log_uniform(0.85, 1.2), motor_gain = is_long ? random.log_uniform(0.6, 1.8) : 1;
  const double element_gain = !scene.low_voltage ? 1 : load == kDishwasher ? random.uniform(0.35, 0.6) : 2;
  const double usual_pace = random.log_uniform(0.75, 1.35);
  return [=, &real](Trace& trace, double begin, Random& run) {
    constexpr double kMostMotorWatts = 500;
    const Column& watts = real.runs[run.below(std::ssize(real.runs))];
    double time = std::floor(begin), pace = 1, position = 0;
    while (position < static_cast<double>(watts.size())) {
      if (is_long && run.chance(0.08)) pace = usual_pace * run.log_uniform(0.75, 1.35);
      const double power = watts[static_cast<std::size_t>(position)];
      time = trace.add(time, 1, gain * power * (power < kMostMotorWatts ? motor_gain : element_gain));
      position += pace;
    }
    return time;
  };
}

/// Days in a row from a random one on.
Column excerpt(const Donor& donor, const Column& column, std::size_t first, std::size_t days, float gain) {
  Column values;
  for (std::size_t n = first; n < first + days; ++n)
    append_day(values, column, donor.record->grid, donor.days[n % donor.days.size()], gain);
  return values;
}

Trace any_excerpt(const Donor& donor, std::size_t days, double low, double high, Random& random) {
  return {excerpt(donor, *donor.column, random.below(std::ssize(donor.days)), days,
                  static_cast<float>(random.log_uniform(low, high)))};
}

Trace stretched_fridge(const Donor& donor, const Scene& scene, Random& random) {
  const Trace real = any_excerpt(donor, 2 * scene.days.size(), 0.7, scene.low_voltage ? 1.9 : 1.4, random);
  const double pace = random.log_uniform(0.65, 1.6);
  Trace trace = scene.blank();
  for (std::size_t n = 0; n < trace.watts.size(); ++n)
    trace.watts[n] = real.watts[static_cast<std::size_t>(pace * static_cast<double>(n))];
  return trace;
}

/// What is left of solar power once a smooth estimate of it has been added back.
void add_passing_clouds(Trace& mains, const Scene& scene, Random& random) {
  const Trace sun = invent_panels(scene, random);
  const double size = random.log_uniform(0.1, 2), memory = random.uniform(0.7, 0.98);
  double cloud = 0;
  for (std::size_t n = 0; n < mains.watts.size(); ++n) {
    cloud = memory * cloud + std::sqrt(1 - memory * memory) * random.uniform(-1, 1);
    mains.watts[n] += static_cast<float>(size * cloud * sun.watts[n]);
  }
}

}  // namespace

FineHomes::FineHomes(const std::vector<RealRecord>& library) {
  for (const RealRecord& record : library) {
    Donor::offer(backgrounds_, record, record.background);
    Donor::offer(other_plugs_, record, record.other);
    Donor::offer(fridges_, record, record.loads[kFridge]);
    for (const Load load : kAppliances) {
      if (load == kFridge) continue;
      Runs machine{&record, find_runs(record.loads[load], shape_of(load))};
      if (!machine.runs.empty()) machines_[load].push_back(std::move(machine));
    }
  }
}

Trace FineHomes::appliance(Load load, const Scene& scene, Random& random) const {
  if (load == kFridge) {
    const Donor* real = random.chance(0.5) ? pick_donor(fridges_, random) : nullptr;
    return real != nullptr ? stretched_fridge(*real, scene, random) : invent_fridge(scene, random);
  }
  // The real machines are all made for 230 V.
  const double real_share = !scene.low_voltage ? 0.55 : load == kDishwasher || load == kDryer ? 0.2 : 0;
  const Runs* real = random.chance(real_share) ? pick_donor(machines_[load], random) : nullptr;
  const Appliance machine =
      real != nullptr ? replaying(*real, load, scene, random) : invent_machine(load, scene, random);
  return use_machine(load, machine, scene, random, scene.days.size() <= 2 ? 0.6 : 0);
}

MadeUpHome FineHomes::draw(std::size_t days, Random& random) const {
  std::vector<Day> calendar(days);
  std::iota(calendar.begin(), calendar.end(), random.below(1000));
  Scene scene(calendar, 1, random.uniform(32, 58), random);
  scene.away.assign(days, false);
  scene.sampled = random.chance(0.15);
  MadeUpHome home{{.days = calendar, .step = kMinute}};

  Trace mains = invent_lookalikes(scene, random);
  const Donor* background = random.chance(0.4) ? pick_donor(backgrounds_, random) : nullptr;
  if (background != nullptr) {
    const std::size_t first = random.below(std::ssize(background->days));
    const auto gain = static_cast<float>(random.log_uniform(0.75, 1.3));
    mains.add({excerpt(*background, *background->column, first, days, gain)});
    // Where a plug's clock is a little off the mains', taking its load out leaves spikes, so it mostly stays.
    for (const Load load : kAppliances) {
      const Column& own = background->record->loads[load];
      if (!own.empty() && random.chance(0.6))
        mains.add({home.loads[load] = excerpt(*background, own, first, days, gain)});
    }
  } else {
    mains.add(invent_background(scene, random));
  }
  while (!other_plugs_.empty() && random.chance(0.4))
    mains.add(any_excerpt(*pick_donor(other_plugs_, random), days, 0.7, 1.3, random));

  const bool reads_volt_amperes = random.chance(0.25);  // Which are more than a motor's watts.
  for (const Load load : kAppliances) {
    if (!home.loads[load].empty() || (background != nullptr && background->record->unknown[load])) continue;
    Trace trace = random.chance(ownership(load, scene)) ? appliance(load, scene, random) : scene.blank();
    if (load == kFridge && random.chance(0.15)) trace.add(appliance(load, scene, random));  // A freezer.
    mains.add(trace, load == kFridge && reads_volt_amperes ? static_cast<float>(random.uniform(1, 1.3)) : 1);
    home.loads[load] = std::move(trace.watts);
  }
  const auto add_large = [&](Load load, double share, Trace (*invent)(const Scene&, Random&)) {
    const Trace trace = random.chance(share) ? invent(scene, random) : scene.blank();
    mains.add(trace);
    home.loads[load] = trace.watts;
  };
  add_large(kHeating, 0.36, invent_heating);
  add_large(kCooling, 0.2, invent_cooling);
  add_large(kWaterHeating, 0.14, invent_water_heating);
  add_large(kEv, 0.12, invent_car);
  if (random.chance(0.06)) add_passing_clouds(mains, scene, random);

  const double noise = random.log_uniform(0.5, 14), flicker = random.uniform(0, 0.015);
  for (float& watts : mains.watts) watts += static_cast<float>((noise + flicker * watts) * random.uniform(-1, 1));
  home.record.watts = std::move(mains.watts);
  return home;
}

}  // namespace wattsplit::household
