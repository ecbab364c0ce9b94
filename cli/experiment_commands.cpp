// run, tune and fsr: the commands that take a spec.

#include "cli/commands.h"
#include "experiments/compare/score_table.h"
#include "experiments/fsr/fsr_report.h"
#include "experiments/pages/destination.h"
#include "experiments/pages/fsr_page.h"
#include "experiments/run/run.h"
#include "experiments/run/run_folder.h"

namespace wattsplit::cli {
namespace {

struct SpecOptions {
  std::string file;
  std::string data;
  experiments::SpecOverrides overrides;

  void add_to(CLI::App& command) {
    command.add_option("SPEC", file, "The experiment, as JSON")->required();
    command.add_option("--data", data, "The folder that the spec's files are in; by default the spec's own");
    command.add_option("--set", overrides.settings, "Change a value of the spec: a.b.c=JSON")->allow_extra_args(false);
  }

  experiments::Spec read() {
    if (!data.empty()) overrides.data_dir = data;
    return experiments::Spec::read(file, overrides);
  }
};

void add_training_command(CLI::App& command, experiments::Command kind, Context& context) {
  struct Options {
    SpecOptions spec;
    MachineOptions machine;
    std::optional<std::string> out;
  };
  const auto options = std::make_shared<Options>();
  options->spec.add_to(command);
  command.add_option("--out", options->out, "The run's folder; by default a new one in runs/");
  command.add_option("--model", options->spec.overrides.models, "Only this model of the spec's")
      ->allow_extra_args(false);
  options->machine.add_to(command);
  options->machine.add_jobs_to(command);
  command.add_option("--from", options->spec.overrides.start_from,
                     "Fine-tune this saved network, or a shipped one such as uk-homes");
  command.callback([options, kind, &context] {
    const Session session = options->machine.start_session(context);
    const experiments::RunOutcome outcome =
        experiments::run_experiment(kind, options->spec.read(), options->out, session);
    if (outcome.metrics.is_null()) return;
    print(experiments::format_scores(outcome.metrics));
    context.console.say("The results are in " + outcome.folder.string());
    if (const auto file = experiments::RunFiles{outcome.folder}.report(); std::filesystem::exists(file))
      context.console.say("The report is " + file.string());
    if (const Json& failures = outcome.metrics.at("failures"); !failures.empty()) {
      throw std::runtime_error(fmt::format("{} training(s) failed; {}: {}", failures.size(),
                                           failures[0].value("model", ""), failures[0].value("error", "")));
    }
  });
}

/// Says where it went. Nobody asked for this page, so a folder that cannot be written is no reason to fail.
std::string offer_report(const report::Page& page, const std::string& name) {
  try {
    return "The report is " + experiments::write_report_in_runs(page, name).string();
  } catch (const InputError& error) {
    return fmt::format("note: there is no report, so give --out if you want one: {}", error.what());
  }
}

/// `out` is a folder for report.html, or a name that ends in .html. Gives the file's name.
std::string write_report_to(const report::Page& page, const std::filesystem::path& out, bool force) {
  const std::filesystem::path file = out.extension() == ".html" ? out : experiments::RunFiles{out}.report();
  make_folder(std::filesystem::absolute(file).parent_path());
  Output output("--out", file, OutputKind::page, force);
  output.write(page.html());
  output.commit();
  return file;
}

void add_fsr_command(CLI::App& command, Context& context) {
  struct Options {
    SpecOptions spec;
    std::optional<std::string> day;
    std::optional<std::string> out;
    bool json = false;
    bool force = false;
  };
  const auto options = std::make_shared<Options>();
  options->spec.add_to(command);
  command.add_option("--day", options->day, "One day in full, such as 2014-03-24; by default a summary of all");
  command.add_option("--out", options->out, "The report's folder, or its .html file; by default a new folder in runs/");
  command.add_flag("--json", options->json, "Print JSON, and write a report only if --out is given");
  add_force_flag(command, options->force);
  command.callback([options, &context] {
    const std::optional<Day> day =
        options->day ? std::optional(in_context("--day", [&] { return parse_date(*options->day); })) : std::nullopt;
    const experiments::Spec spec = options->spec.read();
    const experiments::FsrInput input = experiments::load_fsr_input(spec, context.console);
    const Json results = experiments::analyse_fsr(input, day);
    std::string where;
    if (options->out) {
      where = "The report is " +
              write_report_to(experiments::fsr_page(spec, input, results), *options->out, options->force);
    } else if (!options->json) {
      where =
          offer_report(experiments::fsr_page(spec, input, results), std::filesystem::path(spec.origin).stem().string() +
                                                                        "-fsr" + (day ? "-" + format_date(*day) : ""));
    }
    print(options->json ? results.dump(2) + "\n" : experiments::format_fsr(results));
    if (!where.empty()) context.console.say(where);
  });
}

}  // namespace

void add_experiment_commands(CLI::App& app, Context& context) {
  add_training_command(*app.add_subcommand("run", "Train and test a spec's models"), experiments::Command::run,
                       context);
  add_training_command(*app.add_subcommand("tune", "Search the ranges in a spec, then train and test the best"),
                       experiments::Command::tune, context);
  add_fsr_command(*app.add_subcommand("fsr", "Fourier series regression of the mains against the weather"), context);
}

}  // namespace wattsplit::cli
