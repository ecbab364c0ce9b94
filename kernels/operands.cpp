#include "kernels/operands.h"

namespace wattsplit {
namespace {

/// One matrix that covers `groups` like `first`, which lie `apart`.
View all_groups(View first, int groups, int64_t apart) {
  if (groups == 1 || apart == 0) return first;
  if (apart < 0) first.data += (groups - 1) * apart, apart = -apart;
  const int64_t columns = (groups - 1) * apart + first.columns;
  if (columns <= first.stride) return {first.data, first.rows, static_cast<int>(columns), first.stride};
  if (apart % first.stride == 0)
    return {first.data, static_cast<int>((groups - 1) * apart / first.stride + first.rows), first.columns,
            first.stride};
  const int64_t size = (first.rows - 1) * first.stride + columns;
  return {first.data, 1, static_cast<int>(size), size};
}

View row_of(float* data, int size) { return {data, 1, size, size}; }

void list(Matmul& op, Operands& all) {
  all.reads(op.a.data, op.b.data, op.bias);
  all.writes(op.c.data, destination_of(op));
  all.writes(op.column_sums);
}

void list_inputs(Lstm& op, Operands& all) {
  all.reads(op.x.data, op.input_weights.data, op.recurrent_weights.data, op.bias.data, op.saved);
  if (op.saved != nullptr) all.private_results.push_back(row_of(op.saved, kSavedPerUnit * op.y.size()));
}

void list(Lstm& op, Operands& all) {
  list_inputs(op, all);
  all.writes(op.y);
}

void list(LstmGradient& op, Operands& all) {
  list_inputs(op.forward, all);
  all.reads(op.forward.y.data, op.dy.data);
  for (Output* out : {&op.dx, &op.d_input_weights, &op.d_recurrent_weights, &op.d_bias}) all.writes(*out);
}

void list(BatchNorm& op, Operands& all) {
  all.reads(op.x.data, op.residual.data, op.scale, op.shift, op.mean, op.inverse_deviation);
  all.writes(op.y);
  for (float** running : {&op.running_mean, &op.running_variance})
    all.writes(*running, op.training ? row_of(*running, op.x.columns) : View{});
}

void list(BatchNormGradient& op, Operands& all) {
  list(op.forward, all);
  all.results.clear();
  all.reads(op.dy.data);
  for (Output* out : {&op.dx, &op.d_residual, &op.d_scale, &op.d_shift}) all.writes(*out);
}

void list(Elementwise& op, Operands& all) {
  all.reads(op.a.data, op.b.data);
  all.writes(op.out);
}

void list(Noise& op, Operands& all) {
  all.reads(op.x.data, op.step);
  all.writes(op.out);
}

void list(Loss& op, Operands& all) {
  all.reads(op.prediction.data, op.target.data);
  all.writes(op.mean, row_of(op.mean, 1));
  all.writes(op.count, row_of(op.count, 1));
}

void list(LossGradient& op, Operands& all) {
  list(op.forward, all);
  all.results.clear();
  all.reads(op.d_mean);
  all.writes(op.d_prediction);
}

void list(Gather& op, Operands& all) {
  all.reads(op.series.data, op.starts, op.cursor);
  all.writes(op.out, op.destination());
}

void list(Advance& op, Operands& all) { all.reads(op.progress, op.loss, op.count); }

void list(Update& op, Operands& all) {
  all.reads(op.progress, op.gradients);
  all.writes(op.weights, row_of(op.weights, op.size));
  all.writes(op.first_moments, row_of(op.first_moments, op.size));
  all.writes(op.second_moments, row_of(op.second_moments, op.size));
}

void list(Join& /*op*/, Operands& /*all*/) {}

}  // namespace

bool overlap(const View& a, const View& b) {
  if (!a || !b) return false;
  const auto first = [](const View& view) { return reinterpret_cast<intptr_t>(view.data) / intptr_t{sizeof(float)}; };
  const auto end = [&](const View& view) { return first(view) + (view.rows - 1) * view.stride + view.columns; };
  if (end(a) <= first(b) || end(b) <= first(a)) return false;
  if (a.stride != b.stride || a.stride == 0) return true;
  const int64_t column = ((first(b) - first(a)) % a.stride + a.stride) % a.stride;  // b's first, counted from a's.
  return column < a.columns || column + b.columns > a.stride;
}

View source_of(const Windows& windows, int groups) {
  return all_groups(
      {const_cast<float*>(windows.data), windows.batch * windows.in_steps, windows.channels, windows.row_stride},
      groups, windows.group_stride);
}

View destination_of(const Matmul& op) { return all_groups(op.c, op.groups, op.c_group_stride); }

Precision* precision_of(Kernel& kernel) {
  if (auto* op = std::get_if<Matmul>(&kernel)) return &op->precision;
  if (auto* op = std::get_if<Lstm>(&kernel)) return &op->precision;
  if (auto* op = std::get_if<LstmGradient>(&kernel)) return &op->forward.precision;
  return nullptr;
}

Operands::Operands(Kernel& kernel) {
  std::visit([this](auto& op) { list(op, *this); }, kernel);
}

}  // namespace wattsplit
