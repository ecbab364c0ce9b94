#include "kernels/lstm.h"

#include <vector>

#include "kernels/reference/backend.h"

namespace wattsplit::reference {
namespace {

/// What this back end saves for each element of y: the textbook quantities.
struct Cell {
  float i, f, g, o, c, previous_c;
};
static_assert(sizeof(Cell) == kSavedPerUnit * sizeof(float));

Cell& saved_cell(const Lstm& op, int row, int column) {
  return reinterpret_cast<Cell*>(op.saved)[row * op.y.columns + column];
}

void run_sequence(const Lstm& op, int group, int sequence) {
  const int hidden = op.hidden;
  std::vector<double> h(hidden);
  std::vector<double> c(hidden);
  std::vector<double> z(4 * hidden);  // The gates before their activations.
  for (int turn = 0; turn < op.steps; ++turn) {
    const int row = sequence * op.steps + op.time(group, turn);
    for (int n = 0; n < 4 * hidden; ++n) {
      z[n] = op.bias.at(group, n);
      for (int k = 0; k < op.inputs; ++k) {
        z[n] += double{op.x.at(row, op.first_input(group) + k)} * op.input_weights.at(group * op.inputs + k, n);
      }
      for (int k = 0; k < hidden; ++k) z[n] += h[k] * op.recurrent_weights.at(group * hidden + k, n);
    }
    for (int u = 0; u < hidden; ++u) {
      Cell cell{};
      cell.i = sigmoid(z[u]);
      cell.f = sigmoid(z[hidden + u]);
      cell.g = std::tanh(z[2 * hidden + u]);
      cell.o = sigmoid(z[3 * hidden + u]);
      cell.previous_c = c[u];
      cell.c = c[u] = cell.f * c[u] + cell.i * cell.g;
      op.y.at(row, group * hidden + u) = h[u] = cell.o * std::tanh(c[u]);
      if (op.saved != nullptr) saved_cell(op, row, group * hidden + u) = cell;
    }
  }
}

/// Adds one sequence's share to every gradient.
void backpropagate_sequence(const LstmGradient& op, int group, int sequence) {
  const Lstm& lstm = op.forward;
  const int hidden = lstm.hidden;
  std::vector<double> dh(hidden);  // What the following turn passes back.
  std::vector<double> dc(hidden);
  std::vector<double> dz(4 * hidden);
  for (int turn = lstm.steps - 1; turn >= 0; --turn) {
    const int row = sequence * lstm.steps + lstm.time(group, turn);
    const int previous_row = sequence * lstm.steps + lstm.time(group, turn - 1);
    for (int u = 0; u < hidden; ++u) {
      const auto [i, f, g, o, c, previous_c] = saved_cell(lstm, row, group * hidden + u);
      const double tanh_c = std::tanh(double{c});
      dh[u] += op.dy.at(row, group * hidden + u);
      dc[u] += dh[u] * o * (1 - tanh_c * tanh_c);
      dz[u] = dc[u] * g * i * (1 - i);
      dz[hidden + u] = dc[u] * previous_c * f * (1 - f);
      dz[2 * hidden + u] = dc[u] * i * (1 - g * g);
      dz[3 * hidden + u] = dh[u] * tanh_c * o * (1 - o);
      dc[u] *= f;
      dh[u] = 0;
    }
    for (int n = 0; n < 4 * hidden; ++n) {
      op.d_bias.at(group, n) += dz[n];
      for (int k = 0; k < lstm.inputs; ++k) {
        const int column = lstm.first_input(group) + k;
        op.d_input_weights.at(group * lstm.inputs + k, n) += lstm.x.at(row, column) * dz[n];
        if (op.dx) op.dx.at(row, column) += lstm.input_weights.at(group * lstm.inputs + k, n) * dz[n];
      }
      for (int k = 0; turn > 0 && k < hidden; ++k) {
        op.d_recurrent_weights.at(group * hidden + k, n) += lstm.y.at(previous_row, group * hidden + k) * dz[n];
        dh[k] += lstm.recurrent_weights.at(group * hidden + k, n) * dz[n];
      }
    }
  }
}

}  // namespace

template <>
void run(const Lstm& op) {
  for (int group = 0; group < op.groups; ++group) {
    for (int sequence = 0; sequence < op.batch; ++sequence) run_sequence(op, group, sequence);
  }
}

template <>
void run(const LstmGradient& op) {
  for (const Output& out : {op.dx, op.d_input_weights, op.d_recurrent_weights, op.d_bias}) {
    if (!out || out.write == Write::accumulate) continue;
    for (int i = 0; i < out.size(); ++i) out.at(i / out.columns, i % out.columns) = 0;
  }
  for (int group = 0; group < op.forward.groups; ++group) {
    for (int sequence = 0; sequence < op.forward.batch; ++sequence) backpropagate_sequence(op, group, sequence);
  }
}

}  // namespace wattsplit::reference
