#include "home/predict/energy.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/json.h"

namespace wattsplit::home {

void Energy::add(const Prediction& prediction, const Frame& frame, std::optional<Rows> rows) {
  const auto [begin, end] = rows.value_or(prediction.rows);
  const double kwh_per_watt = static_cast<double>(frame.grid.step) / kHour / 1000;
  load_kwh.resize(prediction.watts.channels);
  load_imported_kwh.resize(prediction.watts.channels);
  if (steps == 0) from = frame.grid.time(begin);
  to = frame.grid.time(end);
  steps += end - begin;
  mains.add(frame, begin, end);
  for (int64_t row = begin; row < end; ++row) {
    const float* watts = &prediction.watts.values[(row - prediction.rows.begin) * prediction.watts.channels];
    if (std::isnan(watts[0])) {
      ++blank_steps;
      continue;
    }
    const double imported = imported_share(frame, row) * kwh_per_watt;
    for (int c = 0; c < prediction.watts.channels; ++c) {
      load_kwh[c] += watts[c] * kwh_per_watt;
      load_imported_kwh[c] += watts[c] * imported;
    }
  }
}

double Energy::unexplained_kwh() const { return mains.used_kwh - std::reduce(load_kwh.begin(), load_kwh.end()); }

double Energy::unexplained_imported_kwh() const {
  return mains.imported_kwh - std::reduce(load_imported_kwh.begin(), load_imported_kwh.end());
}

TextRows energy_table(const Energy& energy, const EnergyLabels& labels) {
  TextRows rows{{"load", "kWh", "share"}};
  if (labels.price) rows[0].emplace_back("cost");
  const auto add = [&](const std::string& name, double kwh, std::optional<double> imported_kwh) {
    rows.push_back(
        {name, fmt::format("{:.2f}", kwh),
         imported_kwh && energy.mains.used_kwh > 0 ? fmt::format("{:.1f}%", 100 * kwh / energy.mains.used_kwh) : ""});
    if (labels.price) rows.back().push_back(imported_kwh ? fmt::format("{:.2f}", *imported_kwh * *labels.price) : "");
  };
  std::vector<std::size_t> order(energy.load_kwh.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t c) { return energy.load_kwh[c]; });
  for (const std::size_t c : order) add(labels.targets[c], energy.load_kwh[c], energy.load_imported_kwh[c]);
  add("unexplained", energy.unexplained_kwh(), energy.unexplained_imported_kwh());
  add("mains", energy.mains.used_kwh, energy.mains.imported_kwh);
  if (energy.mains.imported_kwh != energy.mains.used_kwh) add("imported", energy.mains.imported_kwh, {});
  if (energy.mains.exported_kwh > 0) add("exported", energy.mains.exported_kwh, {});
  return rows;
}

std::string energy_span(const Energy& energy) {
  std::string span = fmt::format("{} to {}", format_time(energy.from), format_time(energy.to));
  if (energy.blank_steps == 0) return span;
  return fmt::format("{}; {} of {} steps have no estimate", span, energy.blank_steps, energy.steps);
}

std::string format_energy(const Energy& energy, const EnergyLabels& labels) {
  const bool too_much = energy.unexplained_kwh() < -0.005;
  return fmt::format("{}\n{}{}", energy_span(energy), format_table(energy_table(energy, labels), 1),
                     too_much ? "The estimates sum to more than the mains, so the model fits this home badly.\n" : "");
}

Json energy_json(const Energy& energy, const EnergyLabels& labels) {
  const auto part = [&](double kwh, double imported_kwh) {
    Json json{{"kwh", kwh}, {"share", kwh / energy.mains.used_kwh}};
    if (labels.price) json["cost"] = imported_kwh * *labels.price;
    return json;
  };
  Json loads = Json::object();
  for (std::size_t c = 0; c < energy.load_kwh.size(); ++c)
    loads[labels.targets[c]] = part(energy.load_kwh[c], energy.load_imported_kwh[c]);
  return {{"from", format_time(energy.from)},
          {"to", format_time(energy.to)},
          {"steps", energy.steps},
          {"blank_steps", energy.blank_steps},
          {"loads", loads},
          {"unexplained", part(energy.unexplained_kwh(), energy.unexplained_imported_kwh())},
          {"mains", part(energy.mains.used_kwh, energy.mains.imported_kwh)},
          {"imported_kwh", energy.mains.imported_kwh},
          {"exported_kwh", energy.mains.exported_kwh}};
}

}  // namespace wattsplit::home
