#include <algorithm>
#include <cmath>

#include "experiments/household/made_up_home.h"
#include "support/statistics.h"

namespace wattsplit::household {
namespace {

constexpr std::size_t kPieces = 4;  // Runs of days that stand for a longer record.
constexpr Day kYear = 365;

/// Pieces that are spread over a span of the days at hand. It is a whole year in half of the homes.
std::vector<Day> choose_days(const std::vector<Day>& at_hand, std::size_t count, Random& random) {
  const auto longest = static_cast<double>(std::min<std::size_t>(at_hand.size(), kYear));
  const auto wanted = static_cast<std::size_t>(random.chance(0.5) ? longest : random.uniform(0, longest));
  const std::size_t span = std::max(count, wanted), piece = count / kPieces, room = span / kPieces;
  const std::size_t first = random.below(std::max<int64_t>(1, std::ssize(at_hand) - static_cast<int64_t>(span) + 1));
  std::vector<Day> days;
  for (std::size_t n = 0; n < kPieces; ++n) {
    const std::size_t start = first + n * room + random.below(static_cast<int64_t>(room - piece + 1));
    for (std::size_t day = start; day < start + piece; ++day) days.push_back(at_hand[day % at_hand.size()]);
  }
  return days;
}

std::vector<Day> dates_of(const Donor* donor) {
  constexpr Day kSomeYear = 18262;
  std::vector<Day> dates(donor != nullptr ? donor->days.size() : 2 * kYear);
  for (std::size_t n = 0; n < dates.size(); ++n)
    dates[n] = donor != nullptr ? donor->record->grid.first_day + static_cast<Day>(donor->days[n])
                                : kSomeYear + static_cast<Day>(n);
  return dates;
}

/// The donor's days at the scene's time of year, give or take `slack` days. With no slack, they are its very days.
Column borrow(const Donor& donor, const Column& column, const Scene& scene, double slack, float gain, Random& random) {
  const Grid& grid = donor.record->grid;
  Column values;
  for (std::size_t n = 0, at = 0; n < scene.days.size(); ++n, at = (at + 1) % donor.days.size()) {
    if (n == 0 || scene.days[n] != scene.days[n - 1] + 1 || slack == 0) {
      Day wanted = scene.days[n] - grid.first_day + (scene.place.latitude < 0 ? kYear / 2 : 0);
      if (slack > 0) {
        wanted = floor_mod(wanted, kYear) + kYear * random.below(1 + static_cast<Day>(grid.days) / kYear);
        if (wanted >= static_cast<Day>(grid.days))
          wanted = random.chance(0.5) && grid.days < kYear ? random.below(static_cast<Day>(grid.days))
                                                           : wanted % kYear % static_cast<Day>(grid.days);
        wanted += std::lround(random.uniform(-slack, slack));
        wanted += floor_mod(scene.days[n] - grid.first_day - wanted + 3, 7) - 3;  // The same day of the week.
      }
      at = (std::ranges::lower_bound(donor.days, static_cast<std::size_t>(std::max<Day>(wanted, 0))) -
            donor.days.begin()) %
           donor.days.size();
    }
    append_day(values, column, grid, donor.days[at], gain);
  }
  return values;
}

/// Each reading becomes the mean over its longer step.
void coarsen(Column& values, Seconds step) {
  const auto count = static_cast<std::size_t>(step / kQuarter);
  for (std::size_t first = 0; first < values.size() && count > 1; first += count) {
    const std::span readings = std::span(values).subspan(first, count);
    std::ranges::fill(readings, static_cast<float>(mean_of(readings)));
  }
}

Trace invent_household(const Scene& scene, Random& random) {
  Trace trace = invent_background(scene, random);
  for (const Load load : kAppliances) {
    if (!random.chance(ownership(load, scene))) continue;
    trace.add(load == kFridge ? invent_fridge(scene, random)
                              : use_machine(load, invent_machine(load, scene, random), scene, random));
  }
  return trace;
}

/// Sums the parts, and reads them as some meter would.
void read_meter(MadeUpHome& home, Column mains, Random& random) {
  for (const Load load : kLargeLoads) {
    for (std::size_t n = 0; n < home.loads[load].size(); ++n)
      mains[n] += (load == kSolar ? -1 : 1) * home.loads[load][n];
    coarsen(home.loads[load], home.record.step);
  }
  // A meter may net its flows over the whole step before it drops the exports.
  if (random.chance(0.5)) coarsen(mains, home.record.step);
  home.unseen_export.assign(mains.size(), 0);
  if (random.chance(0.33)) {
    for (std::size_t n = 0; n < mains.size(); ++n) mains[n] += home.unseen_export[n] = std::max(-mains[n], 0.0F);
  }
  coarsen(mains, home.record.step);
  coarsen(home.unseen_export, home.record.step);
  home.record.watts = std::move(mains);
}

/// What a user would know of the place and the weather.
void describe_surroundings(DayRecord& record, const Scene& scene, bool has_weather, Random& random) {
  if (random.chance(0.85))
    record.place = {scene.place.latitude + random.uniform(-6, 6), scene.place.longitude + random.uniform(-7, 7)};
  record.celsius = has_weather ? scene.celsius : Column(scene.celsius.size(), kMissing);
  if (random.chance(0.25)) coarsen(record.celsius, kDay);
}

/// Keeps the first days alone, and repeats them, as is done with a short record.
void shorten(MadeUpHome& home, std::size_t days) {
  const auto repeat = [&](auto& values, std::size_t per_day) {
    for (std::size_t n = days * per_day; n < values.size(); ++n) values[n] = values[n - days * per_day];
  };
  home.record.metered_days = days;
  repeat(home.record.days, 1);
  for (Column* column : {&home.record.watts, &home.record.celsius, &home.unseen_export})
    repeat(*column, kQuartersPerDay);
  for (Column& column : home.loads) repeat(column, kQuartersPerDay);
}

}  // namespace

CoarseHomes::CoarseHomes(const std::vector<RealRecord>& library) {
  for (const RealRecord& record : library) {
    Donor::offer(backgrounds_, record, record.background);
    Donor::offer(heat_pumps_, record, record.loads[kHeating]);
    Donor::offer(panels_, record, record.loads[kSolar]);
  }
}

MadeUpHome CoarseHomes::draw(std::size_t days, Random& random) const {
  const Donor* background =
      random.chance(backgrounds_.size() > 6 ? 0.55 : 0.3) ? pick_donor(backgrounds_, random) : nullptr;
  const auto has = [&](Load load, double share) {
    return (background == nullptr || !background->record->unknown[load]) && random.chance(share);
  };
  // A real home is often left with its own load, with which its use and its weather go together.
  const auto own = [&](const std::vector<Donor>& donors) {
    const auto found = std::ranges::find(donors, background != nullptr ? background->record : nullptr, &Donor::record);
    return found != donors.end() && random.chance(0.45) ? &*found : nullptr;
  };
  const Donor *heat_pump = own(heat_pumps_), *panels = own(panels_);
  const bool heated = heat_pump != nullptr || has(kHeating, 0.42), solar = panels != nullptr || has(kSolar, 0.36);
  if (heated && heat_pump == nullptr && random.chance(0.5)) heat_pump = pick_donor(heat_pumps_, random);
  if (solar && panels == nullptr && heat_pump == nullptr && random.chance(0.25)) panels = pick_donor(panels_, random);

  // The days and the place are those of the real part that depends most on them.
  const bool cooled_unseen = background != nullptr && background->record->unknown[kCooling];
  const Donor* leader = heat_pump != nullptr ? heat_pump : cooled_unseen ? background : panels;
  const double latitude = leader != nullptr    ? leader->record->latitude
                          : random.chance(0.1) ? -random.uniform(25, 44)
                                               : random.uniform(28, 61);
  Scene scene(choose_days(dates_of(leader), days, random), 15, latitude, random);
  MadeUpHome home{{.days = scene.days, .step = kQuarter << random.below(3), .metered_days = days}};
  const auto real = [&](const Donor& donor, double slack, double low, double high) {
    home.record.step = std::max(home.record.step, donor.record->meter_step);
    const bool leads = leader != nullptr && donor.record == leader->record;
    return borrow(donor, *donor.column, scene, leads ? 0 : slack, static_cast<float>(random.log_uniform(low, high)),
                  random);
  };
  if (heat_pump != nullptr) scene.celsius = borrow(*heat_pump, heat_pump->record->celsius, scene, 0, 1, random);
  if (panels != nullptr) scene.place.longitude = random.uniform(-2, 4);

  Trace rest = invent_lookalikes(scene, random);
  if (background != nullptr) rest.add({real(*background, 20, 0.5, 1.6)});
  if (background == nullptr || random.chance(0.2))
    rest.add(invent_household(scene, random), static_cast<float>(random.log_uniform(0.7, 1.5)));
  if (background == nullptr && random.chance(0.2))
    rest.add(invent_household(scene, random));  // A large home, or two flats.

  for (const Load load : kLargeLoads) {
    if (background == nullptr || !background->record->unknown[load]) home.loads[load] = scene.blank().watts;
  }
  if (heated)
    home.loads[kHeating] = heat_pump != nullptr ? real(*heat_pump, 0, 0.55, 1.7) : invent_heating(scene, random).watts;
  if (has(kCooling, std::abs(latitude) < 46 ? 0.5 : 0.08)) home.loads[kCooling] = invent_cooling(scene, random).watts;
  if (has(kWaterHeating, 0.25)) home.loads[kWaterHeating] = invent_water_heating(scene, random).watts;
  if (has(kEv, 0.3)) home.loads[kEv] = invent_car(scene, random).watts;
  if (solar && panels != nullptr) {
    home.loads[kSolar] = real(*panels, 12, 0.4, 1.7);
  } else if (solar) {
    Trace made = scene.blank();
    made.add(invent_panels(scene, random), static_cast<float>(random.log_uniform(0.9, 11)));
    home.loads[kSolar] = made.watts;
  }

  read_meter(home, std::move(rest.watts), random);
  describe_surroundings(home.record, scene, !cooled_unseen && random.chance(0.5), random);
  if (random.chance(0.1)) shorten(home, static_cast<std::size_t>(random.log_uniform(2, static_cast<double>(days))));
  return home;
}

}  // namespace wattsplit::household
