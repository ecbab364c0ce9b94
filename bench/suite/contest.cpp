#include "bench/suite/contest.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bench/suite/timeline.h"
#include "kernels/fibers/fibers.h"
#include "kernels/operands.h"
#include "support/console.h"
#include "support/text_table.h"

namespace wattsplit::bench {
namespace {

[[maybe_unused]] const bool kOursEntered = [] {
  for (const Precision precision : {Precision::float32, Precision::tf32, Precision::bfloat16}) {
    const auto prepare = [precision](Problem& problem) {
      if (!problem.device.offers(precision)) throw Declined("this device lacks the precision");
      for (Kernel& kernel : problem.kernels) {
        if (Precision* own = precision_of(kernel)) *own = precision;
      }
      return Entry{problem.device.compile(problem.kernels)};
    };
    const bool usual = precision == Precision::float32;
    enter({.name = usual ? "wattsplit" : fmt::format("wattsplit in {}", name_of(precision)),
           .role = Role::ours,
           .device = precision == Precision::tf32 ? "cuda" : "",
           .precision = name_of(precision),
           .takes = [usual](const Case& test) { return usual || test.pass != Pass::infer; },
           .prepare = prepare});
  }
  return true;
}();

/// ‖actual - expected‖ / ‖expected‖, which a few units on the other side of a ReLU's kink hardly move.
double relative_error(const std::vector<float>& actual, const std::vector<float>& expected) {
  if (actual.size() != expected.size()) return NAN;
  double difference = 0, size = 1e-30;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    difference += std::pow(actual[i] - expected[i], 2);
    size += std::pow(expected[i], 2);
  }
  return std::sqrt(difference / size);
}

void check_results(const Results& actual, const Results& expected, const std::string& precision) {
  if (!actual.contains("y")) throw std::logic_error("it gave no y");
  for (const auto& [name, values] : actual) {
    const double error = relative_error(values, expected.at(name));
    const double forward = precision == "float32" ? 1e-4 : precision == "tf32" ? 1e-2 : 1e-1;
    const double tolerance = name == "y" ? forward : std::sqrt(forward);
    if (!(error <= tolerance)) throw std::runtime_error(fmt::format("its {} is off by {:.1e}", name, error));
  }
}

double quantile(std::vector<double> values, double share) {
  const auto place = values.begin() + static_cast<int64_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

std::string describe(const Kernel& kernel) {
  if (const auto* op = std::get_if<Matmul>(&kernel)) {
    constexpr const char* kForms[] = {"A B", "A B'", "A' B"};
    return fmt::format("matmul {}, {} x {} x {} x {}", kForms[static_cast<int>(op->transpose)], op->groups, op->c.rows,
                       op->c.columns, op->depth());
  }
  constexpr const char* kNames[] = {"matmul",      "lstm",   "lstm gradient", "batch norm",    "batch norm gradient",
                                    "elementwise", "noise",  "loss",          "loss gradient", "gather",
                                    "advance",     "update", "join"};
  return kernel.index() < std::size(kNames) ? kNames[kernel.index()] : "other";
}

}  // namespace

Contest::Contest(const Case& test, Device& device, Device& oracle, int burst)
    : test_(&test), device_(&device), oracle_(&oracle), burst_(burst), network_(test.build()) {}

void Contest::set_up(const Contender& contender) {
  current_ = nullptr;
  entry_ = {};
  problem_.reset();
  if (expected_.empty()) {
    const Problem problem(*test_, *network_, *oracle_);
    oracle_->compile(problem.kernels)();
    expected_ = problem.results();
  }
  problem_ = std::make_unique<Problem>(*test_, *network_, *device_);
  entry_ = contender.prepare(*problem_);
  if (!entry_.wait) entry_.wait = [this] { device_->synchronize(); };
  // These runs also warm up. Only inference gives the same results again, which may come from another path by then.
  for (int run = 0; run < 3; ++run) {
    entry_.run();
    entry_.wait();
    if (contender.role == Role::limit || (run > 0 && test_->pass != Pass::infer)) continue;
    check_results(entry_.results ? entry_.results() : problem_->results(), expected_, contender.precision);
  }
  current_ = &contender;
}

void Contest::time(const Contender& contender, benchmark::State& state) {
  if (current_ != &contender) set_up(contender);
  std::vector<double> times;
  const auto time_burst = [&] {
    const Stopwatch watch;
    for (int call = 0; call < burst_; ++call) entry_.run();
    entry_.wait();
    return times.emplace_back(watch.seconds() / burst_);
  };
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(time_burst());
  while (times.size() < 3) time_burst();
  const double median = quantile(times, 0.5);
  constexpr const char* kRoles[] = {"ours", "rung", "rival", "limit"};
  state.SetLabel(fmt::format("{} {}", kRoles[static_cast<int>(contender.role)], contender.precision));
  state.counters["median_us"] = 1e6 * median;
  state.counters["spread"] = (quantile(times, 0.75) - quantile(times, 0.25)) / median;
  state.counters["GFLOP/s"] = problem_->flops() / median / 1e9;
}

void Contest::export_to(const std::filesystem::path& file) const {
  Problem problem(*test_, *network_, *device_);
  Safetensors contents{{{"case", test_->text}, {"settings", test_->settings.dump()}}, problem.operands()};
  for (Kernel& kernel : problem.kernels) {
    if (auto* noise = std::get_if<Noise>(&kernel)) noise->rate = 0, noise->scale = 1;
  }
  const Program program = device_->compile(problem.kernels);
  program();
  for (auto& [name, values] : problem.results()) contents.arrays[name] = {{std::ssize(values)}, std::move(values)};
  contents.write(file);
}

std::string Contest::launches() const {
  const std::unique_ptr<Device> gpu = open_fibers();
  const PlanCounts counts = count_on_h100(Problem(*test_, *network_, *gpu).kernels);
  return fmt::format(
      "{} on an H100: {} launches on the main chain, {} aside; {:.1f}% of the products' arithmetic is useful\n  {}",
      test_->text, counts.on_main_chain, counts.aside, 100 * counts.useful_share, fmt::join(counts.names, "\n  "));
}

std::string Contest::profile(double seconds) const {
  const Problem problem(*test_, *network_, *device_);
#ifdef WATTSPLIT_HAS_CUDA
  if (device_->defers()) {
    TextRows rows = gpu_timeline(problem.kernels, seconds);
    rows.insert(rows.begin(), {test_->text, "us"});
    return format_table(rows, 1);
  }
#endif
  std::vector<Program> programs;
  programs.reserve(problem.kernels.size());
  for (const Kernel& kernel : problem.kernels) programs.push_back(device_->compile({kernel}));
  std::vector<std::vector<double>> times(programs.size());
  for (const Stopwatch total; times[0].size() < 3 || total.seconds() < seconds;) {
    for (std::size_t n = 0; n < programs.size(); ++n) {
      const Stopwatch watch;
      programs[n]();
      device_->synchronize();
      times[n].push_back(1e6 * watch.seconds());
    }
  }
  TextRows rows{{test_->text, "us", "GFLOP/s"}};
  double sum = 0;
  for (std::size_t n = 0; n < programs.size(); ++n) {
    const double median = quantile(times[n], 0.5), flops = flops_of(problem.kernels[n]);
    rows.push_back({describe(problem.kernels[n]), fmt::format("{:.1f}", median),
                    flops > 0 ? fmt::format("{:.0f}", flops / median / 1e3) : ""});
    sum += median;
  }
  rows.push_back({"in all", fmt::format("{:.1f}", sum), fmt::format("{:.0f}", problem.flops() / sum / 1e3)});
  return format_table(rows, 1);
}

}  // namespace wattsplit::bench
