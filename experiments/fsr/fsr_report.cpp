#include "experiments/fsr/fsr_report.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "fsr/analysis.h"
#include "fsr/features.h"
#include "models/exclusions.h"
#include "models/features.h"

namespace wattsplit::experiments {
namespace {

Names weather_columns(const HomeSpec& home) {
  Names names;
  for (const Source& source : home.home.sources) {
    for (const SourceColumn& column : source.columns) {
      if (column.quantity == Quantity::weather && std::ranges::count(names, column.name) == 0)
        names.push_back(column.name);
    }
  }
  return names;
}

void add_series(Json& report, const std::string& name, const fsr::SeriesAnalysis& series) {
  for (std::size_t n = 0; n < fsr::kComponents; ++n) {
    const fsr::Component& wave = series.decomposition.components[n];
    report["components"][name][fsr::kComponentNames[n]] = {
        {"amplitude", wave.amplitude}, {"phase", wave.phase}, {"lacks_history", series.decomposition.lacks_history[n]}};
  }
  report["dc"][name] = series.decomposition.dc;
  report["reconstruction_mae"][name] = {{"fsr", series.fsr.mae},
                                        {"conventional", series.conventional ? series.conventional->mae : NAN}};
}

void add_day(Json& report, const Frame& frame, const std::string& weather, const fsr::Settings& settings,
             std::size_t day) {
  const fsr::DayAnalysis analysis = fsr::analyse_day(frame.column("mains"), frame.column(weather), settings, day);
  if (std::isnan(analysis.load.decomposition.dc))
    throw InputError("--day: the mains has no reading on {}", format_date(frame.grid.first_day + day));
  report["selected"][weather] = Json::array();
  for (std::size_t n = 0; n < fsr::kComponents; ++n) {
    report["correlations"][weather][fsr::kComponentNames[n]] = analysis.correlations[n];
    if (analysis.selected[n]) report["selected"][weather].push_back(fsr::kComponentNames[n]);
  }
  report["overall_correlation"][weather] = {{"raw", analysis.raw_correlation},
                                            {"selected", analysis.selected_correlation}};
  add_series(report, "mains", analysis.load);
  add_series(report, weather, analysis.weather);
}

void add_all_days(Json& report, const Frame& frame, const std::string& weather, const fsr::Settings& settings) {
  const fsr::Decomposer load(frame.column("mains"), settings), other(frame.column(weather), settings);
  std::array<double, fsr::kComponents> sums{}, days{}, selected{};
  for (std::size_t day = 0; day < frame.grid.days; ++day) {
    const fsr::Decomposition today = load.decompose(day);
    if (std::isnan(today.dc)) continue;
    const auto correlations = fsr::correlate(today, other.decompose(day));
    const fsr::ComponentSet chosen = fsr::select(correlations, settings.threshold);
    for (std::size_t n = 0; n < fsr::kComponents; ++n) {
      if (!std::isnan(correlations[n])) sums[n] += correlations[n], ++days[n], selected[n] += chosen[n] ? 1 : 0;
    }
  }
  for (std::size_t n = 0; n < fsr::kComponents; ++n) {
    report["correlations"][weather][fsr::kComponentNames[n]] = sums[n] / days[n];
    report["days"][weather][fsr::kComponentNames[n]] = {{"fitted", std::lround(days[n])},
                                                        {"selected", std::lround(selected[n])}};
  }
}

std::string number(const Json& value, int decimals) {
  return format_fixed(value.is_number() ? value.get<double>() : NAN, decimals);
}

TextRows rows_of_all_days(const Json& report, const std::string& weather) {
  TextRows rows{{"component", "mean correlation", "days fitted", "days selected"}};
  for (const auto& [name, days] : report.at("days").at(weather).items()) {
    rows.push_back({name, number(report.at("correlations").at(weather).at(name), 3), days.at("fitted").dump(),
                    days.at("selected").dump()});
  }
  return rows;
}

std::string format_all_days(const Json& report, const std::string& weather) {
  return fmt::format("mains against {}, {} to {}\n{}", weather, report.value("from", ""), report.value("to", ""),
                     format_table(rows_of_all_days(report, weather), 1));
}

TextRows rows_of_one_day(const Json& report, const std::string& weather) {
  TextRows rows{{"component", "correlation", "selected", "mains W", "phase rad", weather, "phase rad"}};
  for (const auto& [name, correlation] : report.at("correlations").at(weather).items()) {
    rows.push_back({name, number(correlation, 3),
                    std::ranges::count(report.at("selected").at(weather).get<Names>(), name) > 0 ? "yes" : "no"});
    for (const std::string& series : Names{"mains", weather}) {
      const Json& wave = report.at("components").at(series).at(name);
      rows.back().push_back(wave.at("lacks_history") ? "no history" : number(wave.at("amplitude"), 2));
      rows.back().push_back(wave.at("lacks_history") ? "" : number(wave.at("phase"), 2));
    }
  }
  rows.push_back({"dc", "", "", number(report.at("dc").at("mains"), 2), "", number(report.at("dc").at(weather), 2)});
  return rows;
}

std::string format_day(const Json& report, const std::string& weather) {
  const Json& overall = report.at("overall_correlation").at(weather);
  std::string text =
      fmt::format("mains against {} on {}\n{}Correlation: {} of the readings, {} of the selected components\n", weather,
                  report.value("day", ""), format_table(rows_of_one_day(report, weather), 1),
                  number(overall.at("raw"), 3), number(overall.at("selected"), 3));
  for (const std::string& series : Names{"mains", weather}) {
    const Json& mae = report.at("reconstruction_mae").at(series);
    text += fmt::format("Reconstruction MAE of {}: {} by FSR, {} by conventional Fourier\n", series,
                        number(mae.at("fsr"), 3), number(mae.at("conventional"), 3));
  }
  return text;
}

}  // namespace

FsrInput load_fsr_input(const Spec& spec, Console& console) {
  HomeSpec home = spec.home_spec(0);
  Names inputs;
  for (const Json& settings : spec.json.at("models"))
    std::ranges::copy(spec.inputs_of(settings), std::back_inserter(inputs));
  Names wanted = columns_for(inputs);
  Names weather = weather_columns(home);
  const auto unused = [&](const std::string& name) { return std::ranges::count(wanted, name) == 0; };
  if (!std::ranges::all_of(weather, unused)) std::erase_if(weather, unused);

  Names excluded;
  Frame frame = in_context(spec.home_place(0), [&] {
    if (weather.empty()) throw InputError("FSR sets the mains against the weather, and no source has a weather column");
    (wanted = weather).emplace_back("mains");
    home.keep_only(wanted);
    Frame loaded = load_excluding(home, excluded);
    std::ranges::copy(check_coverage(wanted, loaded), std::back_inserter(loaded.notes));
    return loaded;
  });
  if (spec.home_count() > 1) console.say("note: this is the first home, " + spec.home_name(0));
  for (const std::string& note : frame.notes) console.say("note: " + note);
  const fsr::Settings settings = fsr_settings(spec.json.at("fsr"), frame.grid);
  return {std::move(frame), weather, settings};
}

Json analyse_fsr(const FsrInput& input, std::optional<Day> day) {
  const auto& [frame, weather, settings] = input;
  const Day first = frame.grid.first_day, last = frame.grid.day(frame.grid.rows() - 1);
  if (day && (*day < first || *day > last))
    throw InputError("--day: the readings run from {} to {}", format_date(first), format_date(last));
  Json report = day ? Json{{"day", format_date(*day)}} : Json{{"from", format_date(first)}, {"to", format_date(last)}};
  report["correlations"] = Json::object();
  for (const std::string& name : weather) {
    day ? add_day(report, frame, name, settings, *day - first) : add_all_days(report, frame, name, settings);
  }
  return report;
}

TextRows fsr_rows(const Json& report, const std::string& weather) {
  return report.contains("day") ? rows_of_one_day(report, weather) : rows_of_all_days(report, weather);
}

std::string format_fsr(const Json& report) {
  Names sections;
  for (const auto& [weather, unused] : report.at("correlations").items()) {
    sections.push_back(report.contains("day") ? format_day(report, weather) : format_all_days(report, weather));
  }
  return fmt::format("{}", fmt::join(sections, "\n"));
}

}  // namespace wattsplit::experiments
