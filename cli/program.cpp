#include "cli/program.h"

#include <csignal>

#include "cli/commands.h"
#include "support/version.h"

namespace {

std::atomic<bool> interrupted = false;

/// The first signal asks the command to save and stop. The handler then resets, so a second ends it at once.
void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

int run(int argc, const char* const* argv, wattsplit::Context& context) {
  using namespace wattsplit;
  try {
    CLI::App app("Splits one electricity meter's readings into the loads behind it.", "wattsplit");
    app.set_version_flag("--version", std::string("wattsplit ") + kVersion);
    app.require_subcommand(0, 1);
    add_experiment_commands(app, context);
    add_predict_command(app, context);
    add_profile_command(app, context);
    add_reproduce_command(app, context);
    add_data_commands(app, context);
    add_fetch_command(app, context);
    try {
      app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? 0 : 2;
    }
    if (!app.get_subcommands().empty()) return 0;
    context.console.say(app.help());
    return 2;
  } catch (const InputError& error) {
    context.console.say(fmt::format("error: {}", error.what()));
    return 2;
  } catch (const std::bad_alloc&) {
    context.console.say("error: out of memory; try a smaller batch or window, or fewer --jobs");
  } catch (const std::exception& error) {
    context.console.say(fmt::format("error: {}", error.what()));
  }
  return 1;
}

}  // namespace

int wattsplit::run_program(int argc, const char* const* argv) {
  Console console(stderr);
  Context context{console, interrupted, catch_interrupts};
  const int status = run(argc, argv, context);
  if (status != 0 && context.cluster) context.cluster->abort(status);
  return status;
}
