#pragma once

// Every column of a source, read in one pass, with its mains found and judged. `inspect` and `init` start from this.

#include "data/home/judge.h"
#include "data/home/mains.h"

namespace wattsplit::inline data {

class Survey {
 public:
  /// The readings are kept as means over `step`, if that is given. A column "mains" among the source's says which that
  /// is. Throws InputError if the source cannot be read, but not if its mains is refused.
  Survey(Source source, const std::optional<std::string>& home_zone, InDoubt in_doubt,
         std::optional<Seconds> step = {});
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  const Inspection& inspection() const { return inspection_; }
  /// In the order of the inspection's columns.
  const std::vector<ChannelReadings>& columns() const { return readings_.channels; }
  std::vector<ChannelReadings>& columns() { return readings_.channels; }
  /// It has no addends if there is no mains.
  const MeterSum& mains() const { return mains_; }
  const Judgement& judgement() const { return judgement_; }

 private:
  void find_and_judge_mains(std::span<const Term> terms, InDoubt in_doubt);
  void report(ChannelReadings& column);

  Source source_;
  std::vector<ChannelRequest> requests_;
  SourceReadings readings_;
  MeterSum mains_{&source_};
  Judgement judgement_;
  Inspection inspection_;
};

}  // namespace wattsplit::inline data
