#include <numeric>

#include "kernels/cpu/compiled.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/lstm.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/bundles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

/// One group's weights as right operands. Since σ(z) = 1 / (1 + 2^(-z log₂e)) and tanh z = 2σ(2z) - 1, they are scaled
/// so that the products give those exponents.
struct GateWeights {
  float* bias;
  Right input;
  Right recurrent;

  static int64_t size(const Lstm& op) { return Right::packed_size(1 + op.inputs + op.hidden, 4 * op.hidden); }

  GateWeights(const Lstm& op, float* memory)
      : bias(memory),
        input(Right::packed(bias + Right::packed_size(1, 4 * op.hidden), op.inputs).as(op.precision)),
        recurrent(
            Right::packed(input.data + Right::packed_size(op.inputs, 4 * op.hidden), op.hidden).as(op.precision)) {}

  void pack_from(const Lstm& op, int group) const {
    float* factors = bias;  // Until they have served.
    fill(-kLog2E, static_cast<int>(input.data - bias), factors);
    fill(-2 * kLog2E, op.hidden, factors + 2 * op.hidden);
    const auto scaled = [factors](Vector weights, int column) { return weights * load(factors + column); };
    pack(op.input_weights.row_range(group * op.inputs, op.inputs), input, scaled);
    pack(op.recurrent_weights.row_range(group * op.hidden, op.hidden), recurrent, scaled);
    pack(op.bias.row_range(group, 1), Right::packed(bias, 1), scaled);
    in_precision(op.precision, input, op.inputs, 4 * op.hidden);
    in_precision(op.precision, recurrent, op.hidden, 4 * op.hidden);
  }
};

/// One turn of a bundle: from the gates' exponents z, updates c and writes h. It is two loops because one would be so
/// long a chain of dependent operations that the processor could not overlap its rounds.
///
/// With D = 1 + 2^z, a sigmoid is 1 / D and a tanh is (2 - D) / D. So their product needs only one division.
template <bool Save>
HWY_INLINE void advance_cells(const View z, const View c, const View h, float* saved) {
  constexpr float kLargest = 60;  // So that the product of two powers is finite.
  const int hidden = h.columns;
  const auto for_each_cell = [&](const auto& body) {
    for_each_vector(hidden, [&](int u, int count) {
      for (int row = 0; row < h.rows; ++row) {
        const auto gate = [&](int n) { return load(&z.at(row, n * hidden + u)); };
        const auto save = [&](int what, Vector value) {
          if constexpr (Save) store(value, saved + kSavedPerUnit * (u * h.rows + row * count) + what * count, count);
        };
        body(gate, &c.at(row, u), &h.at(row, u), save);
      }
    });
  };
  for_each_cell([](const auto& gate, float* cell, float* /*output*/, const auto& save) {
    Vector d[] = {gate(0), gate(1), gate(2)};
    powers_of_two(d, 1, kLargest);
    const Vector f = splat(1) / d[1], kept = f * load(cell);
    const Vector both = splat(1) / (d[0] * d[2]), added = (splat(2) - d[2]) * both;
    const Vector i = both * d[2], g = added * d[0];
    store(hn::MulAdd(splat(2) - d[2], both, kept), cell);
    save(gate_slopes, hn::NegMulAdd(added, i, added));
    save(gate_slopes + 1, hn::NegMulAdd(kept, f, kept));
    save(gate_slopes + 2, hn::NegMulAdd(added, g, i));
    save(forget_gate, f);
  });
  for_each_cell([](const auto& gate, const float* cell, float* output, const auto& save) {
    Vector d[] = {gate(3), load(cell) * splat(-2 * kLog2E)};
    powers_of_two(d, 1, kLargest);
    const Vector both = splat(1) / (d[0] * d[1]), result = (splat(2) - d[1]) * both;
    const Vector o = both * d[1], tanh_c = result * d[0];
    store(result, output);
    save(gate_slopes + 3, hn::NegMulAdd(result, o, result));
    save(cell_slope, hn::NegMulAdd(result, tanh_c, o));
  });
}

/// A thread's room for a block of rows of x, of the gates and of h, and for a bundle's c.
struct Room {
  View inputs;
  View z;
  View outputs;
  View cells;
};

HWY_FLATTEN void run_bundle(const Lstm& op, int group, const Bundle& bundle, const GateWeights& weights,
                            const Products& products, const Room& room) {
  const View x = op.x.slice(op.first_input(group), op.inputs), y = op.y.slice(group * op.hidden, op.hidden);
  const int block_turns = bundle.turns_in_a_block();
  fill(0, bundle.size() * padded(op.hidden), room.cells.data);
  View h;
  Upcoming upcoming;
  for (int first = 0; first < op.steps; first += block_turns) {
    const int turns = std::min(block_turns, op.steps - first);
    const bool in_place = bundle.size() == 1;
    const View inputs = in_place ? bundle.path(x, 0, first, turns, 1) : room.inputs;
    for (int i = 0; !in_place && i < bundle.size(); ++i)
      put_rows(bundle.path(x, i, first, turns, 1), {bundle.within(inputs, i, turns)});
    upcoming.clear();
    bundle.expect(y, first, first + turns, upcoming);
    bundle.expect(x, first + turns, first + 2 * turns, upcoming);
    products.multiply({inputs.data, op.inputs, inputs.stride}, weights.input, {weights.bias},
                      room.z.row_range(0, turns * bundle.size()), upcoming);
    for (int turn = first; turn < first + turns; ++turn) {
      const View z = bundle.of_turn(room.z, turn - first);
      if (op.saved != nullptr) upcoming.add(bundle.saved(turn));
      if (turn > 0) products.multiply_to_and_fro(turn, h, weights.recurrent, {z.data, z.stride}, z, upcoming);
      h = bundle.of_turn(room.outputs, turn - first);
      op.saved != nullptr ? advance_cells<true>(z, room.cells, h, bundle.saved(turn).data)
                          : advance_cells<false>(z, room.cells, h, nullptr);
    }
    // Not at each turn, since the ends of a row of y share their cache lines with another thread's group.
    for (int i = 0; i < bundle.size(); ++i)
      put_rows(bundle.within(room.outputs, i, turns), {bundle.path(y, i, first, turns, 1)});
  }
}

void lstm(Workers& workers, const CompiledLstm& compiled) {
  const Lstm& op = compiled.lstm;
  const int hidden = op.hidden, gates = 4 * hidden;
  const int64_t weights_size = GateWeights::size(op);
  float* kept = compiled.packed_weights.get(op.groups * weights_size, [&](float* memory) {
    for (int group = 0; group < op.groups; ++group) GateWeights(op, memory + group * weights_size).pack_from(op, group);
  });

  // A task is one part of one group's bundles. If they can be even, there is a part for each thread, which so keeps its
  // sequences from one kernel to the next.
  const int threads = threads_for(workers, op), fewest_parts = threads / std::gcd(threads, op.groups);
  int bundles = op.saved != nullptr ? bundles_in_training(op) : ceil_div(op.batch, kBundle);
  const Products products(workers, op, op.groups * bundles);
  if (op.saved == nullptr && !products.divided()) bundles = std::min(op.batch, round_up(bundles, fewest_parts));
  const int parts = products.divided() ? 1 : bundles % threads == 0 ? threads : std::min(bundles, fewest_parts);

  workers.for_each(op.groups * parts, products.divided() ? 1 : threads, [&](int task, Scratch& scratch) {
    const int group = task % op.groups, part = task / op.groups;
    const auto [packed, x, z, h, c] =
        scratch.take(kept != nullptr ? 0 : weights_size, kBundleRows * padded(op.inputs),
                     kBundleRows * padded(gates) + kLanes, kBundleRows * padded(hidden), kBundle * padded(hidden));
    const Room room{padded_view(x, kBundleRows, op.inputs), padded_view(z, kBundleRows, gates),
                    padded_view(h, kBundleRows, hidden), padded_view(c, kBundle, hidden)};
    const GateWeights weights(op, kept != nullptr ? kept + group * weights_size : packed);
    if (kept == nullptr) weights.pack_from(op, group);
    for (int index = part * bundles / parts; index < (part + 1) * bundles / parts; ++index)
      run_bundle(op, group, Bundle(op, group, index, bundles), weights, products, room);
  });
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wattsplit::cpu {
WATTSPLIT_DISPATCH(CompiledLstm, lstm)
}  // namespace wattsplit::cpu
#endif
