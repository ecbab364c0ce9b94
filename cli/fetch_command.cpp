#include "cli/commands.h"
#include "fetch/fetch.h"
#include "support/text_table.h"

namespace wattsplit::cli {
namespace {

void list_names() {
  TextRows rows{{"name", "--provider", "licence", "what"}};
  for (const CatalogueEntry& entry : list_catalogue())
    rows.push_back({entry.name, entry.provider, entry.licence, entry.description});
  print(format_table(rows, 4));
}

void download(const FetchRequest& request, const std::string& out, Context& context) {
  Console& console = context.console;
  const FetchPlan plan = plan_fetch(request);
  console.say(
      fmt::format("{}\nCredit: {}\nLicence: {}", plan.entry.description, plan.entry.credit, plan.entry.licence));

  std::string current;
  int64_t first_bytes = 0;
  Stopwatch watch;
  FetchOptions options{.on_notice = [&](const std::string& notice) { console.say(notice); },
                       .stop = &context.interrupted};
  options.on_progress = [&](const FetchProgress& progress) {
    if (progress.file != current || progress.bytes < first_bytes) {
      console.finish(std::exchange(current, progress.file));
      first_bytes = progress.bytes, watch = {};
    }
    const auto done = static_cast<double>(progress.bytes), total = static_cast<double>(progress.total.value_or(0));
    const double rate = static_cast<double>(progress.bytes - first_bytes) / watch.seconds();
    console.progress(current, total > 0 ? done / total : 0, total > 0 && rate > 0 ? (total - done) / rate : -1,
                     fmt::format("{:.1f} MB", done / 1e6));
  };
  context.catch_interrupts();
  const std::vector<FetchedFile> files = fetch(plan, out, options);
  console.finish(current);
  for (const FetchedFile& file : files) {
    const char* check = file.check == FileCheck::checksum ? "matches the published checksum"
                        : file.check == FileCheck::size   ? "has the published size"
                                                          : "has no published checksum";
    console.say(fmt::format("{} {}, and {}.", file.path.filename().string(),
                            file.was_present ? "was already there" : "is downloaded", check));
    print(file.path.string() + "\n");
  }
}

}  // namespace

void add_fetch_command(CLI::App& app, Context& context) {
  const auto request = std::make_shared<FetchRequest>();
  const auto out = std::make_shared<std::string>(".");
  CLI::App& command = *app.add_subcommand("fetch", "Download a public data set, or weather");
  command.add_option("NAME", request->name, "Leave it out for the list");
  command.add_option("--out", *out, "The folder to put the files in")->capture_default_str();
  command.add_option("--house", request->house, "One house alone, where it is published so");
  command.add_option("--latitude", request->latitude, "For weather: degrees north");
  command.add_option("--longitude", request->longitude, "For weather: degrees east");
  command.add_option("--station", request->station, "For weather from ghcnh: the station's id");
  command.add_option("--from", request->from, "For weather: the first day");
  command.add_option("--to", request->to, "For weather: the last day");
  command.add_option("--provider", request->provider, "For weather");
  command.add_option("--mirror", request->mirror, "Use this scheme and host in place of the publisher's");
  command.callback(
      [request, out, &context] { request->name.empty() ? list_names() : download(*request, *out, context); });
}

}  // namespace wattsplit::cli
