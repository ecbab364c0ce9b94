#include "kernels/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/operands.h"

namespace wattsplit {
namespace {

/// The squared norms of a difference, and of what it is measured against.
struct Difference {
  double error = 0;
  double size = 0;
  double count = 0;

  /// A padded window's targets are NaN, and a training that diverges does so on both devices.
  void add(float actual, float expected, double against) {
    if (!std::isfinite(expected)) return;
    error += (double{actual} - expected) * (double{actual} - expected);
    size += against * against;
    ++count;
  }
  double relative() const { return std::sqrt(error / (size + 1e-60)); }
};

/// Rounding leaves about 1e-6 going forward. But a value that it moves across a ReLU's kink switches a whole path of
/// the gradient on or off, so gradients differ by about the square root of that. The CPU always works in float32 here.
struct Tolerances {
  double forward = 1e-3;
  double backward = 5e-2;
  double update = 1e-2;
};

/// Sets the kernels to float32, and returns what their own precisions allow.
Tolerances raise_precision(std::vector<Kernel>& kernels) {
  Tolerances tolerances;
  for (Kernel& kernel : kernels) {
    Precision* precision = precision_of(kernel);
    if (precision == nullptr) continue;
    if (*precision == Precision::tf32) tolerances = {2e-2, 0.2};
    if (*precision == Precision::bfloat16) tolerances = {0.1, 0.5};
    *precision = Precision::float32;
  }
  return tolerances;
}

bool is_gradient(const Kernel& kernel) {
  const auto* product = std::get_if<Matmul>(&kernel);
  return std::holds_alternative<LossGradient>(kernel) || std::holds_alternative<LstmGradient>(kernel) ||
         std::holds_alternative<BatchNormGradient>(kernel) ||
         (product != nullptr && product->transpose == Transpose::a);
}

std::vector<float> download(Device& device, const View& view) {
  return device.download(view.data, (view.rows - 1) * view.stride + view.columns);
}

Difference compare(Device& device, Mirror& mirror, const View& view) {
  const std::vector<float> actual = download(device, view);
  const auto* expected = static_cast<const float*>(mirror.twin_of(view.data));
  Difference difference;
  for (int64_t row = 0; row < view.rows; ++row) {
    for (int64_t i = row * view.stride; i < row * view.stride + view.columns; ++i)
      difference.add(actual[i], expected[i], expected[i]);
  }
  return difference;
}

/// The worst of one kernel's results. One may be all rounding, as a bias's gradient before batch norm is, so its values
/// count as no less than a thousandth of the others'.
double worst_of(std::vector<Difference> differences) {
  double largest_square = 0, worst = 0;
  for (const Difference& one : differences)
    largest_square = std::max(largest_square, one.size / std::max(one.count, 1.0));
  for (Difference& one : differences) {
    one.size += 1e-6 * largest_square * one.count;
    worst = std::isnan(one.relative()) ? INFINITY : std::max(worst, one.relative());
  }
  return worst;
}

/// Buffers are reused, so only the results that no later kernel overwrites can be compared.
std::optional<std::string> compare_results(Device& device, Mirror& mirror, std::vector<Kernel> kernels,
                                           const Tolerances& tolerances) {
  const auto first_gradient = std::ranges::find_if(kernels, is_gradient) - kernels.begin();
  std::vector<View> overwritten;
  std::optional<std::string> first_fault;
  for (auto n = std::ssize(kernels) - 1; n >= 0; --n) {
    const Operands operands(kernels[n]);
    std::vector<Difference> differences;
    for (const View& view : operands.results) {
      const bool survives = std::ranges::none_of(overwritten, [&](const View& later) { return overlap(view, later); });
      if (survives && !std::holds_alternative<Update>(kernels[n])) differences.push_back(compare(device, mirror, view));
    }
    overwritten.append_range(operands.results);
    overwritten.append_range(operands.private_results);
    const double error = worst_of(differences);
    if (error > (n < first_gradient ? tolerances.forward : tolerances.backward))
      first_fault =
          fmt::format("the result of kernel {} of {} is off by {:.1e} of its size", n + 1, kernels.size(), error);
  }
  return first_fault;
}

/// Adam turns the rounding in a tiny gradient into a whole step, so the CPU's update starts from the device's
/// gradients. What counts is how the weights and moments change.
std::optional<std::string> compare_update(Device& device, Device& cpu, Mirror& mirror, const Update& op,
                                          double tolerance) {
  device.copy(mirror.twin_of(op.gradients), op.gradients, op.size * sizeof(float));
  Kernel kernel = op;
  const std::vector<View> arrays = Operands(kernel).results;
  std::vector<std::vector<float>> before(arrays.size());
  std::ranges::transform(arrays, before.begin(), [&](const View& array) {
    return cpu.download(static_cast<const float*>(mirror.twin_of(array.data)), op.size);
  });
  cpu.compile(mirror.twins_of({op}))();
  for (std::size_t n = 0; n < arrays.size(); ++n) {
    const std::vector<float> actual = download(device, arrays[n]);
    const auto* expected = static_cast<const float*>(mirror.twin_of(arrays[n].data));
    Difference difference;
    for (int i = 0; i < op.size; ++i)
      difference.add(actual[i], expected[i],
                     std::abs(expected[i] - before[n][i]) + 1e-4 * std::abs(expected[i]) + 1e-30);
    if (difference.relative() <= tolerance) continue;
    return fmt::format("the optimiser's update is off by {:.1e} of its size", difference.relative());
  }
  return {};
}

/// Advance counts in whole numbers, and its other results come from a few operations on the loss.
std::optional<std::string> compare_progress(Device& device, Mirror& mirror, const Advance& op, double tolerance) {
  const Progress actual = device.download(op.progress, 1)[0];
  const Progress& expected = *static_cast<const Progress*>(mirror.twin_of(op.progress));
  const auto differ = [&](double a, double b) { return std::abs(a - b) > tolerance * std::abs(b) + 1e-12; };
  if (actual.step != expected.step || actual.cursor != expected.cursor || differ(actual.rate, expected.rate) ||
      differ(actual.loss_sum, expected.loss_sum) || differ(actual.loss_count, expected.loss_count))
    return "its count of steps and losses is wrong";
  return {};
}

}  // namespace

std::optional<std::string> run_on_both(Device& device, const Program& program, Device& cpu, Mirror& mirror,
                                       const std::vector<Kernel>& kernels) {
  std::vector<Kernel> twins = mirror.twins_of(kernels);
  const Tolerances tolerances = raise_precision(twins);
  const Update* update = kernels.empty() ? nullptr : std::get_if<Update>(&kernels.back());
  if (update != nullptr) twins.pop_back();
  program();
  cpu.compile(twins)();
  std::optional<std::string> fault = compare_results(device, mirror, kernels, tolerances);
  for (const Kernel& kernel : kernels) {
    const auto* advance = std::get_if<Advance>(&kernel);
    if (advance != nullptr && !fault) fault = compare_progress(device, mirror, *advance, tolerances.forward);
  }
  if (update == nullptr) return fault;
  if (!fault) return compare_update(device, cpu, mirror, *update, tolerances.update);
  cpu.compile(mirror.twins_of({*update}))();
  return fault;
}

}  // namespace wattsplit
