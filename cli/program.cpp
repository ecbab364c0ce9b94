#include "cli/program.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "cli/commands.h"
#include "support/version.h"

namespace wattsplit::cli {
namespace {

std::atomic<bool> interrupted = false;
std::atomic<bool> stops_by_itself = false;

/// The first Ctrl-C asks a command that can stop by itself to do so. Any other signal ends the process as it would
/// without us, but leaves no half-written file behind.
void on_signal(int signal) {
  if (stops_by_itself && (signal == SIGINT || signal == SIGTERM) && !interrupted.exchange(true)) return;
  AtomicFile::abandon_all();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle(int signal) {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

void catch_interrupts() {
  stops_by_itself = true;
  for (const int signal : {SIGINT, SIGTERM}) handle(signal);
}

void prepare_process() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGQUIT, SIGXCPU}) {
    if (std::signal(signal, SIG_IGN) != SIG_IGN) handle(signal);  // One that is ignored, as under nohup, stays so.
  }
  std::signal(SIGXFSZ, SIG_IGN);  // Past a limit on a file's size, the write fails and says why.

  // The next file to be opened would take the place of a standard stream that is closed, and get what is meant for
  // that. A stand-in that is only readable makes every write fail, as before.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

int run(int argc, const char* const* argv, Context& context) {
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

int run_program(int argc, const char* const* argv) {
  prepare_process();
  Console console(stderr);
  Context context{console, interrupted, catch_interrupts};
  const int status = run(argc, argv, context);
  if (status != 0 && context.cluster) context.cluster->abort(status);
  return status;
}

}  // namespace wattsplit::cli
