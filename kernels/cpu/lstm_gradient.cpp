// With the weights stacked as [R; W; bias] and a step's inputs as [h_{t-1} x 1], two products do everything:
//
//     [dh_{t-1} dx] = dz [R; W]ᵀ            the panels that hold dh at each turn, and the others once a block
//     d[R; W; bias] += [h_{t-1} x 1]ᵀ dz    once a block, while dz is still in the cache

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/lstm_gradient.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/bundles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

/// One turn of a bundle backwards: writes dz, and leaves in dc what the turn before inherits.
HWY_NOINLINE void reverse_cells(const float* saved, const View dy, const View recurrent_dh, const View dc,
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

/// One thread's work on one group: its weights, transposed, and room for a block of rows.
class GroupGradient {
 public:
  GroupGradient(const LstmGradient& op, int group, const Output& dx, const Products& products, Scratch& scratch)
      : lstm_(op.forward),
        products_(products),
        x_(lstm_.x.slice(lstm_.first_input(group), lstm_.inputs)),
        y_(lstm_.y.slice(group * lstm_.hidden, lstm_.hidden)),
        dy_(op.dy.slice(group * lstm_.hidden, lstm_.hidden)),
        dx_(dx) {
    const int hidden = lstm_.hidden, gates = 4 * hidden, stacked = hidden + lstm_.inputs + 1;
    const int passed_back = hidden + (dx ? lstm_.inputs : 0);
    const auto [weights, dz, inputs, back, zeros, dc] =
        scratch.take(Right::packed_size(gates, passed_back), kBundleRows * padded(gates), kBundleRows * padded(stacked),
                     kBundleRows * padded(passed_back), hidden, kBundle * padded(hidden));
    weights_ = Right::packed(weights, gates);
    dz_ = padded_view(dz, kBundleRows, gates);
    inputs_ = padded_view(inputs, kBundleRows, stacked);
    back_ = padded_view(back, kBundleRows, passed_back);
    dc_ = padded_view(dc, kBundle, hidden);
    zeros_ = {zeros, kBundle, hidden, 0};
    const auto weight_row = [&](int n) {
      return n < hidden ? &lstm_.recurrent_weights.at(group * hidden + n, 0)
                        : &lstm_.input_weights.at(group * lstm_.inputs + n - hidden, 0);
    };
    pack_transposed(weight_row, passed_back, gates, weights_);
    weights_ = in_precision(lstm_.precision, weights_, gates, passed_back);
    fill(0, hidden, zeros);
    for (int i = 0; i < kBundleRows; ++i) inputs_.at(i, stacked - 1) = 1;
  }

  /// Takes a bundle from its last turn to its first. Its weights' gradient goes to `d_weights`.
  void backpropagate(const Bundle& bundle, Output d_weights) const {
    const int block_turns = bundle.turns_in_a_block();
    const int urgent = std::min(back_.columns, round_up(lstm_.hidden, kPanelWidth));
    fill(0, bundle.size() * padded(lstm_.hidden), dc_.data);
    View dh = zeros_;
    Upcoming upcoming;
    for (int last = lstm_.steps - 1; last >= 0; last -= block_turns) {
      const int turns = std::min(block_turns, last + 1), rows = turns * bundle.size(), first = last + 1 - turns;
      upcoming.clear();
      for (int n = 0, turn = last; n < turns; ++n, --turn) {
        const View dz = bundle.of_turn(dz_, n);
        reverse_cells(bundle.saved(turn).data, bundle.rows(dy_, turn), dh, dc_, dz);
        if (turn > 0) upcoming.add(bundle.saved(turn - 1));
        // Nothing needs dh from before the first turn, but its last panel may hold some of dx.
        const int left = turn > 0 ? 0 : lstm_.hidden / kPanelWidth * kPanelWidth;
        dh = bundle.of_turn(back_, n).slice(left, urgent - left);
        products_.multiply_to_and_fro(turn, dz, weights_.from(0, left), {}, dh, upcoming);
      }
      upcoming.clear();
      if (dx_) bundle.expect(dx_, first, last + 1, upcoming);
      products_.multiply({dz_.data, dz_.columns, dz_.stride}, weights_.from(0, urgent), {},
                         back_.row_range(0, rows).slice(urgent, back_.columns - urgent), upcoming);
      exchange_rows(bundle, last, turns);
      upcoming.clear();
      bundle.expect(dy_, first - turns, first, upcoming);
      bundle.expect(y_, first - turns - 1, first - 1, upcoming);
      bundle.expect(x_, first - turns, first, upcoming);
      products_.multiply({inputs_.data, rows, 1, inputs_.stride},
                         in_precision(lstm_.precision, {dz_.data, dz_.stride}, rows, dz_.columns), Start::of(d_weights),
                         d_weights, upcoming);
      d_weights.write = Write::accumulate;
    }
  }

 private:
  /// Brings in a block's [h_{t-1} x], and sends out its dx.
  void exchange_rows(const Bundle& bundle, int last, int turns) const {
    const int hidden = lstm_.hidden;
    for (int i = 0; i < bundle.size(); ++i) {
      const View own = bundle.within(inputs_, i, turns);
      if (last > 0) put_rows(bundle.path(y_, i, last - 1, std::min(turns, last), -1), {own});
      if (turns > last) fill(0, hidden, &own.at(last, 0));  // The state before the first turn.
      put_rows(bundle.path(x_, i, last, turns, -1), {own.slice(hidden, lstm_.inputs)});
      if (!dx_) continue;
      put_rows(bundle.within(back_, i, turns).slice(hidden, lstm_.inputs),
               {bundle.path(dx_, i, last, turns, -1), dx_.write});
    }
  }

  Lstm lstm_;
  Products products_;
  View x_, y_, dy_;
  Output dx_;
  Right weights_{};
  View dz_, inputs_, back_, dc_, zeros_;
};

void lstm_gradient(Workers& workers, const LstmGradient& op) {
  const Lstm& lstm = op.forward;
  // A group's bundles are dealt into parts, each with its own sum of weight gradients.
  const int bundles = bundles_in_training(lstm), parts = std::min(bundles, 8);
  const Products products(workers, lstm, lstm.groups * parts);
  const int threads = threads_for(workers, lstm), side_by_side = products.divided() ? 1 : threads;
  // If the parts divide evenly, a thread takes its own through one group after another. Groups that share their input
  // can then add to dx in turn. Otherwise each after the first has a dx of its own, to be added afterwards.
  const bool in_turn = parts % side_by_side == 0;
  const int spans = in_turn ? side_by_side : parts;
  const int set_aside = op.dx && lstm.shared_input && !in_turn ? lstm.groups - 1 : 0;

  const int stacked = lstm.hidden + lstm.inputs + 1, gates = 4 * lstm.hidden;
  const int64_t part_size = int64_t{stacked} * padded(gates);
  const auto buffers = workers.shared().take(lstm.groups * parts * part_size, set_aside * op.dx.size());
  const auto d_weights = [&](int group, int part) {
    return padded_view(buffers[0] + (group * parts + part) * part_size, stacked, gates);
  };
  const auto dx = [&](int group) -> Output {
    if (!op.dx) return {};
    if (!lstm.shared_input || group == 0) return {op.dx.slice(lstm.first_input(group), lstm.inputs), op.dx.write};
    if (in_turn) return {op.dx, Write::accumulate};
    return {{buffers[1] + (group - 1) * op.dx.size(), op.dx.rows, lstm.inputs, lstm.inputs}};
  };

  workers.for_each(lstm.groups * spans, side_by_side, [&](int task, Scratch& scratch) {
    const int group = task % lstm.groups, span = task / lstm.groups;
    const GroupGradient gradient(op, group, dx(group), products, scratch);
    for (int part = span * parts / spans; part < (span + 1) * parts / spans; ++part) {
      Output sum{d_weights(group, part)};
      for (int index = part * bundles / parts; index < (part + 1) * bundles / parts; ++index) {
        gradient.backpropagate(Bundle(lstm, group, index, bundles), sum);
        sum.write = Write::accumulate;
      }
    }
  });
  workers.for_each(threads, threads, [&](int64_t band, Scratch&) {
    int top = 0;
    for (const Output& out : {op.d_recurrent_weights, op.d_input_weights, op.d_bias}) {
      const int rows = out.rows / lstm.groups;
      for (int64_t i = band * out.rows / threads; i < (band + 1) * out.rows / threads; ++i) {
        const int row = static_cast<int>(i);
        add_up(d_weights(row / rows, 0).row_range(top + row % rows, 1), parts, part_size,
               {out.row_range(row, 1), out.write});
      }
      top += rows;
    }
  });
  workers.for_each(set_aside > 0 ? lstm.batch : 0, threads, [&](int sequence, Scratch&) {
    const auto rows = [&](const View& view) { return view.row_range(sequence * lstm.steps, lstm.steps); };
    for (int group = 1; group < lstm.groups; ++group) put_rows(rows(dx(group)), {rows(op.dx), Write::accumulate});
  });
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wattsplit::cpu {
WATTSPLIT_DISPATCH(LstmGradient, lstm_gradient)
}  // namespace wattsplit::cpu
#endif
