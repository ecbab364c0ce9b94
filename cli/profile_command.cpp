#include "cli/commands.h"
#include "data/home/home_spec.h"
#include "home/fleet/profiles.h"
#include "home/profile/describe.h"
#include "support/json_files.h"

namespace wattsplit::cli {
namespace {

struct ProfileOptions {
  Names files;
  Names columns;
  Names without;
  std::string out;
  std::string report;
  std::string homes;
  std::string id;
  std::string models;
  std::optional<TemperatureScale> scale;
  std::optional<std::string> weather_zone;
  std::optional<double> missing;
  std::optional<double> price;
  bool json = false;
  bool force = false;
  bool with_steps = false;
  ReadingOptions reading;
  MachineOptions machine{.device = "cpu"};  // A GPU takes longer to start than a home takes.

  /// How to read the files, which are still to be named.
  home::ProfileFiles reading_rules() const {
    home::ProfileFiles rules{.meter = source_from_options("", reading.source),
                             .timezone = reading.timezone,
                             .weather_zone = weather_zone,
                             .missing = missing,
                             .scale = scale};
    rules.name_columns(parse_columns(columns));
    return rules;
  }

  home::BreakdownOptions breakdown() const {
    home::BreakdownOptions options{.price = price};
    options.set_without(without, "--without");
    return options;
  }
};

void profile_home(const ProfileOptions& options, Console& console) {
  if (options.files.empty()) throw InputError("give the meter's FILE, or a folder of them with --homes");
  const home::BreakdownOptions breakdown = options.breakdown();
  ResultFiles results(options.out, options.report, options.json, options.force, options.files);
  home::ProfileFiles files = options.reading_rules();
  files.take({options.files.begin(), options.files.end()});
  const Frame frame = home::read_for_profile(files);
  const Machine machine = Machine::choose(options.machine.device, options.machine.threads, 1, console);
  const home::HomeReport report(frame, household::HouseholdModels(options.models), breakdown,
                                {machine.open().get(), machine.threads});
  for (const std::string& note : report.profile.notes) console.say("note: " + note);
  if (!options.out.empty()) report.breakdown.write_steps([&](std::string_view text) { results.csv.write(text); });
  if (!options.report.empty()) results.page.write(report.page(files.meter.file.filename().string()).html());
  results.commit();
  if (!options.out.empty() && is_standard_output(options.out)) return console.say(report.text());
  print(options.json ? dump_json(report.json(), 2) + "\n" : report.text());
}

void profile_fleet(const ProfileOptions& options, Context& context) {
  const std::size_t tables = options.homes.empty() ? 1 : 0;
  if (options.out.empty() || options.out == "-")
    throw InputError("{} needs a folder to write, as --out", tables > 0 ? "--id" : "--homes");
  if (options.files.size() < tables || options.files.size() > tables + 1)
    throw InputError("{}", tables > 0 ? "--id takes one FILE, and after it at most the weather's"
                                      : "--homes takes no FILE but the weather's");
  home::ProfilesRequest request{options.homes, options.id, options.out, options.reading_rules()};
  request.settings = request.each.settings(options.reading.source);
  request.options = options.breakdown();
  request.with_steps = options.with_steps;
  if (tables > 0) request.each.meter.file = options.files[0];
  if (options.files.size() > tables) request.each.take_weather(options.files.back());
  const household::HouseholdModels models(options.models);
  conclude_fleet(home::profile_homes(models, request, options.machine.start_session(context)), options.out, context);
}

}  // namespace

void add_profile_command(CLI::App& app, Context& context) {
  const auto options = std::make_shared<ProfileOptions>();
  CLI::App& command =
      *app.add_subcommand("profile", "Where a home's energy goes: heating, car, solar, appliances and the rest");
  command.add_option("FILE", options->files,
                     "The meter's readings, daily or finer, in one file or several; then any weather");
  command.add_option("--out", options->out, "A CSV file for each load's watts at every step; for many homes, a folder");
  CLI::Option* report = command.add_option("--report", options->report, "An HTML page to write");
  CLI::Option* json = command.add_flag("--json", options->json, "Print JSON");
  command
      .add_option("--without", options->without, "A load that the home lacks, such as dishwasher; it may be repeated")
      ->allow_extra_args(false)
      ->delimiter(',');
  add_price_option(command, options->price);
  CLI::Option* id =
      command.add_option("--id", options->id, "The header of the homes' ids, where FILE holds many homes")
          ->excludes(report, json);
  command.add_option("--homes", options->homes, "A folder with a file or a folder for each home")
      ->excludes(report, json, id);
  command.add_flag("--with-steps", options->with_steps, "For many homes, also write each one's watts at every step");
  command
      .add_option("--column", options->columns,
                  "mains=HEADER or temperature=HEADER, where a file leaves doubt; repeat mains to sum")
      ->allow_extra_args(false);
  add_temperature_unit_option(command, options->scale);
  command.add_option("--weather-timezone", options->weather_zone, "Of the weather's stamps, if not the home's");
  command.add_option("--missing", options->missing, "A value that the mains has where there is no reading");
  command.add_option("--models", options->models,
                     "A folder with networks of your own training, in place of the shipped ones");
  add_force_flag(command, options->force);
  options->reading.add_to(command);
  options->machine.add_to(command);
  command.callback([options, &context] {
    options->homes.empty() && options->id.empty() ? profile_home(*options, context.console)
                                                  : profile_fleet(*options, context);
  });
}

}  // namespace wattsplit::cli
