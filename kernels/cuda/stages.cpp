// The small kernels as stages: what each one reads and writes, so that fusion.h can tell which may share a launch.

#include <numeric>

#include "kernels/cuda/plan.h"

namespace wattsplit::cuda {
namespace {

Access reads(const View& view) { return {view}; }
Access writes(const Output& out) { return {.view = out, .writes = true, .repeatable = out.write == Write::overwrite}; }

/// For what is not laid out by the stage's rows, such as one value for each column.
Access reads_all(const void* data, int floats = 1) {
  return {.view = {static_cast<float*>(const_cast<void*>(data)), 1, floats}, .by_rows = false};
}
Access writes_all(void* data, int floats = 1) { return {reads_all(data, floats).view, true, false}; }

/// Outside training the stages use the running statistics as they are, so there is no sum to wait for.
std::vector<Access> with_statistics(const BatchNorm& op, std::vector<Access> accesses) {
  for (const float* values : {op.scale, op.shift}) accesses.push_back(reads_all(values, op.x.columns));
  accesses.push_back(reads_all(op.training ? op.mean : op.running_mean, op.x.columns));
  accesses.push_back(reads_all(op.training ? op.inverse_deviation : op.running_variance, op.x.columns));
  return accesses;
}

}  // namespace

template <>
void run(Plan& plan, const Elementwise& op) {
  plan.add({op, "elementwise", op.out.rows, op.out.columns, {reads(op.a), reads(op.b), writes(op.out)}});
}

template <>
void run(Plan& plan, const Noise& op) {
  plan.add({op, "noise", op.x.rows, op.x.columns, {reads(op.x), reads_all(op.step), writes(op.out)}});
}

template <>
void run(Plan& plan, const Gather& op) {
  const View out = op.destination();
  plan.add({GatherRows{op, Divisor(op.steps)},
            "gather",
            out.rows,
            out.columns,
            {{.view = op.series, .by_rows = false}, reads_all(op.cursor), writes({out})}});
}

template <>
void run(Plan& plan, const BatchNorm& op) {
  const int rows = op.x.rows, columns = op.x.columns;
  if (op.training) {
    std::vector tail{reads(op.x)};
    for (float* values : {op.mean, op.inverse_deviation, op.running_mean, op.running_variance})
      tail.push_back(writes_all(values, columns));
    plan.add({Statistics{op}, "statistics", rows, columns, {reads(op.x)}, tail});
  }
  plan.add({Normalise{op}, "normalise", rows, columns,
            with_statistics(op, {reads(op.x), reads(op.residual), writes({op.y})})});
}

template <>
void run(Plan& plan, const BatchNormGradient& op) {
  const BatchNorm& norm = op.forward;
  const int rows = op.dy.rows, columns = op.dy.columns;
  float *mean_d = plan.memory().take(columns), *mean_d_x_hat = plan.memory().take(columns);
  std::vector accesses = with_statistics(norm, {reads(op.dy), reads(norm.x), reads(norm.relu ? norm.y : View{})});
  plan.add({GradientSums{op, mean_d, mean_d_x_hat},
            "gradient sums",
            rows,
            columns,
            accesses,
            {writes_all(op.d_scale.data, columns), writes_all(op.d_shift.data, columns), writes_all(mean_d, columns),
             writes_all(mean_d_x_hat, columns)}});
  accesses.insert(accesses.end(), {reads_all(mean_d, columns),
                                   reads_all(mean_d_x_hat, columns),
                                   writes(op.dx),
                                   {.view = op.d_residual, .writes = true}});
  plan.add({NormaliseGradient{op, mean_d, mean_d_x_hat}, "normalise gradient", rows, columns, accesses});
}

template <>
void run(Plan& plan, const Loss& op) {
  plan.add({LossSum{op},
            "loss",
            op.target.rows,
            op.target.columns,
            {reads(op.prediction), reads(op.target)},
            {writes_all(op.mean), writes_all(op.count)},
            /*needs_whole_rows=*/true});
}

template <>
void run(Plan& plan, const LossGradient& op) {
  const Loss& loss = op.forward;
  plan.add({op,
            "loss gradient",
            loss.target.rows,
            loss.target.columns,
            {reads(loss.prediction), reads(loss.target), reads_all(op.d_mean), reads_all(loss.count),
             writes(op.d_prediction)}});
}

template <>
void run(Plan& plan, const Advance& op) {
  plan.add(
      {op, "advance", 1, 1, {reads_all(op.loss), reads_all(op.count), writes_all(op.progress, sizeof(Progress) / 4)}});
}

float* sum_squares(Plan& plan, const float* values, int count) {
  const int columns = std::gcd(count, 64);
  const View matrix{const_cast<float*>(values), count / columns, columns, columns};
  float* result = plan.memory().take(1);
  plan.add(
      {SquaredNorm{matrix, result}, "squared norm", matrix.rows, columns, {reads(matrix)}, {writes_all(result)}, true});
  return result;
}

}  // namespace wattsplit::cuda
