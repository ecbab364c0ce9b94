#include "cli/commands.h"
#include "data/source.h"

namespace wattsplit::cli {

void MachineOptions::add_to(CLI::App& command) {
  command.add_option("--device", device, "Where networks run; auto takes a GPU if one works")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}));
  command.add_option("--threads", threads, "CPU threads; by default one a core")->check(CLI::Range(1, 1024));
}

void MachineOptions::add_jobs_to(CLI::App& command) {
  command.add_option("--jobs", jobs, "Trainings side by side; by default one a thread, or 8 a GPU")
      ->check(CLI::Range(1, 1024));
}

Session MachineOptions::start_session(Context& context) const {
  context.cluster = jobs::Cluster::join();
  Session session{context.console, Machine::choose(device, threads, jobs, context.console, context.cluster.get()),
                  context.interrupted, context.cluster.get()};
  context.catch_interrupts();
  return session;
}

void ReadingOptions::add_to(CLI::App& command) {
  const auto text = [&](const char* option, const char* key, const char* help) {
    return command.add_option_function<std::string>(
        option, [this, key](const std::string& value) { source[key] = value; }, help);
  };
  text("--time", "time", "The time column's header");
  command.add_option_function<std::string>(
      "--unit", [this](const std::string& unit) { source["unit"] = unit_name(parse_unit(unit)); },
      "Of the power columns: W, kW, MW, Wh, kWh or MWh");
  command.add_flag_function(
      "--cumulative,!--no-cumulative", [this](int64_t count) { source["cumulative"] = count > 0; },
      "The energy columns are running totals, or are not");
  command.add_option("--timezone", timezone, "The home's zone, and that of stamps which carry none");
  text("--date-order", "date_order", "How to read 01/02/03")->check(CLI::IsMember({"dmy", "mdy", "ymd"}));
  text("--stamps", "stamps", "Whether a time is the start of its interval or the end")
      ->check(CLI::IsMember({"start", "end"}));
  text("--decimal", "decimal", "The decimal mark")->check(CLI::IsMember({".", ","}));
  text("--max-gap", "max_gap", "Readings further apart than this, such as 5min, have a gap between them");
  command
      .add_option_function<double>(
          "--max-watts", [this](double watts) { source["max_watts"] = watts; }, "Power beyond this is a spike")
      ->check(CLI::PositiveNumber);
  text("--dataset", "dataset", "The public data set that the folder or archive holds");
  command.add_option_function<int>("--house", [this](int house) { source["house"] = house; }, "The data set's house");
}

std::map<std::string, std::vector<std::string>> parse_columns(const std::vector<std::string>& columns) {
  std::map<std::string, std::vector<std::string>> headers;
  for (const std::string& column : columns) {
    const std::size_t equals = column.find('=');
    if (equals == std::string::npos) throw InputError("--column {}: write it as NAME=HEADER", column);
    headers[column.substr(0, equals)].push_back(column.substr(equals + 1));
  }
  return headers;
}

void add_temperature_unit_option(CLI::App& command, std::optional<TemperatureScale>& scale) {
  command
      .add_option_function<std::string>(
          "--temperature-unit", [&scale](const std::string& name) { scale = parse_scale(name); },
          "The scale of the files' temperatures")
      ->check(CLI::IsMember({"C", "F", "K"}));
}

void add_force_flag(CLI::App& command, bool& force) {
  command.add_flag("--force", force, "Replace a file that is not an earlier output of the same kind");
}

void add_price_option(CLI::App& command, std::optional<double>& price) {
  command.add_option("--price", price, "Of a kWh, to print costs")->check([](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value >= 0 && value <= 1e9 ? "" : "give a number from 0 up, such as 0.28";
  });
}

void conclude_fleet(const std::optional<home::HomesTally>& tally, const std::filesystem::path& out, Context& context) {
  context.cluster.reset();  // The ranks part in good order, whatever the exit status.
  if (!tally) return;
  const std::string summary = (out / "summary.csv").string();
  print(fmt::format("{} home(s) done, {} done before, {} failed. The summary is in {}\n", tally->done,
                    tally->done_before, tally->failed, summary));
  if (tally->failed > 0) throw InputError("{} home(s) failed; {} has the reasons", tally->failed, summary);
}

}  // namespace wattsplit::cli
