#include "cli/commands.h"
#include "reproduce/reproduce.h"

namespace wattsplit::cli {

void add_reproduce_command(CLI::App& app, Context& context) {
  struct Options {
    std::string paper;
    reproduce::Request request{.data_dir = "."};
    MachineOptions machine;
  };
  const auto options = std::make_shared<Options>();
  reproduce::Request& request = options->request;
  CLI::App& command = *app.add_subcommand("reproduce", "Rebuild a paper's tables and figures, and judge its claims");
  command.add_option("PAPER", options->paper, "Which")->required()->check(CLI::IsMember({"1", "2", "3", "all"}));
  command.add_option("--data", request.data_dir, "The folder that the data sets are in; by default the current one");
  command.add_option("--out", request.out, "The folder for the results; by default runs/reproduction-BUDGET");
  command.add_option("--budget", request.budget, "quick for a first look, paper for the full protocol")
      ->capture_default_str()
      ->check(CLI::IsMember({"quick", "paper"}));
  command.add_flag("--estimate", request.estimate_only, "Only say which data was found, and how long it will take");
  command.add_option("--specs", request.specs, "Your edited copy of the source's experiments/papers folder");
  options->machine.add_to(command);
  options->machine.add_jobs_to(command);
  command.callback([options, &request, &context] {
    request.papers = options->paper == "all" ? std::vector{1, 2, 3} : std::vector{std::stoi(options->paper)};
    if (request.out.empty()) request.out = "runs/reproduction-" + request.budget;
    reproduce::reproduce_papers(request, options->machine.start_session(context), print);
  });
}

}  // namespace wattsplit::cli
