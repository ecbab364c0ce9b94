#include "kernels/lstm.h"

#include <numeric>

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

/// How a group's sequences are dealt into bundles, and its bundles into parts. A part is a task, with its own sum of
/// weight gradients. If a backward pass follows, the deal depends on the shape alone, so that each sum's order does
/// too.
struct Deal {
  int bundles;
  int parts;

  Deal(const Lstm& op, int threads, int most_parts) : bundles(ceil_div(op.batch, kBundle)) {
    if (op.saved == nullptr) {
      bundles = std::min(op.batch, round_up(bundles, threads / std::gcd(threads, op.groups)));
    } else if (op.groups * bundles % 2 == 1 && op.batch >= kBundle / 2) {
      ++bundles;
    }
    parts = std::min(bundles, most_parts);
  }
  int first_bundle(int part) const { return part * bundles / parts; }
};

struct Bundle {
  int group;
  int first;
  int size;

  Bundle(const Lstm& op, const Deal& deal, int group_index, int64_t index)
      : group(group_index),
        first(index * op.batch / deal.bundles),
        size((index + 1) * op.batch / deal.bundles - first) {}

  /// The rows of x, y or their gradients that the bundle's sequences visit in a turn.
  View rows(const Lstm& op, const View& view, int turn) const {
    return {&view.at(int64_t{first} * op.steps + op.time(group, turn), 0), size, view.columns, op.steps * view.stride};
  }

  /// The rows that sequence `i` visits in `turns` turns, from `turn` on and counting by `way`, which is 1 or -1.
  View path(const Lstm& op, const View& view, int i, int turn, int turns, int way) const {
    const int64_t stride = (op.time(group, way) - op.time(group, 0)) * view.stride;
    return {&rows(op, view, turn).at(i, 0), turns, view.columns, stride};
  }

  /// The rows of sequence `i` in a block of (turn, sequence) rows.
  View within(const View& block, int i, int turns) const {
    return {&block.at(i, 0), turns, block.columns, size * block.stride};
  }
  View of_turn(const View& block, int n) const { return block.row_range(n * size, size); }

  /// Saved values lie in the order of use, to stream well: [turn, vector of units, sequence, kSavedPerUnit, lane].
  float* saved(const Lstm& op, int turn) const {
    return op.saved + ((int64_t{group} * op.batch + first) * op.steps + turn * size) * kSavedPerUnit * op.hidden;
  }

  /// Starts loading the rows of a turn to come. They lie far apart, in more streams than the processor follows.
  void prefetch(const Lstm& op, const View& view, int turn) const {
    if (turn < 0 || turn >= op.steps || size < 4) return;
    const View coming = rows(op, view, turn);
    for (int j = 0; j < view.columns + 15; j += 16) {
      const float* line = coming.data + std::min(j, view.columns - 1);
      for (int i = 0; i < size; ++i, line += coming.stride) {
        __builtin_prefetch(line, 0, 2);
        asm volatile("");  // Or GCC drops the loop, as having no effect.
      }
    }
  }

  Upcoming upcoming_saved(const Lstm& op, int turn) const {
    Upcoming upcoming;
    if (op.saved != nullptr && turn >= 0) upcoming.add({saved(op, turn), 1, size * kSavedPerUnit * op.hidden});
    return upcoming;
  }
};

int threads_for(const Workers& workers, const Lstm& op) {
  return workers.threads_for(op.y.size() * (op.inputs + op.hidden + 32) / 8);  // A cell costs about 32 inputs' worth.
}

/// One turn of a bundle: from the gates z before their activations, updates c and writes h. It is two loops because
/// one would be so long a chain of dependent operations that the processor could not overlap its rounds.
template <bool Save>
HWY_INLINE void advance_cells(const View z, const View c, const View h, float* saved) {
  const int hidden = h.columns, rows = h.rows;
  for_each_vector(hidden, [&](int u, int count) {
    for (int row = 0; row < rows; ++row) {
      const auto gate = [&](int n) { return load(&z.at(row, n * hidden + u)); };
      const Vector i = sigmoid(gate(0)), f = sigmoid(gate(1)), g = tanh(gate(2));
      const Vector kept = f * load(&c.at(row, u));
      const Vector added = i * g;
      store(kept + added, &c.at(row, u));
      if constexpr (Save) {
        float* own = saved + kSavedPerUnit * (u * rows + row * count);
        store(hn::NegMulAdd(added, i, added), own + gate_slopes * count, count);
        store(hn::NegMulAdd(kept, f, kept), own + (gate_slopes + 1) * count, count);
        store(hn::NegMulAdd(added, g, i), own + (gate_slopes + 2) * count, count);
        store(f, own + forget_gate * count, count);
      }
    }
  });
  for_each_vector(hidden, [&](int u, int count) {
    for (int row = 0; row < rows; ++row) {
      const Vector o = sigmoid(load(&z.at(row, 3 * hidden + u), count));
      const Vector tanh_c = tanh(load(&c.at(row, u)));
      const Vector output = o * tanh_c;
      store(output, &h.at(row, u));
      if constexpr (Save) {
        float* own = saved + kSavedPerUnit * (u * rows + row * count);
        store(hn::NegMulAdd(output, o, output), own + (gate_slopes + 3) * count, count);
        store(hn::NegMulAdd(output, tanh_c, o), own + cell_slope * count, count);
      }
    }
  });
}

/// c = start + a · b, summed backwards at every other turn. A turn then begins with the weights that the last one ended
/// with, which are still in the cache even if the whole of them does not fit.
HWY_INLINE void multiply_to_and_fro(int turn, const View& a, const Right& b, const Start& start, const View& c,
                                    Upcoming upcoming) {
  const int way = turn % 2 == 0 ? 1 : -1, first = way > 0 ? 0 : a.columns - 1;
  multiply({a.data + first, a.columns, a.stride, way}, {b.at(first, 0), way * b.row_stride, b.panel_stride}, start, c,
           &upcoming);
}

/// Weights as a right operand: packed, unless they are small, aligned and used too little for that to pay.
Right as_operand(const View& weights, int64_t uses, float* buffer) {
  if (uses <= kBlockRows && weights.columns % 16 == 0 && weights.size() <= 20'000)
    return {weights.data, weights.stride};
  const Right packed = Right::packed(buffer, weights.rows);
  pack(weights, packed);
  return packed;
}

void run_part(const Lstm& op, const Deal& deal, int group, int part, Scratch& scratch) {
  const int hidden = op.hidden, gates = 4 * hidden;
  const auto [w_data, r_data, x_data, z_data, h_data, c_data] = scratch.take(
      Right::packed_size(op.inputs, gates), Right::packed_size(hidden, gates), kBlockRows * padded(op.inputs),
      kBlockRows * padded(gates) + kLanes, kBlockRows * padded(hidden), kBundle * padded(hidden));
  const int64_t uses = int64_t{op.batch} * op.steps / deal.parts;
  const Right w = as_operand(op.input_weights.row_range(group * op.inputs, op.inputs), uses, w_data);
  const Right r = as_operand(op.recurrent_weights.row_range(group * hidden, hidden), uses, r_data);
  const View x = op.x.slice(op.first_input(group), op.inputs), y = op.y.slice(group * hidden, hidden);
  const View inputs{x_data, kBlockRows, op.inputs, padded(op.inputs)}, z{z_data, kBlockRows, gates, padded(gates)};
  const View outputs{h_data, kBlockRows, hidden, padded(hidden)};

  for (int index = deal.first_bundle(part); index < deal.first_bundle(part + 1); ++index) {
    const Bundle bundle(op, deal, group, index);
    const View c{c_data, bundle.size, hidden, padded(hidden)};
    View h;
    const int block_turns = kBlockRows / bundle.size;
    fill(0, bundle.size * padded(hidden), c.data);
    for (int first = 0; first < op.steps; first += block_turns) {
      const int turns = std::min(block_turns, op.steps - first);
      for (int i = 0; i < bundle.size; ++i)
        put_rows(bundle.path(op, x, i, first, turns, 1), {bundle.within(inputs, i, turns)});
      multiply({inputs.data, op.inputs, inputs.stride}, w, {&op.bias.at(group, 0)},
               z.row_range(0, turns * bundle.size));
      for (int turn = first; turn < first + turns; ++turn) {
        const View now = bundle.of_turn(z, turn - first);
        bundle.prefetch(op, y, turn);
        bundle.prefetch(op, x, turn + block_turns);
        if (turn > 0) multiply_to_and_fro(turn, h, r, {now.data, now.stride}, now, bundle.upcoming_saved(op, turn));
        h = bundle.of_turn(outputs, turn - first);
        op.saved != nullptr ? advance_cells<true>(now, c, h, bundle.saved(op, turn))
                            : advance_cells<false>(now, c, h, nullptr);
      }
      // Not at each turn, since the ends of a row of y share their cache lines with another thread's group.
      for (int i = 0; i < bundle.size; ++i)
        put_rows(bundle.within(outputs, i, turns), {bundle.path(op, y, i, first, turns, 1)});
    }
  }
}

void lstm(Workers& workers, const Lstm& op) {
  const int threads = threads_for(workers, op);
  // If they can be even, there is a part for each thread, which so keeps its sequences from one kernel to the next.
  Deal deal(op, threads, threads);
  if (deal.bundles % threads != 0) deal = {op, threads, threads / std::gcd(threads, op.groups)};
  workers.for_each(op.groups * deal.parts, threads, [&](int task, Scratch& scratch) {
    run_part(op, deal, task % op.groups, task / op.groups, scratch);
  });
}

/// One turn of a bundle backwards: writes dz, and leaves in dc what the turn before inherits.
HWY_INLINE void reverse_cells(const float* saved, const View dy, const View recurrent_dh, const View dc,
                              const View dz) {
  const int hidden = dy.columns;
  for_each_vector(hidden, [&](int u, int count) {
    for (int row = 0; row < dy.rows; ++row, saved += kSavedPerUnit * count) {
      const auto slope = [&](int n) { return load(saved + n * count, count); };
      const Vector dh = load(&dy.at(row, u), count) + load(&recurrent_dh.at(row, u), count);
      const Vector d_cell = hn::MulAdd(dh, slope(cell_slope), load(&dc.at(row, u)));
      store(d_cell * slope(forget_gate), &dc.at(row, u));
#pragma GCC unroll 4
      for (int n = 0; n < 4; ++n)
        store((n < 3 ? d_cell : dh) * slope(gate_slopes + n), &dz.at(row, n * hidden + u), count);
    }
  });
}

/// With the weights stacked as [R; W; bias] and a step's inputs as [h_{t-1} x 1], two products do everything:
///
///     [dh_{t-1} dx] = dz [R; W]ᵀ            the panels that hold dh at each turn, and the others once a block
///     d[R; W; bias] += [h_{t-1} x 1]ᵀ dz    once a block, while dz is still in the cache
void backpropagate_part(const LstmGradient& op, const Deal& deal, int group, int part, const View& d_weights,
                        const Output& dx, Scratch& scratch) {
  const Lstm& lstm = op.forward;
  const int hidden = lstm.hidden, gates = 4 * hidden, stacked = d_weights.rows;
  const int passed_back = hidden + (dx ? lstm.inputs : 0);
  const int urgent = std::min(passed_back, round_up(hidden, kPanelWidth));
  const auto [weights_data, dz_data, inputs_data, back_data, zeros, dc_data] =
      scratch.take(Right::packed_size(gates, passed_back), kBlockRows * padded(gates), kBlockRows * padded(stacked),
                   kBlockRows * padded(passed_back), hidden, kBundle * padded(hidden));
  const Right weights = Right::packed(weights_data, gates);
  const auto weight_row = [&](int n) {
    return n < hidden ? &lstm.recurrent_weights.at(group * hidden + n, 0)
                      : &lstm.input_weights.at(group * lstm.inputs + n - hidden, 0);
  };
  pack_transposed(weight_row, passed_back, gates, weights);
  const View x = lstm.x.slice(lstm.first_input(group), lstm.inputs), y = lstm.y.slice(group * hidden, hidden);
  const View dy = op.dy.slice(group * hidden, hidden);
  const View dz{dz_data, kBlockRows, gates, padded(gates)}, inputs{inputs_data, kBlockRows, stacked, padded(stacked)};
  const View back{back_data, kBlockRows, passed_back, padded(passed_back)};
  fill(0, hidden, zeros);
  for (int i = 0; i < kBlockRows; ++i) inputs.at(i, stacked - 1) = 1;

  Start so_far;
  for (int index = deal.first_bundle(part); index < deal.first_bundle(part + 1); ++index) {
    const Bundle bundle(lstm, deal, group, index);
    const int block_turns = kBlockRows / bundle.size;
    const View dc{dc_data, bundle.size, hidden, padded(hidden)};
    View dh{zeros, bundle.size, hidden, 0};
    fill(0, bundle.size * padded(hidden), dc.data);
    for (int last = lstm.steps - 1; last >= 0; last -= block_turns) {
      const int turns = std::min(block_turns, last + 1), rows = turns * bundle.size;
      for (int n = 0, turn = last; n < turns; ++n, --turn) {
        reverse_cells(bundle.saved(lstm, turn), bundle.rows(lstm, dy, turn), dh, dc, bundle.of_turn(dz, n));
        bundle.prefetch(lstm, dy, turn - 1);
        bundle.prefetch(lstm, y, turn - 1);
        bundle.prefetch(lstm, x, turn);
        if (dx) bundle.prefetch(lstm, dx, turn);
        dh = bundle.of_turn(back, n).slice(0, urgent);
        multiply_to_and_fro(turn, bundle.of_turn(dz, n), weights, {}, dh, bundle.upcoming_saved(lstm, turn - 1));
      }
      multiply({dz.data, gates, dz.stride}, weights.from(0, urgent), {},
               back.row_range(0, rows).slice(urgent, passed_back - urgent));
      for (int i = 0; i < bundle.size; ++i) {
        const View own = bundle.within(inputs, i, turns);
        if (last > 0) put_rows(bundle.path(lstm, y, i, last - 1, std::min(turns, last), -1), {own});
        if (turns > last) fill(0, hidden, &own.at(last, 0));  // The state before the first turn.
        put_rows(bundle.path(lstm, x, i, last, turns, -1), {own.slice(hidden, lstm.inputs)});
        if (!dx) continue;
        put_rows(bundle.within(back, i, turns).slice(hidden, lstm.inputs),
                 {bundle.path(lstm, dx, i, last, turns, -1), dx.write});
      }
      multiply({inputs.data, rows, 1, inputs.stride}, {dz.data, dz.stride}, so_far, d_weights);
      so_far = {d_weights.data, d_weights.stride};
    }
  }
}

void lstm_gradient(Workers& workers, const LstmGradient& op) {
  const Lstm& lstm = op.forward;
  const int threads = threads_for(workers, lstm);
  const Deal deal(lstm, threads, 8);
  const int stacked = lstm.hidden + lstm.inputs + 1, gates = 4 * lstm.hidden;
  const int64_t part_size = int64_t{stacked} * padded(gates);
  // Groups that share their input each write their own dx, to be added up afterwards.
  const bool sum_dx = op.dx && lstm.shared_input && lstm.groups > 1;
  const auto buffers =
      workers.shared().take(lstm.groups * deal.parts * part_size, sum_dx ? lstm.groups * op.dx.size() : 0);
  const auto d_weights = [&](int task) { return View{buffers[0] + task * part_size, stacked, gates, padded(gates)}; };
  const auto dx = [&](int group) -> Output {
    if (sum_dx) return {{buffers[1] + group * op.dx.size(), op.dx.rows, lstm.inputs, lstm.inputs}};
    return {op.dx ? op.dx.slice(lstm.first_input(group), lstm.inputs) : View{}, op.dx.write};
  };

  workers.for_each(lstm.groups * deal.parts, threads, [&](int task, Scratch& scratch) {
    const int group = task % lstm.groups, part = task / lstm.groups;
    backpropagate_part(op, deal, group, part, d_weights(group * deal.parts + part), dx(group), scratch);
  });
  workers.for_each(lstm.groups, threads, [&](int group, Scratch&) {
    int top = 0;
    for (const Output& out : {op.d_recurrent_weights, op.d_input_weights, op.d_bias}) {
      const int rows = out.rows / lstm.groups;
      add_up(d_weights(group * deal.parts).row_range(top, rows), deal.parts, part_size,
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
