#include "experiments/tune/search_space.h"

#include <algorithm>
#include <cmath>

#include "models/schema.h"

namespace wattsplit::experiments {

using bayesopt::Dimension;

SearchSpace::SearchSpace(std::string model, Json settings) : model_(std::move(model)), settings_(std::move(settings)) {
  find_ranges(settings_, Json::json_pointer(), "");
  for (std::size_t n = 0; n < ranges_.size(); ++n) {
    bayesopt::Point point = lowest_point();
    const Dimension& dimension = dimensions_[n];
    for (int64_t option = 0; option < (dimension.is_choice() ? dimension.levels() : 1); ++option) {
      point[n] = dimension.is_choice() ? dimension.value_at(option) : dimension.from_unit(1);
      settings_with(params_of(point));
    }
  }
}

void SearchSpace::find_ranges(const Json& value, const Json::json_pointer& place, const std::string& path) {
  if (is_range(value)) return add_range(value, place, path);
  if (!value.is_structured()) return;
  for (const auto& [key, item] : value.items()) {
    find_ranges(item, place / key,
                value.is_array() ? fmt::format("{}[{}]", path, key)
                : path.empty()   ? key
                                 : fmt::format("{}.{}", path, key));
  }
}

void SearchSpace::add_range(const Json& given, const Json::json_pointer& place, const std::string& path) {
  const Json range = complete(given, "range", fmt::format("the range of {}.{}", origin(), path));
  Range& entry = ranges_.emplace_back(Range{place});
  dimensions_.push_back(in_context(origin(), [&] {
    if (range.contains("choice")) {
      entry.options = range.at("choice");
      const bool numbers = std::ranges::all_of(entry.options, [](const Json& option) { return option.is_number(); });
      return numbers ? Dimension::ordered_choice(path, entry.options)
                     : Dimension::choice(path, std::ssize(entry.options));
    }
    const auto scale = range.at("log") ? bayesopt::Scale::logarithmic : bayesopt::Scale::linear;
    const Json step = range.value("step", Json(1));
    entry.whole =
        range.at("from").is_number_integer() && range.at("to").is_number_integer() && step.is_number_integer();
    if (!entry.whole && !range.contains("step"))
      return Dimension::continuous(path, range.at("from"), range.at("to"), scale);
    return Dimension::stepped(path, range.at("from"), range.at("to"), step, scale);
  }));
}

bool SearchSpace::varies(std::string_view prefix) const {
  return std::ranges::any_of(dimensions_,
                             [&](const Dimension& dimension) { return dimension.name().starts_with(prefix); });
}

Json SearchSpace::params_of(const bayesopt::Point& point) const {
  Json params = Json::object();
  for (std::size_t n = 0; n < ranges_.size(); ++n) {
    const Range& range = ranges_[n];
    params[dimensions_[n].name()] = range.options.is_array() ? range.options.at(std::lround(point[n]))
                                    : range.whole            ? Json(std::llround(point[n]))
                                                             : Json(point[n]);
  }
  return params;
}

bayesopt::Point SearchSpace::point_of(const Json& params) const {
  bayesopt::Point point;
  for (std::size_t n = 0; n < ranges_.size(); ++n) {
    const Json& value = params.at(dimensions_[n].name());
    const Json& options = ranges_[n].options;
    point.push_back(options.is_array()
                        ? static_cast<double>(std::find(options.begin(), options.end(), value) - options.begin())
                        : value.get<double>());
  }
  return point;
}

Json SearchSpace::settings_with(const Json& params) const {
  Json settings = settings_;
  for (std::size_t n = 0; n < ranges_.size(); ++n) settings[ranges_[n].place] = params.at(dimensions_[n].name());
  return model_.empty() ? settings : in_context(origin(), [&] { return complete(settings, "model"); });
}

bayesopt::Point SearchSpace::lowest_point() const {
  bayesopt::Point point;
  for (const Dimension& dimension : dimensions_) point.push_back(dimension.from_unit(0));
  return point;
}

Json SearchSpace::lowest() const { return settings_with(params_of(lowest_point())); }

bayesopt::Settings search_settings(const Json& tune) {
  using bayesopt::Method;
  const Json& method = tune.at("method");
  bayesopt::Settings settings{method == "random"       ? Method::random
                              : method == "kerastuner" ? Method::kerastuner
                                                       : Method::gp_ucb,
                              tune.at("seed")};
  if (tune.contains("beta")) settings.beta = tune.at("beta");
  return settings;
}

}  // namespace wattsplit::experiments
