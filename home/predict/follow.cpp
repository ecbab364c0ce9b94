#include "home/predict/follow.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/home/gather.h"
#include "data/power/resample.h"
#include "data/table/records.h"
#include "data/weather/interpolate.h"
#include "models/features.h"

namespace wattsplit::home {
namespace {

constexpr std::size_t kMostOpeningLines = 1000;

Reach reach_of(const SavedModel& saved) {
  if (uses_fsr(saved.inputs())) {
    throw InputError(
        "--follow: this model has FSR inputs, which take each whole day and up to a year before it; run it on a file");
  }
  const std::optional<Reach> reach = saved.model->reach();
  if (reach) return *reach;
  throw InputError("--follow: a model of type {} decodes long stretches as a whole; run it on a file",
                   saved.description.at("model").at("type").dump());
}

/// The last row before `end` that has a reading; -1 if none has.
int64_t last_reading_before(const Column& column, int64_t end) {
  int64_t row = std::min(end, std::ssize(column)) - 1;
  while (row >= 0 && std::isnan(column[row])) --row;
  return std::max<int64_t>(row, -1);
}

}  // namespace

Follower::Follower(const SavedModel& saved, PredictRequest request, const Hardware& hardware, Note note)
    : saved_(saved),
      request_(std::move(request)),
      hardware_(hardware),
      note_(std::move(note)),
      reach_(reach_of(saved)),
      step_(saved.step()),
      scales_(saved, request_.temperature_scale) {
  note_(fmt::format("A step's estimate is written once {} more of readings, and {} readings after that, have come.",
                    reach_.after == 0 ? "no" : format_duration(reach_.after * step_), kSteadyRun + 1));
}

void Follower::add(std::string_view bytes) {
  for (const char byte : bytes) {
    const bool ends_return = std::exchange(after_return_, byte == '\r') && byte == '\n';
    if (byte != '\n' && byte != '\r') {
      if (line_.size() <= kMaxLineBytes) line_ += byte;
    } else if (!ends_return) {
      add_line(line_);
      line_.clear();
    }
  }
}

void Follower::add_line(std::string_view line) {
  ++line_number_;
  if (line.size() > kMaxLineBytes) {
    note_(fmt::format("skipped {}, line {}: longer than the limit of {} bytes", request_.files[0].string(),
                      line_number_, kMaxLineBytes));
    line = {};
  }
  if (feed_) return feed_line(*feed_, {line, line_number_}, note_);
  opening_.emplace_back(line);
  const std::size_t filled = opening_.size() - std::ranges::count(opening_, "");
  if (filled == Feed::kOpeningLines || opening_.size() == kMostOpeningLines) open();
}

void Follower::end(bool cut_off) {
  if (!cut_off && !line_.empty()) add_line(line_);
  if (!feed_ && !cut_off) open();
  for (const std::string& line : feed_ ? feed_->end() : Names()) note_("skipped " + line);
  ended_ = true;
  settled_step_.reset();
}

void Follower::feed_line(Feed& feed, const Lines& line, const Note& note) const {
  for (const std::string& skipped : feed.add(line)) note("skipped " + skipped);
  if (feed.size() > Feed::kMostRows) {
    throw InputError("{}: past the limit of {} rows held, as one of the model's columns has had no reading for long",
                     request_.files[0].string(), Feed::kMostRows);
  }
}

std::shared_ptr<Feed> Follower::feed_from_opening(const Source& source, const Note& note) const {
  const std::string text = fmt::format("{}\n", fmt::join(opening_, "\n"));
  Source opening = source;
  opening.opened.reset();
  opening.catalogue.reset();
  opening.lines = Lines{text};
  const std::optional<std::string>& zone = home_ ? home_->spec.home.timezone : request_.timezone;
  auto feed = std::make_shared<Feed>(opening, Zone(zone.value_or("UTC")));
  Names skipped;
  for (std::size_t n = 0; n < opening_.size(); ++n)
    feed_line(*feed, {opening_[n], n + 1}, [&](const std::string& message) { skipped.push_back(message); });
  const std::size_t filled = opening_.size() - std::ranges::count(opening_, "");
  if (2 * skipped.size() > filled) throw InputError("most of the first lines cannot be read; {}", skipped[0]);
  std::ranges::for_each(skipped, note);
  return feed;
}

// The opening is read twice: with every column, to find the model's, and then for those alone.
void Follower::open() {
  const std::shared_ptr<Feed> all =
      feed_from_opening(source_from_options(request_.files.at(0), request_.source), [](const std::string&) {});
  all->end();
  all->recognise_counters();
  request_.opened = all;
  home_ = match_files(saved_, request_);

  std::vector<Source>& sources = home_->spec.home.sources;
  const Zone zone(home_->spec.home.timezone.value_or("UTC"));
  std::optional<Source> wanted;
  for (Source& source : sources) {
    if (!source.opened) {
      side_files_.try_emplace(&source - sources.data(), source, zone);
      continue;
    }
    if (source.columns[0].is_to_be_found()) {
      Home alone = home_->spec.home;
      std::erase_if(alone.sources, [](const Source& other) { return !other.opened; });
      const HomeReadings readings = gather_readings(alone);
      source.columns[0].headers = readings.found_mains;
      std::ranges::for_each(readings.notes_on_finding, note_);
    }
    if (source.columns[0].quantity == Quantity::weather && source.interpolate == Interpolation::cubic) {
      throw InputError("--follow: the model takes a spline through all of \"{}\"; give that column in a file",
                       source.columns[0].name);
    }
    if (!wanted) (wanted = source)->columns.clear();
    std::ranges::copy(source.columns, std::back_inserter(wanted->columns));
  }
  feed_ = feed_from_opening(wanted.value(), note_);
  opening_ = {};
}

Frame Follower::load() {
  feed_->recognise_counters();
  Home& home = home_->spec.home;
  for (std::size_t n = 0; n < home.sources.size(); ++n) {
    home.sources[n].opened = side_files_.contains(n) ? side_files_.at(n).rows(note_) : feed_;
    home.sources[n].catalogue.reset();
  }
  home.demands.extent = energy_.steps > 0 ? Extent::continued : ended_ ? Extent::whole : Extent::beginning;
  return home_->load();
}

// What holds for all the readings is said once. An unsound stretch is told of when its steps are given out.
void Follower::say_notes(const Frame& frame, const Rows& rows) {
  Names general = frame.notes;
  for (Unsound unsound : frame.unsound) {
    std::erase(general, unsound.note());
    std::erase_if(unsound.stretches, [&](const Stretch& stretch) {
      return (energy_.steps > 0 && stretch.end <= frame.grid.time(rows.begin)) ||
             (!ended_ && stretch.end > frame.grid.time(rows.end));
    });
    if (!unsound.stretches.empty()) note_(unsound.note());
  }
  if (energy_.steps == 0) std::ranges::for_each(general, note_);
}

// A gap is bridged by a line to the next reading, so a column is known only as far as its last settled one.
int64_t Follower::end_of_final_rows(const Frame& frame) const {
  auto end = static_cast<int64_t>(frame.span_end);
  if (ended_) return end;
  if (!frame.suspicion.empty()) return 0;
  const Seconds until = std::min(*feed_->settled(), frame.undecided_from.value_or(*feed_->settled()));
  const auto settled = static_cast<int64_t>(frame.grid.row_at(until));
  for (const std::string& name : columns_for(saved_.inputs()))
    end = std::min(end, last_reading_before(frame.column(name), settled) + 1 - reach_.after);
  return end;
}

void Follower::forget_the_past(const Frame& frame, int64_t next_row) {
  int64_t first = next_row;
  Seconds margin = step_;
  for (const std::string& name : columns_for(saved_.inputs())) {
    first = std::min(first, last_reading_before(frame.column(name), next_row - reach_.before));
    if (!home_->spec.is_power(name)) margin = 2 * kLongestWeatherGap + step_;
  }
  if (first >= 0) feed_->forget_before(frame.grid.time(first) - margin);
}

std::optional<Prediction> Follower::take() {
  if (!feed_ || (!ended_ && !feed_->settled())) return std::nullopt;
  // Every step's edges are multiples of this, whatever the zone.
  const int64_t settled_step = floor_div(feed_->settled().value_or(0), std::gcd(step_, 15 * kMinute));
  if (std::exchange(settled_step_, settled_step) == settled_step) return std::nullopt;

  Frame frame = load();
  if (!frame.suspicion.empty() && !std::exchange(said_suspicion_, true))
    note_(fmt::format("Waiting for more readings, as so far {}", frame.suspicion));
  const bool is_first = energy_.steps == 0;
  const Rows rows{
      static_cast<int64_t>(is_first ? frame.span_begin : std::max(frame.span_begin, frame.grid.row_at(energy_.to))),
      end_of_final_rows(frame)};
  if (rows.size() <= 0) return std::nullopt;
  if (is_first && ended_) {
    check_inputs(saved_, frame);
  } else {
    mark_steps_without_inputs(columns_for(saved_.inputs()), frame);
  }
  scales_.apply(frame);
  say_notes(frame, rows);
  const Features features = make_features(saved_.inputs(), frame, home_->spec.holidays, saved_.description.at("fsr"));
  Prediction prediction =
      blank_unmetered({"", frame.grid, rows, saved_.model->predict(features.inputs, rows, hardware_)}, frame);
  energy_.add(prediction, frame);
  forget_the_past(frame, rows.end);
  return prediction;
}

}  // namespace wattsplit::home
