#include "experiments/tune/trial_log.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/jobs/log.h"

namespace wattsplit::experiments {

double Trial::score() const {
  return status == "failed" ? NAN : std::reduce(scores.begin(), scores.end()) / static_cast<double>(scores.size());
}

TrialLog::TrialLog(std::filesystem::path file) : file_(std::move(file)) {
  jobs::resume_log(file_, [&](const Json& json) {
    if (std::ranges::count(trials_, json.at("trial").get<int>(), &Trial::number) > 0)
      throw InputError("trial {} is on an earlier line too; delete this one", json.at("trial").dump());
    trials_.push_back({json.at("trial"), json.at("model"), json.at("params"), json.at("status"),
                       json.value("error", ""), json.at("scores"), json.at("validation_loss"), json.at("train_steps"),
                       json.at("train_seconds"), json.at("rank")});
  });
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
  jobs::append_to_log(file_, json);
  trials_.push_back(std::move(trial));
}

}  // namespace wattsplit::experiments
