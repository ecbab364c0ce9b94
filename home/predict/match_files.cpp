#include "home/predict/match_files.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "data/home/guess.h"
#include "data/inspect.h"
#include "data/load.h"
#include "data/weather/temperature.h"
#include "models/features.h"
#include "models/schema.h"
#include "support/names.h"

namespace wattsplit::home {
namespace {

/// Weather keeps its file's unit, so a model that learnt from °C would take °F for a heat wave.
void check_scale(const std::filesystem::path& file, const Json& headers, const Json& usual) {
  const auto first = [](const Json& names) { return (names.is_array() ? names.at(0) : names).get<std::string>(); };
  const std::optional<TemperatureScale> here = stated_scale({.header = first(headers)});
  if (!here || here == stated_scale({.header = first(usual)}).value_or(TemperatureScale::celsius)) return;
  throw InputError(
      R"({}: "{}" is on another scale than "{}", which the model learnt from; convert it, and give it that header)",
      file.string(), first(headers), first(usual));
}

/// The keys of a source that describe the file as a whole, and those that describe its power columns.
constexpr const char* kFileKeys[] = {"time", "timezone", "date_order", "decimal", "dataset", "house"};
constexpr const char* kValueKeys[] = {"unit", "cumulative", "max_gap", "max_watts"};

// A meter that writes on change may be silent for some steps. The model's own meter gets more credit for that.
constexpr int kTooCoarseSteps = 2;
constexpr int kTooCoarseStepsAsTrained = 15;

/// Builds the `sources` of a home from the user's files and the training spec's sources.
class Matcher {
 public:
  Matcher(const SavedModel& saved, std::size_t home, const PredictRequest& request)
      : saved_(saved), request_(request), entry_(saved.description.at("homes").at(home)) {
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
      if (request_.missing && source.columns[0].name == "mains") source.columns[0].missing = request_.missing;
      source.too_coarse = *spec.home.step * (as_trained_ ? kTooCoarseStepsAsTrained : kTooCoarseSteps);
    }
    return spec;
  }

  /// True if all is there but the mains, or what it was summed from.
  bool lacks_only_mains() const {
    const Names inputs = columns_for(saved_.inputs()), absent = lacking();
    return !absent.empty() && std::ranges::all_of(absent, [&](const std::string& name) {
      return name == "mains" || (std::ranges::count(inputs, name) == 0 && std::ranges::count(power_, name) > 0);
    });
  }

  /// In the first file that is of no other use, or else beside the other columns.
  GuessedMains find_mains() const {
    Json settings{{"file", (unused_.empty() ? request_.files : unused_).at(0).string()}};
    settings.update(request_.source);
    const std::optional<std::string> zone =
        entry_.contains("timezone") ? std::optional<std::string>(entry_.at("timezone")) : std::nullopt;
    return guess_mains(with_opened(source_from(settings, {}, "")), zone, matched_headers_);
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
    return source;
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
          if (std::ranges::count(power_, name) == 0) check_scale(file, headers, usual);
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
      as_trained_ &= same_header && !saved_.shipped;
    }
    std::ranges::copy(headers.is_array() ? headers.get<Names>() : Names{headers}, std::back_inserter(matched_headers_));
    for (const char* key : kValueKeys) {
      if (same_header && old.contains(key) && !source.contains(key)) source[key] = old.at(key);
    }
    if (same_header && old.contains("missing") && old.at("missing").contains(name))
      source["missing"] = {{name, old.at("missing").at(name)}};
    entry_.at("sources").push_back(source);
  }

  const SavedModel& saved_;
  const PredictRequest& request_;
  Json entry_;
  Json remembered_;
  bool new_zone_ = false;
  bool as_trained_ = true;
  Names needed_;
  Names power_;
  Names headers_;
  std::set<std::string> found_;
  Names matched_headers_;
  std::vector<std::filesystem::path> unused_;
};

}  // namespace

MatchedHome match_files(const SavedModel& saved, const PredictRequest& request) {
  const std::size_t homes = saved.description.at("homes").size();
  for (std::size_t n = 0; n < homes; ++n) {
    if (const Matcher matcher(saved, n, request); matcher.complaint().empty()) return {matcher.home()};
  }
  for (std::size_t n = 0; n < homes && !request.columns.contains("mains"); ++n) {
    const Matcher matcher(saved, n, request);
    if (!matcher.lacks_only_mains()) continue;
    const GuessedMains mains = matcher.find_mains();
    PredictRequest named = request;
    named.columns["mains"] = mains.headers;
    named.timezone = mains.timezone;
    const Matcher again(saved, n, named);
    if (!again.complaint().empty()) throw InputError("{}", again.complaint());
    return {again.home(), true, mains.notes};
  }
  throw InputError("{}", Matcher(saved, 0, request).complaint());
}

Frame MatchedHome::load() const {
  try {
    Frame frame = spec.load();
    frame.notes.insert(frame.notes.begin(), notes.begin(), notes.end());
    return frame;
  } catch (const TooCoarse& error) {
    throw InputError(
        "{}, which is the model's. Its loads do not show in such readings, so any estimate would be a guess; "
        "`wattsplit profile` tells what does show",
        error.finding);
  }
}

}  // namespace wattsplit::home
