#pragma once

// Each command adds its options to the program, with a callback that does its work.

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/output.h"
#include "data/weather/temperature.h"
#include "home/fleet/fleet.h"
#include "models/session.h"
#include "support/jobs/cluster.h"
#include "support/json.h"

namespace wattsplit::cli {

struct Context {
  Console& console;
  const std::atomic<bool>& interrupted;
  /// From this call on, Ctrl-C sets `interrupted` and leaves the command to stop by itself.
  void (*catch_interrupts)();
  std::unique_ptr<jobs::Cluster> cluster;
};

void add_experiment_commands(CLI::App& app, Context& context);
void add_predict_command(CLI::App& app, Context& context);
void add_profile_command(CLI::App& app, Context& context);
void add_reproduce_command(CLI::App& app, Context& context);
void add_data_commands(CLI::App& app, Context& context);
void add_fetch_command(CLI::App& app, Context& context);

// options.cpp: what several commands share.

struct MachineOptions {
  std::string device = "auto";
  int threads = 0;
  int jobs = 0;

  void add_to(CLI::App& command);
  void add_jobs_to(CLI::App& command);
  /// For a long command: it joins the other MPI ranks, if any, and from here on Ctrl-C only asks it to stop.
  Session start_session(Context& context) const;
};

/// How to read a file, where it does not say so itself.
struct ReadingOptions {
  Json source = Json::object();  ///< As keys of a spec's source.
  std::optional<std::string> timezone;

  void add_to(CLI::App& command);
};

/// From the values of --column, each NAME=HEADER.
std::map<std::string, std::vector<std::string>> parse_columns(const std::vector<std::string>& columns);

void add_temperature_unit_option(CLI::App& command, std::optional<TemperatureScale>& scale);
void add_force_flag(CLI::App& command, bool& force);
void add_price_option(CLI::App& command, std::optional<double>& price);

/// Ends a command on many homes: prints the tally, if this rank has it, and throws InputError if any home failed.
void conclude_fleet(const std::optional<home::HomesTally>& tally, const std::filesystem::path& out, Context& context);

}  // namespace wattsplit::cli
