// The benchmark suite: each contender on each case, checked and then timed. bench/compare.py adds the Python rivals.

#include <hwy/targets.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <thread>

#include "bench/suite/contest.h"

namespace wattsplit::bench {
namespace {

struct Options {
  std::vector<std::string> cases = standard_cases();
  std::string device = "cpu";
  std::string oracle;
  int threads = 1;
  bool avx2 = false;
  bool list = false;
  bool launches = false;
  double profile = 0;
  std::filesystem::path export_folder;
};

void add_options(CLI::App& app, Options& options) {
  app.add_option("cases", options.cases, "Each is 'KIND infer|gradient|train [setting=value]...'");
  app.add_option("--device", options.device)->check(CLI::IsMember({"cpu", "cuda"}));
  app.add_option("--threads", options.threads)->check(CLI::Range(1, 1024));
  app.add_flag("--avx2", options.avx2, "Do without AVX-512");
  app.add_option("--oracle", options.oracle, "The back end that results are checked against; for cuda it is cpu")
      ->check(CLI::IsMember({"reference", "cpu"}));
  app.add_flag("--list", options.list, "Only print the cases");
  app.add_flag("--launches", options.launches, "Only print the launches that each case takes on an H100; needs no GPU");
  app.add_option("--profile", options.profile, "Only time each of our kernels, for this many seconds a case");
  app.add_option("--export", options.export_folder, "Write case N's operands and results to N.safetensors here")
      ->check(CLI::ExistingDirectory);
  app.footer("Kinds and their defaults:\n" + describe_kinds() +
             "\nGoogle Benchmark's --benchmark_* options apply too.");
}

int run_suite(const Options& options) {
  const std::vector<Case> cases(options.cases.begin(), options.cases.end());
  if (options.list) {
    for (const Case& test : cases) std::puts(test.text.c_str());
    return 0;
  }
  if (options.avx2)
    hwy::SetSupportedTargetsForTest(hwy::SupportedTargets() & ~(HWY_AVX2 - 1));  // The better have lower bits.
  const bool gpu = options.device == "cuda";
  const auto device = gpu ? open_unchecked_cuda(0) : open_cpu(options.threads);
  const bool quick_oracle = options.oracle.empty() ? gpu : options.oracle == "cpu";
  const auto oracle = quick_oracle
                          ? open_cpu(gpu ? static_cast<int>(std::thread::hardware_concurrency()) : options.threads)
                          : open_reference();

  // One case at a time holds memory. Waiting for a GPU takes microseconds, so it is shared among twenty calls.
  std::optional<Contest> contest;
  const Case* current = nullptr;
  const auto contest_for = [&](const Case& test) -> Contest& {
    if (current != &test) contest.emplace(test, *device, *oracle, gpu ? 20 : 1);
    current = &test;
    return *contest;
  };

  int failures = 0;
  std::ranges::stable_sort(contenders(), {}, &Contender::role);
  for (const Case& test : cases) {
    if (!options.export_folder.empty())
      contest_for(test).export_to(options.export_folder / fmt::format("{}.safetensors", &test - cases.data()));
    if (options.launches) std::puts(contest_for(test).launches().c_str());
    if (options.profile > 0) std::puts(contest_for(test).profile(options.profile).c_str());
    for (const Contender& contender : contenders()) {
      if (!(contender.device.empty() || contender.device == options.device) || !contender.takes(test)) continue;
      const auto body = [&](benchmark::State& state) {
        try {
          contest_for(test).time(contender, state);
        } catch (const Declined& reason) {
          state.SkipWithError(fmt::format("declined: {}", reason.what()).c_str());
        } catch (const InputError&) {
          throw;
        } catch (const std::exception& error) {
          state.SkipWithError(error.what());
          ++failures;
        }
      };
      benchmark::RegisterBenchmark((test.text + "/" + contender.name).c_str(), body)
          ->UseManualTime()
          ->Unit(benchmark::kMicrosecond);
    }
  }
  if (options.profile > 0 || options.launches) return 0;
  benchmark::AddCustomContext("device", device->description());
  benchmark::RunSpecifiedBenchmarks();
  return failures > 0 ? 1 : 0;
}

}  // namespace
}  // namespace wattsplit::bench

int main(int argc, char** argv) try {
  CLI::App app("Checks and times kernels and whole steps, beside their rivals.");
  wattsplit::bench::Options options;
  wattsplit::bench::add_options(app, options);
  static const std::string help = app.help();
  benchmark::Initialize(&argc, argv, [] { std::fputs(help.c_str(), stdout); });
  CLI11_PARSE(app, argc, argv);
  return wattsplit::bench::run_suite(options);
} catch (const wattsplit::InputError& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
