#include "reproduce/reproduce.h"

#include <algorithm>

#include "reproduce/estimate.h"
#include "reproduce/results.h"
#include "support/jobs/cluster.h"
#include "support/jobs/scheduler.h"

namespace wattsplit::reproduce {
namespace {

namespace fs = std::filesystem;

struct PaperPlan {
  Paper paper;
  Json published;
  Studies studies;
};

PaperPlan plan_paper(const Request& request, int number, Console& console) {
  const Paper paper{number, request.specs};
  const fs::path folder = request.out / paper.name();
  if (fs::exists(folder) && !fs::is_empty(folder) && !fs::exists(folder / "runs"))
    throw InputError("{}: the folder holds something else; choose another --out", folder.string());
  PaperPlan plan{paper, paper.published()};
  in_context(paper.name(), [&] {
    for (const std::string name : plan.published.at("experiments")) {
      const Study& study =
          plan.studies.try_emplace(name, paper, name, request.data_dir, request.budget, folder / "runs").first->second;
      console.say(fmt::format("Paper {}, {}: {}", number, name,
                              !study.ready() ? study.provenance()
                                             : (study.is_stand_in() ? "stand-in: " : "") + study.data_title() +
                                                   (study.finished() ? " (already trained)" : "")));
    }
  });
  return plan;
}

void say_estimate(const std::vector<PaperPlan>& plans, const Session& session) {
  const int ranks = session.cluster != nullptr ? session.cluster->size() : 1;
  std::string parts;
  double total = 0;
  for (const PaperPlan& plan : plans) {
    double seconds = 0;
    for (const auto& [name, study] : plan.studies) {
      if (study.experiment() != nullptr && !study.finished())
        seconds += estimate_seconds(*study.experiment(), session.machine) / ranks;
    }
    parts += fmt::format("{}paper {}: {}", parts.empty() ? "" : "; ", plan.paper.number, format_seconds(seconds));
    total += seconds;
  }
  session.console.say(fmt::format("Estimate: about {} of training on {} ({}). After a break, the same command goes on.",
                                  format_seconds(total), session.machine.open()->description(), parts));
}

}  // namespace

void reproduce_papers(const Request& request, const Session& session,
                      const std::function<void(std::string_view)>& print) {
  if (!fs::is_directory(request.data_dir))
    throw InputError("--data {}: there is no such folder", request.data_dir.string());
  const bool leads = jobs::leads(session.resources());
  std::vector<PaperPlan> plans;
  plans.reserve(request.papers.size());
  for (const int number : request.papers) plans.push_back(plan_paper(request, number, session.console));
  if (leads) say_estimate(plans, session);
  if (request.estimate_only) return;

  std::string fault;
  for (PaperPlan& plan : plans) {
    const fs::path folder = request.out / plan.paper.name();
    fs::create_directories(folder / "runs");
    for (auto& [name, study] : plan.studies) {
      study.train(session);
      if (fault.empty()) fault = study.fault();
    }
    if (!leads) continue;
    print(in_context(plan.paper.name(), [&] { return write_results(plan.published, plan.studies, folder); }));
    session.console.say(fmt::format("Paper {}'s report is {}", plan.paper.number, (folder / "report.html").string()));
  }
  if (leads && !fault.empty()) throw InputError("{}", fault);
}

}  // namespace wattsplit::reproduce
