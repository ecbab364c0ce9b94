#include "home/profile/change_point.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "support/random.h"
#include "support/statistics.h"

namespace wattsplit::home {
namespace {

using Verdict = ChangePointFit::Verdict;
using Values = std::vector<double>;

constexpr double kBalanceStep = 0.25;  // °C
constexpr std::size_t kDaysOnEachSide = 10;
constexpr double kWarmestHeating = 24;
constexpr double kColdestCooling = 10;
// Heating has ended on days this warm, and cooling has not begun on days this cool.
constexpr double kNoHeatingAbove = 18;
constexpr double kNoCoolingBelow = 15;
constexpr double kMostAutocorrelation = 0.95;
constexpr int kResamples = 1000;
constexpr Day kBlockDays = 7;

double dot(const Values& a, const Values& b) { return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0); }

Values centred(Values values) {
  const double mean = mean_of(values);
  for (double& value : values) value -= mean;
  return values;
}

/// One way in which energy might follow the temperature, such as the degrees below one balance point.
struct Regressor {
  double balance = 0;
  double mean = 0;
  Values centred;  ///< For each day.
  double squares = 0;
};

/// Least squares for each form, over a grid of balance points. The regressors are made once, for all resamples.
class Fitter {
 public:
  Fitter(const Values& celsius, double lowest_balance, double highest_balance) {
    const auto regressor = [&](double balance, const auto& of_temperature) {
      Values values(celsius.size());
      std::ranges::transform(celsius, values.begin(), of_temperature);
      Regressor made{balance, mean_of(values), centred(values)};
      made.squares = dot(made.centred, made.centred);
      return made;
    };
    line_ = regressor(0, std::identity());
    for (int n = static_cast<int>(std::floor(lowest_balance / kBalanceStep)) + 1; n * kBalanceStep < highest_balance;
         ++n) {
      const double balance = n * kBalanceStep;
      if (balance <= kWarmestHeating)
        below_.push_back(regressor(balance, [=](double t) { return std::max(0.0, balance - t); }));
      if (balance >= kColdestCooling)
        above_.push_back(regressor(balance, [=](double t) { return std::max(0.0, t - balance); }));
    }
  }

  /// The best fit of that form or, if none has the right signs, the constant.
  ChangePointFit fit(Verdict form, const Values& kwh) const {
    const double mean = mean_of(kwh), days = static_cast<double>(kwh.size());
    ChangePointFit best{.verdict = Verdict::none, .flat = mean};
    if (form == Verdict::no_bend) {
      const double slope = dot(line_.centred, kwh) / line_.squares;
      return {.verdict = form, .flat = mean - slope * line_.mean, .slope = slope};
    }
    const auto products = [&](const std::vector<Regressor>& regressors, Verdict alone) {
      Values sums(form == alone || form == Verdict::both ? regressors.size() : 0);
      for (std::size_t n = 0; n < sums.size(); ++n) sums[n] = dot(regressors[n].centred, kwh);
      return sums;
    };
    const Values with_below = products(below_, Verdict::heating), with_above = products(above_, Verdict::cooling);

    double most_explained = 0;
    const auto consider = [&](double explained, const Regressor* below, double a, const Regressor* above, double b) {
      if (!(explained > most_explained) || (below && a <= 0) || (above && b <= 0)) return;
      most_explained = explained;
      best = {.verdict = form, .flat = mean - (below ? a * below->mean : 0) - (above ? b * above->mean : 0)};
      if (below) best.heating = ThermalTerm{below->balance, a, a * below->mean * days};
      if (above) best.cooling = ThermalTerm{above->balance, b, b * above->mean * days};
    };
    for (std::size_t h = 0; h < with_below.size() && form == Verdict::heating; ++h) {
      const double a = with_below[h] / below_[h].squares;
      consider(a * with_below[h], &below_[h], a, nullptr, 0);
    }
    for (std::size_t c = 0; c < with_above.size() && form == Verdict::cooling; ++c) {
      const double b = with_above[c] / above_[c].squares;
      consider(b * with_above[c], nullptr, 0, &above_[c], b);
    }
    for (std::size_t h = 0; h < with_below.size(); ++h) {
      for (std::size_t c = 0; c < with_above.size(); ++c) {
        const Regressor &below = below_[h], &above = above_[c];
        if (above.balance < below.balance) continue;
        const double cross = -days * below.mean * above.mean;  // No day has both.
        const double determinant = below.squares * above.squares - cross * cross;
        const double a = (with_below[h] * above.squares - with_above[c] * cross) / determinant;
        const double b = (with_above[c] * below.squares - with_below[h] * cross) / determinant;
        consider(a * with_below[h] + b * with_above[c], &below, a, &above, b);
      }
    }
    return best;
  }

 private:
  Regressor line_;
  std::vector<Regressor> below_;
  std::vector<Regressor> above_;
};

Values residuals_of(const ChangePointFit& fit, std::span<const DayReading> days) {
  Values residuals;
  residuals.reserve(days.size());
  for (const DayReading& day : days) residuals.push_back(day.kwh - fit.kwh_at(day.celsius));
  return residuals;
}

double squared_error(const ChangePointFit& fit, std::span<const DayReading> days) {
  const Values residuals = residuals_of(fit, days);
  return dot(residuals, residuals);
}

int parameters_of(const ChangePointFit& fit) {
  return 1 + (fit.verdict == Verdict::no_bend ? 1 : 0) + (fit.heating ? 2 : 0) + (fit.cooling ? 2 : 0);
}

/// Between neighbouring days. The sample's falls short by about (1 + 3ρ) / n where a mean was fitted, and by as much
/// again where a slow regressor such as the temperature was too.
double autocorrelation_of(const Values& residuals, std::span<const DayReading> days) {
  double products = 0, squares = 0;
  for (std::size_t n = 1; n < days.size(); ++n) {
    if (days[n].day != days[n - 1].day + 1) continue;
    products += residuals[n] * residuals[n - 1];
    squares += (residuals[n] * residuals[n] + residuals[n - 1] * residuals[n - 1]) / 2;
  }
  const double sample = squares > 0 ? products / squares : 0;
  return std::clamp(sample + 2 * (1 + 3 * sample) / static_cast<double>(days.size()), 0.0, kMostAutocorrelation);
}

/// By the Bayesian information criterion, where n days count as n (1 − ρ) / (1 + ρ) independent ones. A straight
/// line is in the running only if the record lacks the days on which it would have to level off.
ChangePointFit choose_form(const Fitter& fitter, const Values& kwh, std::span<const DayReading> days) {
  std::vector<ChangePointFit> fits;
  for (const Verdict form : {Verdict::none, Verdict::no_bend, Verdict::heating, Verdict::cooling, Verdict::both})
    fits.push_back(fitter.fit(form, kwh));
  const bool falls = fits[1].slope < 0;
  const std::size_t mild_days = std::ranges::count_if(days, [&](const DayReading& day) {
    return falls ? day.celsius > kNoHeatingAbove : day.celsius < kNoCoolingBelow;
  });
  if (mild_days >= 2 * kDaysOnEachSide) fits.erase(fits.begin() + 1);
  const auto error = [&](const ChangePointFit& fit) { return squared_error(fit, days); };
  const double rho = autocorrelation_of(residuals_of(std::ranges::min(fits, {}, error), days), days);
  const double count = std::max(4.0, static_cast<double>(days.size()) * (1 - rho) / (1 + rho));
  const double rounding = 1e-12 * dot(kwh, kwh) + 1e-12;  // So that among exact fits the simplest wins.
  return std::ranges::min(fits, {}, [&](const ChangePointFit& fit) {
    return count * std::log(error(fit) + rounding) + parameters_of(fit) * std::log(count);
  });
}

/// A bootstrap that refits the balance points too. What a residual carries over from the day before is taken out, the
/// rest gets a random sign for each week, and a carry-over is put back that varies by its standard error. Each day so
/// keeps the size of its own noise, which is larger in the heating season.
void add_intervals(ChangePointFit& fit, const Fitter& fitter, std::span<const DayReading> days) {
  const Values residuals = residuals_of(fit, days);
  const auto carried = [&](double rho, std::size_t n) {
    const Day apart = n == 0 ? 0 : days[n].day - days[n - 1].day;
    return apart == 1 ? rho : std::pow(rho, apart);
  };
  Values fresh = residuals;
  for (std::size_t n = 1; n < days.size(); ++n) fresh[n] -= carried(fit.autocorrelation, n) * residuals[n - 1];
  const double rho_error = std::sqrt((1 - std::pow(fit.autocorrelation, 2)) / static_cast<double>(days.size()));
  Random random(0);
  Values heating, cooling, kwh(days.size());
  for (int resample = 0; resample < kResamples; ++resample) {
    const Day shift = random.below(kBlockDays);
    const auto block = [&](std::size_t n) { return floor_div(days[n].day + shift, kBlockDays); };
    const double rho = std::clamp(fit.autocorrelation + rho_error * random.normal(), 0.0, 1.0);
    double sign = 1, residual = 0;
    for (std::size_t n = 0; n < days.size(); ++n) {
      if (n == 0 || block(n) != block(n - 1)) sign = random.uniform() < 0.5 ? -1 : 1;
      residual = carried(rho, n) * residual + sign * fresh[n];
      kwh[n] = days[n].kwh - residuals[n] + residual;
    }
    const ChangePointFit again = fitter.fit(fit.verdict, kwh);
    heating.push_back(again.heating ? again.heating->kwh : 0);
    cooling.push_back(again.cooling ? again.cooling->kwh : 0);
  }
  const auto bound = [](std::optional<ThermalTerm>& term, Values& totals) {
    if (!term) return;
    std::ranges::sort(totals);
    term->kwh_low = std::min(term->kwh, totals[kResamples / 40]);
    term->kwh_high = std::max(term->kwh, totals[kResamples - 1 - kResamples / 40]);
  };
  bound(fit.heating, heating);
  bound(fit.cooling, cooling);
}

double misfit_up_to(double celsius, const ChangePointFit& fit, std::span<const DayReading> days) {
  double used = 0, fitted = 0;
  for (const DayReading& day : days) {
    if (day.celsius <= celsius) used += day.kwh, fitted += fit.kwh_at(day.celsius);
  }
  return fitted > 0 ? used / fitted - 1 : 0;
}

}  // namespace

double ChangePointFit::heating_at(double celsius) const {
  return heating ? heating->kwh_per_degree_day * std::max(0.0, heating->balance_celsius - celsius) : 0;
}

double ChangePointFit::cooling_at(double celsius) const {
  return cooling ? cooling->kwh_per_degree_day * std::max(0.0, celsius - cooling->balance_celsius) : 0;
}

ChangePointFit fit_change_points(std::span<const DayReading> days) {
  if (days.empty()) return {};
  const std::size_t count = days.size();
  Values celsius(count), kwh(count);
  std::ranges::transform(days, celsius.begin(), &DayReading::celsius);
  std::ranges::transform(days, kwh.begin(), &DayReading::kwh);
  Values sorted = celsius;
  std::ranges::sort(sorted);
  const double spread = sorted[count - 1 - count / 20] - sorted[count / 20];

  ChangePointFit fit;
  if (count >= ChangePointFit::kFewestDays && spread < ChangePointFit::kLeastSpread) {
    fit.verdict = Verdict::too_narrow;
  } else if (count >= ChangePointFit::kFewestDays) {
    const Fitter fitter(celsius, sorted[kDaysOnEachSide - 1], sorted[count - kDaysOnEachSide]);
    fit = choose_form(fitter, kwh, days);
    fit.autocorrelation = autocorrelation_of(residuals_of(fit, days), days);
    const Values deviations = centred(kwh);
    if (fit.verdict != Verdict::none) fit.r_squared = 1 - squared_error(fit, days) / dot(deviations, deviations);
    if (fit.heating) fit.cold_misfit = misfit_up_to(sorted[count / 20], fit, days);
    if (fit.heating || fit.cooling) add_intervals(fit, fitter, days);
  }
  fit.days = count;
  fit.kwh = std::reduce(kwh.begin(), kwh.end());
  fit.coldest = sorted.front();
  fit.warmest = sorted.back();
  fit.spread = spread;
  return fit;
}

}  // namespace wattsplit::home
