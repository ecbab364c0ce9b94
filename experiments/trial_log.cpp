#include "experiments/trial_log.h"

#include <cmath>
#include <numeric>

#include "support/files.h"
#include "support/json_files.h"

namespace wattsplit {

double Trial::score() const {
  return status == "failed" ? NAN : std::reduce(scores.begin(), scores.end()) / static_cast<double>(scores.size());
}

TrialLog::TrialLog(std::filesystem::path file) : file_(std::move(file)) {
  resume_json_log(file_, [&](const Json& json) {
    trials_.push_back({json.at("trial"), json.at("model"), json.at("params"), json.at("status"),
                       json.value("error", ""), json.at("scores"), json.at("validation_loss"), json.at("train_steps"),
                       json.at("train_seconds"), json.at("rank")});
  });
  if (!trials_.empty()) text_ = read_file(file_, std::size_t{1} << 30);
}

void TrialLog::add(Trial trial) {
  Json json{{"trial", trial.number},
            {"model", trial.model},
            {"params", trial.params},
            {"score", trial.score()},
            {"status", trial.status}};
  if (!trial.error.empty()) json["error"] = trial.error;
  json.update({{"scores", trial.scores},
               {"train_steps", trial.steps},
               {"train_seconds", trial.seconds},
               {"rank", trial.rank},
               {"validation_loss", trial.curve}});
  text_ += json.dump() + "\n";
  write_file(file_, text_);
  trials_.push_back(std::move(trial));
}

}  // namespace wattsplit
