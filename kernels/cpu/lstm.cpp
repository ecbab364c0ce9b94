#include "kernels/lstm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/lstm.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

// Sequences are independent, so a thread takes a bundle of them through all their steps and never meets another
// thread. Sixteen sequences are enough to make each step's product compute-bound, with the weights in L2.
constexpr int kBundle = 16;
// Products that need not wait for the recurrence are made for this many (turn, sequence) rows at once.
constexpr int kBlockRows = 128;

struct Bundle {
  int group;
  int first;
  int size;

  Bundle(const Lstm& op, int group_index, int index)
      : group(group_index), first(index * kBundle), size(std::min(kBundle, op.batch - first)) {}

  /// The row of x and y that sequence `i` of the bundle visits in a turn.
  int64_t row(const Lstm& op, int i, int turn) const { return int64_t{first + i} * op.steps + op.time(group, turn); }

  /// A bundle's saved values lie in the order of use, [turn, sequence, kSavedPerUnit, hidden], to stream well.
  float* saved(const Lstm& op, int i, int turn) const {
    return op.saved + ((int64_t{group} * op.batch + first) * op.steps + turn * size + i) * kSavedPerUnit * op.hidden;
  }

  /// Starts loading what sequence `i` will need of `view` in a turn to come. A bundle's rows lie far apart, in more
  /// streams than the processor's prefetcher follows.
  void prefetch(const Lstm& op, const View& view, int i, int turn) const {
    if (!view || turn < 0 || turn >= op.steps) return;
    const float* first_value = &view.at(row(op, i, turn), 0);
    Upcoming{first_value, first_value + view.columns + 15}.fetch(view.columns);
  }

  Upcoming all_saved(const Lstm& op, int turn) const {
    return op.saved != nullptr && turn >= 0 ? Upcoming{saved(op, 0, turn), saved(op, size, turn)} : Upcoming{};
  }
};

/// A group's bundles are dealt into parts, each a task with its own sum of weight gradients. Their number depends on
/// the shape alone, so that the order of every sum does too.
struct Parts {
  int bundles;
  int count;

  Parts(const Lstm& op, int most) : bundles(ceil_div(op.batch, kBundle)), count(std::min(bundles, most)) {}
  int first_bundle(int part) const { return part * bundles / count; }
};

int threads_for(const Workers& workers, const Lstm& op) {
  return workers.threads_for(op.y.size() * (op.inputs + op.hidden) / 8);
}

/// One step of one sequence: from the gates z before their activations, updates c and writes h.
template <bool Save>
HWY_INLINE void advance_cells(int hidden, const float* z, float* c, float* h, float* y, float* saved) {
  for_each_vector(hidden, [&](int u, int count) {
    const Vector i = sigmoid(load(z + u, count));
    const Vector f = sigmoid(load(z + hidden + u, count));
    const Vector g = tanh(load(z + 2 * hidden + u, count));
    const Vector o = sigmoid(load(z + 3 * hidden + u, count));
    const Vector kept = f * load(c + u);
    const Vector added = i * g;
    const Vector tanh_c = tanh(kept + added);
    const Vector output = o * tanh_c;
    store(kept + added, c + u);
    store(output, h + u);
    store(output, y + u, count);
    if constexpr (Save) {
      const Vector slopes[kSavedPerUnit] = {hn::NegMulAdd(added, i, added),
                                            hn::NegMulAdd(kept, f, kept),
                                            hn::NegMulAdd(added, g, i),
                                            hn::NegMulAdd(output, o, output),
                                            f,
                                            hn::NegMulAdd(output, tanh_c, o)};
#pragma GCC unroll 6
      for (int n = 0; n < kSavedPerUnit; ++n) store(slopes[n], saved + n * hidden + u, count);
    }
  });
}

void run_part(const Lstm& op, int group, int first_bundle, int end_bundle, Scratch& scratch) {
  const int hidden = op.hidden, gates = 4 * hidden;
  const auto [w_data, r_data, x, z_data, h, c] = scratch.take(
      Right::packed_size(op.inputs, gates), Right::packed_size(hidden, gates), kBlockRows * padded(op.inputs),
      kBlockRows * padded(gates), kBundle * padded(hidden), kBundle * padded(hidden));
  const Right w = Right::packed(w_data, op.inputs);
  const Right r = Right::packed(r_data, hidden);
  pack(op.input_weights.row_range(group * op.inputs, op.inputs), w);
  pack(op.recurrent_weights.row_range(group * hidden, hidden), r);
  const View z{z_data, kBlockRows, gates, padded(gates)};

  for (int index = first_bundle; index < end_bundle; ++index) {
    const Bundle bundle(op, group, index);
    const int block_turns = kBlockRows / bundle.size;
    fill(0, kBundle * padded(hidden), c);
    for (int turn = 0; turn < op.steps; ++turn) {
      if (turn % block_turns == 0) {
        const int rows = std::min(block_turns, op.steps - turn) * bundle.size;
        for (int n = 0; n < rows; ++n) {
          const int64_t row = bundle.row(op, n % bundle.size, turn + n / bundle.size);
          copy(&op.x.at(row, op.first_input(group)), op.inputs, x + n * padded(op.inputs));
        }
        multiply({x, padded(op.inputs)}, w, op.inputs, {&op.bias.at(group, 0)}, z.row_range(0, rows));
      }
      const View now = z.row_range(turn % block_turns * bundle.size, bundle.size);
      if (turn > 0) multiply({h, padded(hidden)}, r, hidden, {now.data, now.stride}, now, bundle.all_saved(op, turn));
      for (int i = 0; i < bundle.size; ++i) {
        float* y = &op.y.at(bundle.row(op, i, turn), group * hidden);
        bundle.prefetch(op, op.y.slice(group * hidden, hidden), i, turn + 2);
        bundle.prefetch(op, op.x.slice(op.first_input(group), op.inputs), i, turn + block_turns);
        const int state = i * padded(hidden);
        if (op.saved != nullptr) {
          advance_cells<true>(hidden, &now.at(i, 0), c + state, h + state, y, bundle.saved(op, i, turn));
        } else {
          advance_cells<false>(hidden, &now.at(i, 0), c + state, h + state, y, nullptr);
        }
      }
    }
  }
}

void lstm(Workers& workers, const Lstm& op) {
  const int threads = threads_for(workers, op);
  const Parts parts(op, threads);
  workers.for_each(op.groups * parts.count, threads, [&](int task, Scratch& scratch) {
    const int part = task % parts.count;
    run_part(op, task / parts.count, parts.first_bundle(part), parts.first_bundle(part + 1), scratch);
  });
}

/// One step of one sequence backwards: writes dz, and leaves in dc what the turn before inherits.
HWY_INLINE void reverse_cells(int hidden, const float* saved, const float* dy, const float* recurrent_dh, float* dc,
                              float* dz) {
  for_each_vector(hidden, [&](int u, int count) {
    const auto slope = [&](int n) { return load(saved + n * hidden + u, count); };
    const Vector dh = load(dy + u, count) + load(recurrent_dh + u, count);
    const Vector d_cell = hn::MulAdd(dh, slope(cell_slope), load(dc + u));
    store(d_cell * slope(forget_gate), dc + u);
#pragma GCC unroll 4
    for (int n = 0; n < 4; ++n) store((n < 3 ? d_cell : dh) * slope(gate_slopes + n), dz + n * hidden + u, count);
  });
}

/// With the weights stacked as [R; W; bias] and a step's inputs as [h_{t-1} x 1], two products do everything:
///
///     [dh_{t-1} dx] = dz [R; W]ᵀ        at each turn
///     d[R; W; bias] += [h_{t-1} x 1]ᵀ dz    once a block, while dz is still in the cache
void backpropagate_part(const LstmGradient& op, int group, int first_bundle, int end_bundle, const View& d_weights,
                        const Output& dx, Scratch& scratch) {
  const Lstm& lstm = op.forward;
  const int hidden = lstm.hidden, gates = 4 * hidden, stacked = d_weights.rows;
  const int passed_back = hidden + (dx ? lstm.inputs : 0);
  const auto [weights_data, dz, inputs, back_data, dc] =
      scratch.take(Right::packed_size(gates, passed_back), kBlockRows * padded(gates), kBlockRows * padded(stacked),
                   kBundle * padded(passed_back), kBundle * padded(hidden));
  const Right weights = Right::packed(weights_data, gates);
  const auto weight_row = [&](int n) {
    return n < hidden ? &lstm.recurrent_weights.at(group * hidden + n, 0)
                      : &lstm.input_weights.at(group * lstm.inputs + n - hidden, 0);
  };
  pack_transposed(weight_row, passed_back, gates, weights);

  int filled = 0;
  Start so_far;
  const auto add_block = [&, dz_block = dz, input_block = inputs] {
    multiply({input_block, 1, padded(stacked)}, {dz_block, padded(gates)}, filled, so_far, d_weights);
    so_far = {d_weights.data, d_weights.stride};
    filled = 0;
  };
  for (int index = first_bundle; index < end_bundle; ++index) {
    const Bundle bundle(lstm, group, index);
    const View back{back_data, bundle.size, passed_back, padded(passed_back)};
    fill(0, kBundle * padded(passed_back), back_data);
    fill(0, kBundle * padded(hidden), dc);
    for (int turn = lstm.steps - 1; turn >= 0; --turn) {
      if (filled + bundle.size > kBlockRows) add_block();
      for (int i = 0; i < bundle.size; ++i) {
        const int64_t row = bundle.row(lstm, i, turn);
        bundle.prefetch(lstm, op.dy.slice(group * hidden, hidden), i, turn - 2);
        bundle.prefetch(lstm, lstm.y.slice(group * hidden, hidden), i, turn - 3);
        bundle.prefetch(lstm, lstm.x.slice(lstm.first_input(group), lstm.inputs), i, turn - 2);
        bundle.prefetch(lstm, dx, i, turn - 2);
        reverse_cells(hidden, bundle.saved(lstm, i, turn), &op.dy.at(row, group * hidden), &back.at(i, 0),
                      dc + i * padded(hidden), dz + (filled + i) * padded(gates));
        float* input = inputs + (filled + i) * padded(stacked);
        turn > 0 ? copy(&lstm.y.at(bundle.row(lstm, i, turn - 1), group * hidden), hidden, input)
                 : fill(0, hidden, input);
        copy(&lstm.x.at(row, lstm.first_input(group)), lstm.inputs, input + hidden);
        input[stacked - 1] = 1;
      }
      multiply({dz + filled * padded(gates), padded(gates)}, weights, gates, {}, back,
               bundle.all_saved(lstm, turn - 1));
      filled += bundle.size;
      for (int i = 0; dx && i < bundle.size; ++i) {
        add_up(back.row_range(i, 1).slice(hidden, lstm.inputs), 1, 0,
               {dx.row_range(bundle.row(lstm, i, turn), 1), dx.write});
      }
    }
  }
  add_block();
}

void lstm_gradient(Workers& workers, const LstmGradient& op) {
  const Lstm& lstm = op.forward;
  const int threads = threads_for(workers, lstm);
  const Parts parts(lstm, 8);
  const int stacked = lstm.hidden + lstm.inputs + 1, gates = 4 * lstm.hidden;
  const int64_t part_size = int64_t{stacked} * padded(gates);
  // Groups that share their input each write their own dx, to be added up afterwards.
  const bool sum_dx = op.dx && lstm.shared_input && lstm.groups > 1;
  const auto buffers =
      workers.shared().take(lstm.groups * parts.count * part_size, sum_dx ? lstm.groups * op.dx.size() : 0);
  const auto d_weights = [&](int task) { return View{buffers[0] + task * part_size, stacked, gates, padded(gates)}; };
  const auto dx = [&](int group) -> Output {
    if (sum_dx) return {{buffers[1] + group * op.dx.size(), op.dx.rows, lstm.inputs, lstm.inputs}};
    return {op.dx ? op.dx.slice(lstm.first_input(group), lstm.inputs) : View{}, op.dx.write};
  };

  workers.for_each(lstm.groups * parts.count, threads, [&](int task, Scratch& scratch) {
    const int group = task / parts.count, part = task % parts.count;
    backpropagate_part(op, group, parts.first_bundle(part), parts.first_bundle(part + 1), d_weights(task), dx(group),
                       scratch);
  });
  workers.for_each(lstm.groups, threads, [&](int group, Scratch&) {
    int top = 0;
    for (const Output& out : {op.d_recurrent_weights, op.d_input_weights, op.d_bias}) {
      const int rows = out.rows / lstm.groups;
      add_up(d_weights(group * parts.count).row_range(top, rows), parts.count, part_size,
             {out.row_range(group * rows, rows), out.write});
      top += rows;
    }
  });
  workers.for_each(sum_dx ? lstm.batch : 0, threads, [&](int sequence, Scratch&) {
    add_up(dx(0).row_range(sequence * lstm.steps, lstm.steps), lstm.groups, op.dx.size(),
           {op.dx.row_range(sequence * lstm.steps, lstm.steps), op.dx.write});
  });
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wattsplit::cpu {
WATTSPLIT_DISPATCH(Lstm, lstm)
WATTSPLIT_DISPATCH(LstmGradient, lstm_gradient)
}  // namespace wattsplit::cpu
#endif
