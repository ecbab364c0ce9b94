#include "cli/commands.h"
#include "experiments/predict.h"

namespace wattsplit {
namespace {

struct PredictOptions {
  std::string model;
  Names files;
  Names columns;
  std::string out;
  std::optional<std::string> holidays;
  ReadingOptions reading;
  MachineOptions machine;
};

void predict(const PredictOptions& options, Console& console) {
  PredictRequest request{{options.files.begin(), options.files.end()},
                         {},
                         options.reading.source,
                         options.reading.timezone,
                         options.holidays};
  for (const std::string& column : options.columns) {
    const std::size_t equals = column.find('=');
    if (equals == std::string::npos) throw InputError("--column {}: write it as NAME=HEADER", column);
    request.columns[column.substr(0, equals)].push_back(column.substr(equals + 1));
  }
  std::error_code absent;
  Names read = options.files;
  read.push_back(options.model);
  for (const std::string& file : read) {
    if (std::filesystem::equivalent(file, options.out, absent))
      throw InputError("--out {}: that is one of the files to read", options.out);
  }
  const SavedModel saved = SavedModel::read(options.model);
  write_out(options.out, [&](const auto& write) {
    const Machine machine = Machine::choose(options.machine.device, options.machine.threads, 1, console);
    const Prediction prediction = predict_home(saved, request, machine, console);
    write_predictions({&prediction, 1}, saved.targets(), write);
  });
}

}  // namespace

void add_predict_command(CLI::App& app, Context& context) {
  const auto options = std::make_shared<PredictOptions>();
  CLI::App& command = *app.add_subcommand("predict", "Apply a saved model to one home's files");
  command.add_option("MODEL", options->model, "A .safetensors file from a run")->required();
  command.add_option("FILE", options->files, "The meter's readings, and the weather if the model takes it")->required();
  command
      .add_option("--column", options->columns,
                  "NAME=HEADER, where a header is not as in training; repeat a name to sum")
      ->allow_extra_args(false);
  command.add_option("--out", options->out, "The CSV file to write; by default standard output");
  command.add_option("--holidays", options->holidays, "The home's region, such as GB-ENG, if not as in training");
  options->reading.add_to(command);
  options->machine.add_to(command);
  command.callback([options, &context] { predict(*options, context.console); });
}

}  // namespace wattsplit
