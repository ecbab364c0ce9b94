#pragma once

// Homes that never were, with every load known. Power adds up, so each is a sum of real and made-up parts.

#include "experiments/household/library.h"
#include "experiments/household/made_up.h"

namespace wattsplit::household {

struct MadeUpHome {
  DayRecord record;  ///< Its `watts` are what the meter shows, at the step of the loads.
  /// Zeros for one that it lacks, and empty where it is not known.
  std::array<Column, kLoads> loads;
  Column unseen_export;  ///< What a meter that counts only imports has missed.
};

/// The days of one real column that are fit to use.
struct Donor {
  const RealRecord* record = nullptr;
  const Column* column = nullptr;
  std::vector<std::size_t> days;

  /// Adds the column to the `donors`, if it has any whole day.
  static void offer(std::vector<Donor>& donors, const RealRecord& record, const Column& column) {
    Donor donor{&record, &column, whole_days(column, record.grid, 0.05)};
    if (!donor.days.empty()) donors.push_back(std::move(donor));
  }
};

/// One of them by their records' weights, or null if there are none.
template <class Part>
const Part* pick_donor(const std::vector<Part>& parts, Random& random) {
  const Part* picked = nullptr;
  for (double total = 0; const Part& part : parts) {
    total += part.record->weight;
    if (random.uniform() * total < part.record->weight) picked = &part;
  }
  return picked;
}

/// Records of some weeks by the quarter hour, for the network of large loads. `library` must outlive it.
class CoarseHomes {
 public:
  explicit CoarseHomes(const std::vector<RealRecord>& library);
  MadeUpHome draw(std::size_t days, Random& random) const;

 private:
  std::vector<Donor> backgrounds_;
  std::vector<Donor> heat_pumps_;
  std::vector<Donor> panels_;
};

/// Records of a few days by the minute, for the network of appliances. `library` must outlive it.
class FineHomes {
 public:
  explicit FineHomes(const std::vector<RealRecord>& library);
  MadeUpHome draw(std::size_t days, Random& random) const;

  /// The runs of one real machine.
  struct Runs {
    const RealRecord* record = nullptr;
    std::vector<Column> runs;
  };

 private:
  Trace appliance(Load load, const Scene& scene, Random& random) const;

  std::vector<Donor> backgrounds_;
  std::vector<Donor> fridges_;
  std::vector<Donor> other_plugs_;
  std::array<std::vector<Runs>, kLoads> machines_;
};

}  // namespace wattsplit::household
