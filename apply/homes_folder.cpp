#include "apply/homes_folder.h"

#include <fmt/format.h>

#include "support/csv.h"
#include "support/files.h"
#include "support/json.h"
#include "support/json_files.h"

namespace wattsplit {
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
                     energy.mains_kwh, energy.exported_kwh, fmt::join(energy.load_kwh, ","), energy.unexplained_kwh(),
                     labels.price ? fmt::format("{:.2f},", energy.mains_kwh * *labels.price) : "",
                     csv_text(fmt::to_string(fmt::join(outcome.notes, " | "))));
}

}  // namespace

Json HomeOutcome::json() const {
  return {{"home", name},
          {"stamp", stamp},
          {"error", error},
          {"from", energy.from},
          {"to", energy.to},
          {"steps", energy.steps},
          {"blank_steps", energy.blank_steps},
          {"mains_kwh", energy.mains_kwh},
          {"exported_kwh", energy.exported_kwh},
          {"load_kwh", energy.load_kwh},
          {"notes", notes}};
}

HomeOutcome HomeOutcome::from(const Json& json) {
  return {json.at("home"),
          json.at("stamp"),
          json.at("error"),
          {json.at("from"), json.at("to"), json.at("steps"), json.at("blank_steps"), json.at("mains_kwh"),
           json.at("exported_kwh"), json.at("load_kwh")},
          json.at("notes")};
}

HomesFolder::HomesFolder(std::filesystem::path root, const Json& work) : root_(std::move(root)), lock_(root_) {
  claim(work);
  resume_json_log(root_ / kLogName, [&](const Json& line) { outcomes_[line.at("home")] = HomeOutcome::from(line); });
  log_.open(root_ / kLogName, std::ios::app);
}

void HomesFolder::claim(const Json& work) {
  namespace fs = std::filesystem;
  const std::optional<Json> earlier = read_json(root_ / kWorkName);
  for (const auto& [key, value] : work.items()) {
    if (!earlier || (earlier->contains(key) && earlier->at(key) == value)) continue;
    throw InputError("{}: the results there differ in \"{}\"; undo the change, or choose another --out", root_.string(),
                     key);
  }
  std::vector<fs::path> partial;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root_)) {
    const std::string name = entry.path().filename().string();
    if (name.ends_with(".partial") && (earlier || name.starts_with(kWorkName))) {
      partial.push_back(entry.path());
    } else if (!earlier) {
      throw InputError("{}: the folder is not empty; choose another --out", root_.string());
    }
  }
  for (const fs::path& file : partial) fs::remove(file);
  if (!earlier) write_json(root_ / kWorkName, work);
  fs::create_directory(prediction_file(root_, "").parent_path());
}

void HomesFolder::add(HomeOutcome outcome) {
  log_ << dump_json(outcome.json()) << '\n' << std::flush;
  if (!log_) throw std::runtime_error("cannot write " + (root_ / kLogName).string());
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

}  // namespace wattsplit
