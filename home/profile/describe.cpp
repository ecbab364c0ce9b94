#include "home/profile/describe.h"

#include <fmt/format.h>

#include <cmath>

#include "home/breakdown/wording.h"
#include "support/json.h"

namespace wattsplit::home {
namespace {

// In the order of the enum.
constexpr std::array kVerdictNames = {"too_short", "too_narrow", "no_bend", "none", "heating", "cooling", "both"};

Json term_json(const std::optional<ThermalTerm>& term) {
  if (!term) return {};
  return {{"kwh", term->kwh},
          {"kwh_interval", {term->kwh_low, term->kwh_high}},
          {"balance_celsius", term->balance_celsius},
          {"kwh_per_degree_day", term->kwh_per_degree_day}};
}

Json thermal_json(const Profile& profile) {
  if (!profile.thermal) return {};
  const ChangePointFit& fit = *profile.thermal;
  const auto known = [](bool is_known, double value) { return is_known ? Json(value) : Json(); };
  return {{"verdict", kVerdictNames[static_cast<std::size_t>(fit.verdict)]},
          {"explanation", fmt::to_string(fmt::join(thermal_sentences(profile), " "))},
          {"days", fit.days},
          {"kwh", fit.kwh},
          {"coldest_celsius", known(fit.days > 0, fit.coldest)},
          {"warmest_celsius", known(fit.days > 0, fit.warmest)},
          {"flat_kwh_per_day", known(fit.verdict >= ChangePointFit::Verdict::none, fit.flat)},
          {"heating", term_json(fit.heating)},
          {"cooling", term_json(fit.cooling)},
          {"r_squared", known(fit.is_fitted(), fit.r_squared)},
          {"autocorrelation", known(fit.is_fitted(), fit.autocorrelation)}};
}

std::string format_shapes(const Profile& profile) {
  TextRows week{{""}, {"kWh a day"}};
  for (std::size_t weekday = 0; weekday < kWeekdayNames.size(); ++weekday) {
    week[0].emplace_back(kWeekdayNames[weekday]);
    week[1].push_back(format_fixed(profile.weekday_kwh[weekday], 1));
  }
  if (!profile.has_daily_shape())
    return format_table(week, 1) + "\nThe base load and the shape of a day take hourly readings or finer.\n";
  TextRows day;
  for (int first = 0; first < 24; first += 12) {
    day.insert(day.end(), {{"hour"}, {"  Mon to Fri, W"}, {"  weekend, W"}});
    const auto rows = std::span(day).last(3);
    for (int hour = first; hour < first + 12; ++hour) {
      rows[0].push_back(fmt::format("{:02}", hour));
      rows[1].push_back(format_fixed(profile.workday_watts[hour], 0));
      rows[2].push_back(format_fixed(profile.weekend_watts[hour], 0));
    }
  }
  return format_table(day, 1) + "\n" + format_table(week, 1);
}

}  // namespace

std::string profile_span(const Profile& profile) {
  return fmt::format("{} to {} in {}: {:.1f} days of readings at {}, {:.0f} W on average",
                     format_date(profile.first_day), format_date(profile.last_day), profile.zone.name(),
                     profile.metered_hours / 24, format_duration(profile.grid.step), profile.mean_watts());
}

TextRows energy_rows(const Profile& profile) {
  const auto share = [](double part, double whole) {
    return whole > 0 ? format_fixed(100 * part / whole, 1) + "%" : "-";
  };
  TextRows rows{{"part", "kWh", "share", "95% interval"},
                {profile.totals.net_kwh < profile.totals.used_kwh ? "mains, net" : "mains",
                 format_fixed(profile.totals.net_kwh, 1), "", ""}};
  if (std::abs(profile.totals.unplaced_kwh) >= 0.05) {
    rows.push_back({"unexplained, in gaps", format_fixed(profile.totals.unplaced_kwh, 1),
                    share(profile.totals.unplaced_kwh, profile.totals.net_kwh), ""});
  }
  if (profile.totals.imported_kwh != profile.totals.net_kwh)
    rows.push_back({"imported", format_fixed(profile.totals.imported_kwh, 1), "", ""});
  if (profile.totals.exported_kwh > 0)
    rows.push_back({"exported", format_fixed(profile.totals.exported_kwh, 1), "", ""});
  if (!std::isnan(profile.base_watts)) {
    rows.push_back({fmt::format("base load, {:.0f} W", profile.base_watts), format_fixed(profile.base_kwh(), 1),
                    share(profile.base_kwh(), profile.totals.net_kwh), ""});
  }
  const auto add_term = [&](const char* name, const std::optional<ThermalTerm>& term) {
    if (!term) return;
    rows.push_back({name, format_fixed(term->kwh, 1), share(term->kwh, profile.thermal->kwh),
                    fmt::format("{:.0f} to {:.0f}", term->kwh_low, term->kwh_high)});
  };
  if (profile.thermal) {
    add_term("heating", profile.thermal->heating);
    add_term("cooling", profile.thermal->cooling);
  }
  return rows;
}

TextRows wave_rows(const Profile& profile) {
  TextRows rows{{"FSR component", "amplitude W", "days"}};
  if (profile.thermal) rows[0].emplace_back("correlation with temperature");
  for (std::size_t n = 0; n < fsr::kComponents; ++n) {
    const WaveSummary& wave = profile.waves[n];
    rows.push_back(
        {std::string(fsr::kComponentNames[n]), format_fixed(wave.amplitude_watts, 0), std::to_string(wave.days)});
    if (profile.thermal) rows.back().push_back(format_fixed(wave.correlation, 2));
  }
  return rows;
}

std::vector<std::string> thermal_sentences(const Profile& profile) {
  if (!profile.thermal) return {"Heating and cooling take an outdoor temperature; add a weather file."};
  const ChangePointFit& fit = *profile.thermal;
  const std::string days = fmt::format("{} days from {:.1f} to {:.1f} °C", fit.days, fit.coldest, fit.warmest);
  switch (fit.verdict) {
    case ChangePointFit::Verdict::too_short:
      return {
          fmt::format("The record is too short to tell heating and cooling: it has {} whole days with a "
                      "temperature, and that takes {}.",
                      fit.days, ChangePointFit::kFewestDays)};
    case ChangePointFit::Verdict::too_narrow:
      return {
          fmt::format("The record covers too few temperatures to tell heating and cooling: nine days in ten lie "
                      "within {:.1f} °C, and that takes {} °C.",
                      fit.spread, ChangePointFit::kLeastSpread)};
    case ChangePointFit::Verdict::no_bend:
      return {fmt::format("Over {}, use rises by {:.2f} kWh a day for each degree {}.", days, std::abs(fit.slope),
                          fit.slope < 0 ? "colder" : "warmer"),
              fmt::format("The record covers too few temperatures to show where that levels off, so the {} cannot be "
                          "told from the rest.",
                          fit.slope < 0 ? "heating" : "cooling")};
    case ChangePointFit::Verdict::none:
      return {fmt::format("Over {}, use does not follow the temperature: no electric heating or cooling shows.", days)};
    default:
      break;
  }
  std::vector<std::string> sentences{fmt::format("Over {}, a mild day takes {:.1f} kWh.", days, fit.flat)};
  if (fit.heating) {
    sentences.push_back(fmt::format("Each degree below {:.1f} °C adds {:.2f} kWh a day.", fit.heating->balance_celsius,
                                    fit.heating->kwh_per_degree_day));
  }
  if (fit.cooling) {
    sentences.push_back(fmt::format("Each degree above {:.1f} °C adds {:.2f} kWh a day.", fit.cooling->balance_celsius,
                                    fit.cooling->kwh_per_degree_day));
  }
  sentences.push_back(fmt::format("That explains {:.0f}% of the variance between days.", 100 * fit.r_squared));
  if (std::abs(fit.cold_misfit) > 0.15) {
    sentences.push_back(fmt::format("The fit is poor: the coldest days use {:.0f}% {}.",
                                    100 * std::abs(fit.cold_misfit),
                                    fit.cold_misfit < 0 ? "less than it says, as if another fuel took over"
                                                        : "more than it says, as if a backup heater cut in"));
  }
  sentences.emplace_back(
      "It counts all that follows the temperature, such as lights in winter; the interval covers only chance.");
  return sentences;
}

Names meter_sentences(const Profile& profile) {
  const Totals& totals = profile.totals;
  Names sentences;
  if (totals.exported_kwh > 0 || totals.imported_kwh != totals.net_kwh)
    sentences.push_back(fmt::format("The meter imported {:.1f} kWh and exported {:.1f} kWh.", totals.imported_kwh,
                                    totals.exported_kwh));
  if (std::abs(totals.unplaced_kwh) >= 0.05)
    sentences.push_back(
        fmt::format("It counted {:.1f} kWh in gaps between its readings, which are in Other.", totals.unplaced_kwh));
  return sentences;
}

Names weather_sentences(const Profile& profile) {
  if (!profile.thermal || (!profile.thermal->heating && !profile.thermal->cooling)) return {};
  Names sentences = thermal_sentences(profile);
  sentences.back() = "That counts all that follows the temperature, such as lights in winter.";
  return sentences;
}

HomeReport::HomeReport(const Frame& frame, const household::HouseholdModels& models, const BreakdownOptions& options,
                       const Hardware& hardware)
    : breakdown(frame, models, options, hardware),
      profile(make_profile(frame, breakdown.splitter().use())),
      with_evidence(!models.is_shipped()) {
  profile.notes.insert(profile.notes.end(), breakdown.notes.begin(), breakdown.notes.end());
}

Json HomeReport::json() const {
  Json waves;
  for (std::size_t n = 0; n < fsr::kComponents; ++n) {
    const WaveSummary& wave = profile.waves[n];
    waves[fsr::kComponentNames[n]] = {
        {"amplitude_watts", wave.amplitude_watts}, {"days", wave.days}, {"correlation", wave.correlation}};
  }
  Json json{{"from", format_date(profile.first_day)},
            {"to", format_date(profile.last_day)},
            {"timezone", profile.zone.name()},
            {"step_seconds", profile.grid.step},
            {"metered_hours", profile.metered_hours},
            {"kwh", profile.totals.net_kwh},
            {"imported_kwh", profile.totals.imported_kwh},
            {"exported_kwh", profile.totals.exported_kwh},
            {"base_load", {{"watts", profile.base_watts}, {"kwh", profile.base_kwh()}}},
            {"daily_shape", {{"workday_watts", profile.workday_watts}, {"weekend_watts", profile.weekend_watts}}},
            {"weekly_shape_kwh", profile.weekday_kwh},
            {"fsr", waves},
            {"thermal", thermal_json(profile)},
            {"notes", profile.notes}};
  json.update(breakdown_json(breakdown, with_evidence));
  return json;
}

std::string HomeReport::text() const {
  if (!breakdown.splitter().sees_loads()) {
    return fmt::format("{}\n\n{}{}\n{}\n\n{}\n{}", profile_span(profile), format_table(energy_rows(profile), 1),
                       std::isnan(breakdown.cost) ? "" : fmt::format("The imports cost {:.2f}.\n", breakdown.cost),
                       fmt::join(thermal_sentences(profile), "\n"), format_shapes(profile),
                       format_table(wave_rows(profile), 1));
  }
  std::string text = fmt::format("{}\n{}\n\n{}", headline(breakdown), profile_span(profile),
                                 format_table(breakdown_rows(breakdown), 1));
  for (const Names& sentences : {meter_sentences(profile), remarks_on(breakdown), weather_sentences(profile)})
    text += sentences.empty() ? "" : fmt::format("\n{}\n", fmt::join(sentences, "\n"));
  return fmt::format("{}\n{}", text, format_shapes(profile));
}

}  // namespace wattsplit::home
