#include <cstring>

#include "cli/commands.h"
#include "data/source.h"
#include "data/table/bytes.h"
#include "support/files.h"

namespace wattsplit {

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
  context.cluster = Cluster::join();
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

void refuse_to_write_over(const std::vector<std::string>& inputs, std::string_view option, const std::string& file) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(file, absent)) return;
  for (const std::string& input : inputs) {
    std::vector<std::filesystem::path> read{input};
    try {
      std::ranges::copy(find_files(input), std::back_inserter(read));
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): reading it will say what is wrong.
    }
    for (const std::filesystem::path& path : read) {
      if (std::filesystem::equivalent(path, file, absent))
        throw InputError("{} {}: that is one of the files to read", option, file);
    }
  }
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::runtime_error(fmt::format("cannot write the output: {}", std::strerror(errno)));
  }
}

void write_out(const std::string& out,
               const std::function<void(const std::function<void(std::string_view)>&)>& produce) {
  if (out.empty() || out == "-") return produce(print);
  AtomicFile file(out);
  produce([&](std::string_view text) { file.write(text); });
  file.commit();
}

}  // namespace wattsplit
