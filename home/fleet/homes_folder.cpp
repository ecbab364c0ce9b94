#include "home/fleet/homes_folder.h"

#include <fmt/format.h>

#include "support/csv.h"
#include "support/files.h"
#include "support/jobs/log.h"
#include "support/json.h"
#include "support/json_files.h"

namespace wattsplit::home {
namespace {

constexpr const char* kWorkName = "work.json";
constexpr const char* kLogName = "homes.jsonl";

std::string summary_row(const HomeOutcome& outcome, const EnergyLabels& labels) {
  if (!outcome.error.empty()) {
    const std::string blanks(labels.targets.size() + (labels.price ? 8 : 7), ',');
    return fmt::format("{},failed{},{}\n", csv_text(outcome.name), blanks, csv_text(outcome.error));
  }
  const Energy& energy = outcome.energy;
  return fmt::format("{},done,{},{},{},{},{:.3f},{:.3f},{:.3f},{:.3f},{}{}\n", csv_text(outcome.name),
                     format_time(energy.from), format_time(energy.to), energy.steps, energy.blank_steps,
                     energy.mains.used_kwh, energy.mains.exported_kwh, fmt::join(energy.load_kwh, ","),
                     energy.unexplained_kwh(),
                     labels.price ? fmt::format("{:.2f},", energy.mains.imported_kwh * *labels.price) : "",
                     csv_text(fmt::to_string(fmt::join(outcome.notes, " | "))));
}

}  // namespace

Json HomeOutcome::json() const {
  Json json{{"home", name},
            {"stamp", stamp},
            {"error", error},
            {"from", energy.from},
            {"to", energy.to},
            {"steps", energy.steps},
            {"blank_steps", energy.blank_steps},
            {"mains_kwh", energy.mains.used_kwh},
            {"exported_kwh", energy.mains.exported_kwh},
            {"imported_kwh", energy.mains.imported_kwh},
            {"load_kwh", energy.load_kwh},
            {"notes", notes}};
  // JSON holds only UTF-8, and a file's name may be any bytes.
  if (dump_json(name).find("\uFFFD") != std::string::npos)
    json["home_bytes"] = std::vector<uint8_t>(name.begin(), name.end());
  return json;
}

HomeOutcome HomeOutcome::from(const Json& json) {
  const auto bytes = json.value("home_bytes", std::vector<uint8_t>());
  return {bytes.empty() ? json.at("home").get<std::string>() : std::string(bytes.begin(), bytes.end()),
          json.at("stamp"),
          json.at("error"),
          {json.at("from"),
           json.at("to"),
           json.at("steps"),
           json.at("blank_steps"),
           {.used_kwh = json.at("mains_kwh"),
            .imported_kwh = json.value("imported_kwh", json.at("mains_kwh")),
            .exported_kwh = json.at("exported_kwh")},
           json.at("load_kwh")},
          json.at("notes")};
}

HomesFolder::HomesFolder(const std::filesystem::path& root, const Json& work)
    : ResumableFolder(root, root / kWorkName, work), root_(root) {
  std::filesystem::create_directory(prediction_file(root_, "").parent_path());
  jobs::resume_log(root_ / kLogName, [&](const Json& line) {
    HomeOutcome outcome = HomeOutcome::from(line);
    // Without its bytes, a name that is not UTF-8 cannot be matched with its home, which is done again.
    if (line.contains("home_bytes") || outcome.name.find("\uFFFD") == std::string::npos)
      outcomes_[std::string(outcome.name)] = std::move(outcome);
  });
}

const HomeOutcome* HomesFolder::outcome_of(const std::string& home) const {
  const auto found = outcomes_.find(home);
  return found == outcomes_.end() ? nullptr : &found->second;
}

void HomesFolder::add(HomeOutcome outcome) {
  if (std::error_code absent; !outcome.error.empty())
    std::filesystem::remove(prediction_file(root_, outcome.name), absent);
  jobs::append_to_log(root_ / kLogName, outcome.json());
  outcomes_[std::string(outcome.name)] = std::move(outcome);
}

void HomesFolder::write_summary(const EnergyLabels& labels) const {
  AtomicFile file(root_ / "summary.csv");
  std::string header = "home,status,from,to,steps,blank_steps,mains_kwh,exported_kwh";
  for (const std::string& target : labels.targets) header += "," + csv_text(target + "_kwh");
  file.write(fmt::format("{},unexplained_kwh,{}notes\n", header, labels.price ? "mains_cost," : ""));
  for (const auto& [name, outcome] : outcomes_) file.write(summary_row(outcome, labels));
  file.commit();
}

}  // namespace wattsplit::home
