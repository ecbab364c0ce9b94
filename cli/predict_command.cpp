#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <cstring>

#include "cli/commands.h"
#include "home/fleet/homes.h"
#include "home/predict/follow.h"
#include "home/predict/page.h"
#include "support/files.h"
#include "support/json_files.h"
#include "support/version.h"

namespace wattsplit::cli {
namespace {

struct PredictOptions {
  std::string model;
  Names files;
  Names columns;
  std::string out;
  std::string report;
  std::string homes;
  std::optional<std::string> holidays;
  std::optional<double> missing;
  std::optional<double> price;
  std::optional<TemperatureScale> temperature_scale;
  bool json = false;
  bool force = false;
  bool follow = false;
  bool summary_only = false;
  ReadingOptions reading;
  MachineOptions machine;

  home::PredictRequest request() const {
    return {{files.begin(), files.end()},
            parse_columns(columns),
            reading.source,
            reading.timezone,
            holidays,
            missing,
            temperature_scale};
  }
};

void say_energy(const home::Energy& energy, const home::EnergyLabels& labels, Console& console) {
  std::string text = home::format_energy(energy, labels);
  text.pop_back();
  console.say(text);
}

void predict_files(const PredictOptions& options, const SavedModel& saved, Console& console) {
  if (options.files.empty()) throw InputError("give the meter's FILE, or a folder of them with --homes");
  if (std::ranges::count(options.files, "-") > 0) throw InputError("to read standard input, add --follow");
  Names inputs = options.files;
  inputs.push_back(options.model);
  ResultFiles results(options.out, options.report, options.json, options.force, inputs);
  const bool csv_is_printed = is_standard_output(options.out) && !options.json;
  const home::EnergyLabels labels{saved.targets(), options.price};
  const Machine machine = Machine::choose(options.machine.device, options.machine.threads, 1, console);
  home::PreparedHome prepared = home::read_home(saved, options.request());
  Frame& frame = prepared.frame;
  const auto device = machine.open();
  console.say(fmt::format("Predicting {} steps of {} in {} on {}", frame.span_end - frame.span_begin,
                          format_duration(frame.grid.step), frame.zone.name(), device->description()));
  home::Energy energy;
  std::optional<home::LoadsPage> loads;
  if (!options.report.empty()) loads.emplace(frame, labels);
  home::predict_in_pieces(
      saved, frame, prepared.holidays, {device.get(), machine.threads}, [&](const Prediction& piece) {
        const bool is_first = energy.steps == 0;
        for (const std::string& note : is_first ? frame.notes : Names()) console.say("note: " + note);
        if (csv_is_printed || !options.out.empty())
          write_predictions(
              {&piece, 1}, labels.targets, [&](std::string_view text) { results.csv.write(text); }, is_first);
        energy.add(piece, frame);
        if (loads) loads->add(piece);
      });
  if (loads) {
    results.page.write(loads
                           ->finish(std::filesystem::path(options.files[0]).filename().string(),
                                    {{"Model", options.model},
                                     {"Files", fmt::to_string(fmt::join(options.files, ", "))},
                                     {"Step", format_duration(frame.grid.step)},
                                     {"wattsplit", kVersion}})
                           .html());
  }
  results.commit();

  if (csv_is_printed) return say_energy(energy, labels, console);
  if (!options.json) return print(home::format_energy(energy, labels));
  Json json = home::energy_json(energy, labels);
  json["notes"] = frame.notes;
  print(dump_json(json, 2) + "\n");
}

/// Adds what standard input holds now, after waiting a moment for it. False at its end.
bool read_available(home::Follower& follower) {
  constexpr int kPatienceMilliseconds = 200;
  constexpr std::size_t kMostBytesAtOnce = 1 << 20;
  std::vector<char> block(1 << 16);
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  for (std::size_t total = 0;
       total < kMostBytesAtOnce && ::poll(&input, 1, total == 0 ? kPatienceMilliseconds : 0) > 0;) {
    const ssize_t count = ::read(STDIN_FILENO, block.data(), block.size());
    if (count < 0) throw InputError("cannot read standard input: {}", std::strerror(errno));
    if (count == 0) return false;
    follower.add({block.data(), static_cast<std::size_t>(count)});
    total += count;
  }
  return true;
}

void predict_stream(const PredictOptions& options, const SavedModel& saved, Context& context) {
  home::PredictRequest request = options.request();
  if (std::erase(request.files, "-") != 1) throw InputError("--follow reads standard input; give - as the FILE");
  request.files.insert(request.files.begin(), "standard input");
  const Machine machine = Machine::choose(options.machine.device, options.machine.threads, 1, context.console);
  const auto device = machine.open();
  home::Follower follower(saved, request, {device.get(), machine.threads},
                          [&](const std::string& note) { context.console.say("note: " + note); });
  context.catch_interrupts();
  for (bool open = true, has_header = false; open;) {
    open = read_available(follower) && !context.interrupted;
    if (!open) follower.end(context.interrupted);
    const std::optional<Prediction> prediction = follower.take();
    if (!prediction) continue;
    write_predictions({&*prediction, 1}, saved.targets(), print, !std::exchange(has_header, true));
  }
  if (follower.energy().steps > 0) say_energy(follower.energy(), {saved.targets(), options.price}, context.console);
}

void predict_folder(const PredictOptions& options, const SavedModel& saved, Context& context) {
  if (options.out.empty() || options.out == "-") throw InputError("--homes needs a folder to write, as --out");
  const Session session = options.machine.start_session(context);
  conclude_fleet(
      home::predict_homes(saved, {options.homes, options.out, options.request(), options.price, options.summary_only},
                          session),
      options.out, context);
}

}  // namespace

void add_predict_command(CLI::App& app, Context& context) {
  const auto options = std::make_shared<PredictOptions>();
  CLI::App& command = *app.add_subcommand("predict", "Split a meter's readings with a shipped or saved model");
  command.add_option("MODEL", options->model, "A shipped model such as uk-homes, or a .safetensors file from a run")
      ->required();
  command.add_option("FILE", options->files, "The meter's readings, and the weather if the model takes it");
  command
      .add_option("--column", options->columns,
                  "NAME=HEADER, where a header is not as in training; repeat a name to sum")
      ->allow_extra_args(false);
  CLI::Option* out = command.add_option("--out", options->out,
                                        "The CSV file to write, by default standard output; with --homes, a folder");
  add_price_option(command, options->price);
  CLI::Option* report = command.add_option("--report", options->report, "An HTML page to write");
  CLI::Option* json = command.add_flag("--json", options->json, "Print the kWh as JSON, and no CSV unless to --out");
  CLI::Option* homes = command.add_option("--homes", options->homes, "A folder with a file or a folder for each home")
                           ->excludes(report, json);
  command.add_flag("--summary-only", options->summary_only, "With --homes, write no estimates step by step")
      ->needs(homes);
  command
      .add_flag("--follow", options->follow,
                "Read FILE - from standard input, and write estimates as they become final")
      ->excludes(out, report, json, homes);
  command.add_option("--missing", options->missing, "A value that the mains has where there is no reading");
  command.add_option("--holidays", options->holidays, "The home's region, such as GB-ENG, if not as in training");
  add_temperature_unit_option(command, options->temperature_scale);
  add_force_flag(command, options->force);
  options->reading.add_to(command);
  options->machine.add_to(command);
  command.callback([options, &context] {
    const SavedModel saved = SavedModel::read(options->model);
    if (options->follow) return predict_stream(*options, saved, context);
    if (!options->homes.empty()) return predict_folder(*options, saved, context);
    predict_files(*options, saved, context.console);
  });
}

}  // namespace wattsplit::cli
