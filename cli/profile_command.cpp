#include "cli/commands.h"
#include "data/home/home_spec.h"
#include "home/profile/describe.h"
#include "home/profile/read.h"
#include "support/json_files.h"

namespace wattsplit::cli {
namespace {

struct ProfileOptions {
  std::string file;
  std::string weather;
  Names columns;
  std::optional<TemperatureScale> scale;
  std::string report;
  std::optional<std::string> weather_zone;
  std::optional<double> missing;
  bool json = false;
  bool force = false;
  ReadingOptions reading;
};

home::ProfileFiles files_to_profile(const ProfileOptions& options) {
  home::ProfileFiles files{.meter = source_from_options(options.file, options.reading.source),
                           .timezone = options.reading.timezone,
                           .missing = options.missing,
                           .scale = options.scale};
  if (!options.weather.empty())
    files.weather = {.file = options.weather, .timezone = options.weather_zone, .wording = Wording::flags};
  files.name_columns(parse_columns(options.columns));
  return files;
}

void print_profile(const ProfileOptions& options, Console& console) {
  Output page("--report", options.report, OutputKind::page, options.force, {options.file, options.weather});
  const home::Profile profile = home::make_profile(home::read_for_profile(files_to_profile(options)));
  for (const std::string& note : profile.notes) console.say("note: " + note);
  if (!options.report.empty())
    page.write(home::profile_page(profile, std::filesystem::path(options.file).filename().string()).html());
  page.commit();
  print(options.json ? dump_json(home::profile_json(profile), 2) + "\n" : home::format_profile(profile));
}

}  // namespace

void add_profile_command(CLI::App& app, Context& context) {
  const auto options = std::make_shared<ProfileOptions>();
  CLI::App& command =
      *app.add_subcommand("profile", "Base load, daily shape, heating and cooling, from any meter and with no model");
  command.add_option("FILE", options->file, "The meter's readings, daily or finer")->required();
  command.add_option("WEATHER", options->weather, "The outdoor temperature, unless FILE has it");
  command
      .add_option("--column", options->columns,
                  "mains=HEADER or temperature=HEADER, where a file leaves doubt; repeat mains to sum")
      ->allow_extra_args(false);
  add_temperature_unit_option(command, options->scale);
  command.add_option("--weather-timezone", options->weather_zone, "Of the weather's stamps, if not the home's");
  command.add_option("--missing", options->missing, "A value that the mains has where there is no reading");
  command.add_flag("--json", options->json, "Print JSON");
  command.add_option("--report", options->report, "An HTML page to write");
  add_force_flag(command, options->force);
  options->reading.add_to(command);
  command.callback([options, &context] { print_profile(*options, context.console); });
}

}  // namespace wattsplit::cli
