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

std::string summary_row(const HomeOutcome& outcome, const SummaryForm& form) {
  const bool is_done = outcome.error.empty();
  const std::string notes =
      is_done ? fmt::to_string(fmt::join(outcome.results.at("notes").get<Names>(), " | ")) : outcome.error;
  return fmt::format("{},{},{},{}\n", csv_text(outcome.name), is_done ? "done" : "failed",
                     fmt::join(is_done ? form.cells(outcome.results) : Names(form.headers.size()), ","),
                     csv_text(notes));
}

}  // namespace

Json HomeOutcome::json() const {
  Json json{{"home", name}, {"stamp", stamp}, {"error", error}};
  json.update(results);
  // JSON holds only UTF-8, and a file's name may be any bytes.
  if (dump_json(name).find("\uFFFD") != std::string::npos)
    json["home_bytes"] = std::vector<uint8_t>(name.begin(), name.end());
  return json;
}

HomeOutcome HomeOutcome::from(const Json& json) {
  const auto bytes = json.value("home_bytes", std::vector<uint8_t>());
  return {bytes.empty() ? json.at("home").get<std::string>() : std::string(bytes.begin(), bytes.end()),
          json.at("stamp"), json.at("error"), json};
}

// An id is any text, and must not lead out of the folder.
std::filesystem::path HomesFolder::prediction_file(const std::filesystem::path& root, const std::string& home) {
  std::string name;
  for (const char letter : home) name += letter == '/' ? "%2F" : letter == '\0' ? "%00" : std::string(1, letter);
  return root / "predictions" / (name + ".csv");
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

void HomesFolder::write_summary(const SummaryForm& form) const {
  AtomicFile file(root_ / "summary.csv");
  std::string header = "home,status,";
  for (const std::string& name : form.headers) header.append(csv_text(name)).append(",");
  file.write(header + "notes\n");
  for (const auto& [name, outcome] : outcomes_) file.write(summary_row(outcome, form));
  file.commit();
}

}  // namespace wattsplit::home
