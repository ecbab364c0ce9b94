#include "home/fleet/homes.h"

#include <algorithm>

#include "home/fleet/home_files.h"
#include "home/predict/energy.h"
#include "home/predict/predict.h"
#include "support/digest.h"
#include "support/files.h"

namespace wattsplit::home {
namespace {

namespace fs = std::filesystem;

/// All that the results depend on, but for each home's own files.
Json work_of(const SavedModel& saved, const HomesRequest& request) {
  Digest model("SHA256");
  const std::string description = saved.description.dump();
  model.add(std::as_bytes(std::span(description)));
  for (const auto& [name, array] : saved.model->save()) model.add(std::as_bytes(std::span(array.values)));
  const PredictRequest& each = request.each;
  Json work{{"model", model.finish()},
            {"homes", fs::weakly_canonical(fs::absolute(request.homes)).string()},
            {"columns", each.columns},
            {"reading options", nlohmann::json(each.source)},  // In order of name.
            {"timezone", each.timezone.value_or("")},
            {"holidays", each.holidays.value_or("")},
            {"missing", each.missing ? Json(*each.missing) : Json()},
            {"summary only", request.summary_only}};
  if (each.temperature_scale) work["temperature unit"] = scale_name(*each.temperature_scale);
  return work;
}

Json predict_one(const SavedModel& saved, const HomesRequest& homes, const Json& job, Device& device,
                 AtomicFile* steps) {
  PredictRequest request = homes.each;
  const std::vector<fs::path> own = files_of_home(homes.homes / job.at("entry").get<std::string>());
  request.files.insert(request.files.begin(), own.begin(), own.end());
  auto [frame, holidays] = read_home(saved, request);
  Energy energy;
  predict_in_pieces(saved, frame, holidays, {&device, 1}, [&, &readings = frame](const Prediction& piece) {
    const auto write = [&](std::string_view text) { steps->write(text); };
    if (steps != nullptr) write_predictions({&piece, 1}, saved.targets(), write, energy.steps == 0);
    energy.add(piece, readings);
  });
  return {{"from", energy.from},
          {"to", energy.to},
          {"steps", energy.steps},
          {"blank_steps", energy.blank_steps},
          {"mains_kwh", energy.mains.used_kwh},
          {"exported_kwh", energy.mains.exported_kwh},
          {"imported_kwh", energy.mains.imported_kwh},
          {"load_kwh", energy.load_kwh},
          {"notes", frame.notes}};
}

SummaryForm summary_form(const Names& targets, std::optional<double> price) {
  Names headers{"from", "to", "steps", "blank_steps", "mains_kwh", "exported_kwh"};
  for (const std::string& target : targets) headers.push_back(target + "_kwh");
  headers.emplace_back("unexplained_kwh");
  if (price) headers.emplace_back("mains_cost");
  return {headers, [price](const Json& results) {
            const Energy energy{.mains = {.used_kwh = results.at("mains_kwh")}, .load_kwh = results.at("load_kwh")};
            Names cells{format_time(results.at("from")), format_time(results.at("to")), results.at("steps").dump(),
                        results.at("blank_steps").dump()};
            const auto add = [&](double kwh) { cells.push_back(fmt::format("{:.3f}", kwh)); };
            add(energy.mains.used_kwh);
            add(results.at("exported_kwh"));
            std::ranges::for_each(energy.load_kwh, add);
            add(energy.unexplained_kwh());
            if (price)
              cells.push_back(fmt::format("{:.2f}", results.value("imported_kwh", energy.mains.used_kwh) * *price));
            return cells;
          }};
}

}  // namespace

std::optional<HomesTally> predict_homes(const SavedModel& saved, const HomesRequest& request, const Session& session) {
  const std::vector<Json> jobs = jobs_for_folder(request.homes, request.each.files, request.out);
  return work_through({request.out, work_of(saved, request), !request.summary_only, [&] { return std::vector(jobs); },
                       [&](const Json& job, Device& device, AtomicFile* steps) {
                         return predict_one(saved, request, job, device, steps);
                       },
                       summary_form(saved.targets(), request.price)},
                      session);
}

}  // namespace wattsplit::home
