// inspect, init and simulate: the commands that look at a file, or make one.

#include "cli/commands.h"
#include "data/home/home_spec.h"
#include "data/inspect.h"
#include "data/simulate.h"
#include "experiments/spec/new_spec.h"
#include "home/inspection.h"
#include "models/predictions.h"
#include "support/json_files.h"

namespace wattsplit::cli {
namespace {

namespace fs = std::filesystem;

struct FileOptions {
  std::string file;
  ReadingOptions reading;

  void add_to(CLI::App& command) {
    command.add_option("FILE", file, "A table, a pattern such as '2024-*.csv', or a data set's folder or archive")
        ->required();
    reading.add_to(command);
  }

  /// As a spec's source, with this path.
  Json entry(const fs::path& path) const {
    Json source{{"file", path.string()}};
    source.update(reading.source);
    return source;
  }
  Source source() const { return source_from_options(file, reading.source); }
};

void add_inspect_command(CLI::App& command, Context& context) {
  const auto options = std::make_shared<FileOptions>();
  options->add_to(command);
  const CLI::Option* json = command.add_flag("--json")->description("Print JSON");
  command.callback([options, json, &context] {
    const Inspection inspection = inspect(options->source(), options->reading.timezone);
    for (const std::string& note : inspection.notes) context.console.say("note: " + note);
    print(*json ? dump_json(home::inspection_json(inspection), 2) + "\n" : home::format_inspection(inspection));
  });
}

void add_init_command(CLI::App& command, Context& context) {
  const auto options = std::make_shared<FileOptions>();
  const auto out = std::make_shared<std::string>("spec.json");
  const auto force = std::make_shared<bool>();
  const auto columns = std::make_shared<Names>();
  options->add_to(command);
  command.add_option("--column", *columns, "mains=HEADER, where the file leaves doubt; repeat it to sum")
      ->allow_extra_args(false);
  add_force_flag(command, *force);
  command.add_option("--out", *out, "The spec to write, or - for standard output")->capture_default_str();
  command.callback([options, out, force, columns, &context] {
    Output output("--out", *out, OutputKind::spec, *force, {options->file});
    Names mains;
    for (const auto& [name, headers] : parse_columns(*columns)) {
      if (name != "mains")
        throw InputError("--column {}: only the mains can be named here; edit the spec for the rest", name);
      mains = headers;
    }
    const GuessedHome guess = guess_home(options->source(), options->reading.timezone, mains);
    for (const std::string& note : guess.notes) context.console.say("note: " + note);
    if (guess.targets.empty())
      throw InputError("{}: it has a mains but no sub-meter, so there is nothing to train on", options->file);
    const fs::path file = fs::absolute(options->file).lexically_normal();
    const Json spec = experiments::new_spec(
        guess, options->entry(*out == "-" ? file : fs::proximate(file, fs::absolute(*out).parent_path())));
    output.write(spec.dump(2) + "\n");
    output.commit();
    if (*out != "-") context.console.say(fmt::format("Wrote {0}. Train it with: wattsplit run {0}", *out));
  });
}

void add_simulate_command(CLI::App& command) {
  struct Options {
    Simulation simulation;
    std::string step = "30min";
    std::string out;
    bool force = false;
  };
  const auto options = std::make_shared<Options>();
  command.add_option("--days", options->simulation.days, "How many")
      ->capture_default_str()
      ->check(CLI::Range(1, 10'000));
  command.add_option("--step", options->step, "Any that divides a day")->capture_default_str();
  command.add_option("--seed", options->simulation.seed, "Another seed is another home")->capture_default_str();
  command.add_option("--out", options->out, "The CSV file to write; by default standard output");
  add_force_flag(command, options->force);
  command.callback([options] {
    Output output("--out", options->out, OutputKind::simulation, options->force);
    options->simulation.step = parse_duration(options->step);
    const Frame home = simulate_home(options->simulation);
    const Names names(kSimulatedColumns.begin(), kSimulatedColumns.end());
    const auto rows = static_cast<int64_t>(home.grid.rows());
    Prediction table{"", home.grid, {0, rows}, StepMatrix(rows, static_cast<int>(names.size()))};
    for (int c = 0; c < table.watts.channels; ++c) {
      const Column& column = home.column(names[c]);
      for (int64_t row = 0; row < rows; ++row) table.watts.at(row, c) = std::round(10 * column[row]) / 10;
    }
    write_predictions({&table, 1}, names, [&](std::string_view text) { output.write(text); });
    output.commit();
  });
}

}  // namespace

void add_data_commands(CLI::App& app, Context& context) {
  add_inspect_command(*app.add_subcommand("inspect", "Say what a file holds: span, step, units, gaps and energy"),
                      context);
  add_init_command(*app.add_subcommand("init", "Write a spec for a file with a mains and sub-meters"), context);
  add_simulate_command(*app.add_subcommand("simulate", "Write a made-up home's readings, for trying things out"));
}

}  // namespace wattsplit::cli
