#include "home/predict/match_files.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "data/home/mains.h"
#include "data/inspect.h"
#include "data/load.h"
#include "models/features.h"
#include "models/schema.h"
#include "support/names.h"

namespace wattsplit::home {
namespace {

/// The keys of a source that describe the file as a whole, and those that describe its power columns.
constexpr const char* kFileKeys[] = {"time",   "timezone",        "date_order", "decimal",
                                     "stamps", "wall_clock_from", "dataset",    "house"};
constexpr const char* kValueKeys[] = {"unit", "cumulative", "max_gap", "max_watts"};

// A meter that writes on change may be silent for some steps. The model's own meter gets more credit for that.
constexpr int kTooCoarseSteps = 2;
constexpr int kTooCoarseStepsAsTrained = 15;
// A meter's unit is the commonest thing to get wrong. Wh a minute are off by 60, and most others by a thousand.
constexpr double kMostTimesUsual = 20;
constexpr double kMostTimesUsualWithKnownHeader = 100;

/// Builds the `sources` of a home from the user's files and the training spec's sources.
class Matcher {
 public:
  Matcher(const SavedModel& saved, std::size_t home, const PredictRequest& request, OpenFiles& files)
      : saved_(saved), request_(request), files_(files), entry_(saved.description.at("homes").at(home)) {
    remembered_ = std::exchange(entry_.at("sources"), Json::array());
    adopt_direct_columns();
    if (request.holidays) entry_["holidays"] = *request.holidays;
    new_zone_ = request.timezone && request.timezone != entry_.value("timezone", "");
    if (request.timezone) entry_["timezone"] = *request.timezone;
    for (const std::filesystem::path& file : request.files) match(file);
  }

  /// Why the files will not do; empty if they will.
  std::string complaint() const {
    for (const auto& [name, headers] : request_.columns) {
      if (std::ranges::count(needed_, name) > 0) continue;
      return fmt::format("--column {}: the model reads no such column; it reads {}", name, fmt::join(needed_, ", "));
    }
    Names lacking = this->lacking();
    // The mains may yet be found by its looks, and the weather cannot.
    if (lacking.size() > 1 && !request_.columns.contains("mains")) std::erase(lacking, "mains");
    if (!lacking.empty()) {
      const std::string& name = lacking[0];
      const Names wanted = request_.columns.contains(name) ? request_.columns.at(name) : Names{usual_header(name)};
      return fmt::format(
          "the model needs \"{}\", and no file has the column \"{}\"; the nearest is \"{}\". Give the file that holds "
          "it, or name its header with --column {}=HEADER",
          name, fmt::join(wanted, "\" and \""), nearest_name(wanted[0], headers_), name);
    }
    return unused_.empty() ? ""
                           : fmt::format("{}: it has none of the columns that the model reads, which are {}",
                                         unused_[0].string(), fmt::join(needed_, ", "));
  }

  HomeSpec home() const {
    HomeSpec spec(complete(entry_, "home"), saved_.targets(), "");
    spec.keep_only(columns_for(saved_.inputs()));
    for (Source& source : spec.home.sources) {
      source = with_opened(source);
      if (source.columns[0].name != "mains") continue;
      if (request_.missing) source.columns[0].missing = request_.missing;
      if (!finds_mains_) continue;
      source.columns[0].headers.clear();
      if (!spec.home.timezone) spec.home.timezone = source.catalogue->recordings()[0]->local_zone;
    }
    const bool is_strange = finds_mains_ || saved_.shipped;
    spec.home.follows_stamps = saved_.description.value("follows_stamps", false);
    spec.home.demands = {.most_times_usual = is_strange ? kMostTimesUsual : kMostTimesUsualWithKnownHeader,
                         .coarse_steps = as_trained_ ? kTooCoarseStepsAsTrained : kTooCoarseSteps,
                         .fine_counts = is_strange};
    if (!request_.source.contains("unit")) spec.home.demands.usual_watts = saved_.description.at("mean_watts");
    return spec;
  }

  /// True if all is there but the mains, or what it was summed from.
  bool lacks_only_mains() const {
    const Names inputs = columns_for(saved_.inputs()), absent = lacking();
    return !absent.empty() && std::ranges::all_of(absent, [&](const std::string& name) {
      return name == "mains" || (std::ranges::count(inputs, name) == 0 && std::ranges::count(power_, name) > 0);
    });
  }

  /// Leaves the mains to be found in the first file that is of no other use, or else beside the other columns; and in
  /// all files that offer the same columns for it.
  void leave_mains_to_be_found() {
    const std::filesystem::path chosen = (unused_.empty() ? request_.files : unused_).at(0);
    const Names first = offers_for_mains(chosen);
    if (entry_.contains("derived")) entry_.at("derived").erase("mains");
    for (const std::filesystem::path& file : request_.files) {
      if (file != chosen && (first.empty() || offers_for_mains(file) != first)) continue;
      std::erase(unused_, file);
      Json source = file_settings(file);
      source.update(request_.source);
      source["columns"] = {{"mains", "mains"}};
      entry_.at("sources").push_back(source);
    }
    std::ranges::copy(power_, std::inserter(found_, found_.end()));
    found_.insert("mains");
    finds_mains_ = true;
    as_trained_ = false;
  }

 private:
  Names lacking() const {
    Names names = needed_;
    std::erase_if(names, [&](const std::string& name) { return found_.contains(name); });
    return names;
  }

  Source with_opened(Source source) const {
    if (source.file == request_.files.at(0)) source.opened = request_.opened;
    source.look_in(request_.tables);
    const Source given = source_from_options(source.file, request_.source);
    source.wording = given.wording;
    source.date_order_in_doubt = given.date_order;
    source.decimal_in_doubt = given.decimal;
    source.catalogue = files_.open(source);
    return source;
  }

  Names offers_for_mains(const std::filesystem::path& file) const {
    const Source source = with_opened(source_from(file_settings(file), {}, ""));
    std::vector<std::size_t> taken;
    for (const std::string& header : matched_headers_.contains(file) ? matched_headers_.at(file) : Names()) {
      for (const Term& term : source.catalogue->terms(header)) taken.push_back(term.channel);
    }
    Names headers;
    for (const std::size_t channel : mains_candidates(*source.catalogue, taken))
      headers.push_back(source.catalogue->channels()[channel].header);
    return headers;
  }

  /// A column that was derived in training, such as a mains summed from sub-meters, may be given directly instead.
  void adopt_direct_columns() {
    for (const auto& [name, headers] : request_.columns) {
      if (!entry_.contains("derived") || entry_.at("derived").erase(name) == 0) continue;
      remembered_.push_back({{"file", ""}, {"columns", {{name, name}}}, {"power", {name}}});
    }
    Json whole = entry_;
    whole["sources"] = remembered_;
    HomeSpec spec(whole, saved_.targets(), "");
    spec.keep_only(columns_for(saved_.inputs()));
    for (const Source& source : spec.home.sources) {
      for (const SourceColumn& column : source.columns) {
        if (std::ranges::count(needed_, column.name) == 0) needed_.push_back(column.name);
        if (column.quantity == Quantity::power) power_.push_back(column.name);
      }
    }
  }

  std::string usual_header(const std::string& name) const {
    for (const Json& source : remembered_) {
      if (const Json headers = source.at("columns").value(name, Json()); !headers.is_null())
        return headers.is_array() ? headers.at(0) : headers;
    }
    return name;
  }

  bool holds(Json source, const std::string& name, const Json& headers) const {
    source["columns"] = {{name, headers}};
    return has_columns(with_opened(source_from(source, {power_.begin(), power_.end()}, "")));
  }

  /// How to read the file as a whole: as the training file whose headers it has, the meter's before the weather's.
  Json file_settings(const std::filesystem::path& file) const {
    const Json plain{{"file", file.string()}};
    for (const Names* names : {&power_, &needed_}) {
      for (const Json& old : remembered_) {
        Json settings = plain;
        for (const char* key : kFileKeys) {
          if (old.contains(key)) settings[key] = old.at(key);
        }
        if (new_zone_) settings.erase("timezone");
        if (names == &power_) settings.update(request_.source);
        const auto is_there = [&](const std::string& name) {
          try {
            return old.at("columns").contains(name) && holds(settings, name, old.at("columns").at(name));
          } catch (const InputError&) {
            return false;  // Not laid out like this source. If the file is at fault, reading it plainly will say so.
          }
        };
        if (std::ranges::any_of(*names, is_there)) return settings;
      }
    }
    Json settings = plain;
    settings.update(request_.source);
    return settings;
  }

  void match(const std::filesystem::path& file) {
    const Json settings = file_settings(file);
    std::ranges::copy(list_headers(with_opened(source_from(settings, {}, ""))), std::back_inserter(headers_));
    std::set<std::string> taken;
    for (const Json& old : remembered_) {
      for (const auto& [name, usual] : old.at("columns").items()) {
        if (std::ranges::count(needed_, name) == 0 || taken.contains(name)) continue;
        if (saved_.shipped && name == "mains" && !request_.columns.contains(name)) continue;  // Left to the guess.
        for (const Json& headers :
             request_.columns.contains(name) ? Json::array({request_.columns.at(name)}) : Json::array({usual, name})) {
          if (!holds(settings, name, headers)) continue;
          add_source(settings, old, name, headers, headers == usual || headers == Json::array({usual}));
          taken.insert(name);
          break;
        }
      }
    }
    if (taken.empty()) unused_.push_back(file);
    found_.merge(taken);
  }

  /// A unit or a missing-value code belongs to a header, so it carries over only if the header is the same.
  void add_source(Json source, const Json& old, const std::string& name, const Json& headers, bool same_header) {
    source["columns"] = {{name, headers}};
    source["interpolate"] = old.value("interpolate", "linear");
    if (std::ranges::count(power_, name) > 0) {
      source["power"] = {name};
      source.update(request_.source);
      as_trained_ &= same_header && !saved_.shipped;
    }
    std::ranges::copy(headers.is_array() ? headers.get<Names>() : Names{headers},
                      std::back_inserter(matched_headers_[source.at("file").get<std::string>()]));
    for (const char* key : kValueKeys) {
      if (same_header && old.contains(key) && !source.contains(key)) source[key] = old.at(key);
    }
    if (same_header && old.contains("missing") && old.at("missing").contains(name))
      source["missing"] = {{name, old.at("missing").at(name)}};
    entry_.at("sources").push_back(source);
  }

  const SavedModel& saved_;
  const PredictRequest& request_;
  OpenFiles& files_;
  Json entry_;
  Json remembered_;
  bool new_zone_ = false;
  bool as_trained_ = true;
  Names needed_;
  Names power_;
  Names headers_;
  std::set<std::string> found_;
  std::map<std::filesystem::path, Names> matched_headers_;
  bool finds_mains_ = false;
  std::vector<std::filesystem::path> unused_;
};

}  // namespace

MatchedHome match_files(const SavedModel& saved, const PredictRequest& request) {
  OpenFiles files;
  std::vector<Matcher> matchers;
  for (std::size_t n = 0; n < saved.description.at("homes").size(); ++n) {
    if (matchers.emplace_back(saved, n, request, files).complaint().empty()) return {matchers.back().home()};
  }
  const auto chosen =
      request.columns.contains("mains") ? matchers.end() : std::ranges::find_if(matchers, &Matcher::lacks_only_mains);
  if (chosen == matchers.end()) throw InputError("{}", matchers[0].complaint());
  chosen->leave_mains_to_be_found();
  if (!chosen->complaint().empty()) throw InputError("{}", chosen->complaint());
  return {chosen->home()};
}

Frame MatchedHome::load() const {
  try {
    return spec.load();
  } catch (const TooCoarse& error) {
    throw InputError(
        "{}, which is the model's. Its loads do not show in such readings, so any estimate would be a guess; "
        "`wattsplit profile` tells what does show",
        error.finding);
  }
}

}  // namespace wattsplit::home
