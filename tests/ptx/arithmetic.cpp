// Integers are worked on in 64 bits and floats in double precision, so that one definition serves every width.

#include "tests/ptx/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "kernels/precision.h"

namespace wattsplit::ptx {
namespace {

double real_of(uint64_t bits, const Type& type) {
  return type.bits == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

/// `rounding` is 'n' for the nearest, 'm' for downwards and 'z' for towards zero.
uint64_t bits_of(double value, const Type& type, char rounding = 'n') {
  if (type.bits == 64) return std::bit_cast<uint64_t>(value);
  auto single = static_cast<float>(value);
  if (rounding == 'm' && single > value) single = std::nextafter(single, -INFINITY);
  if (rounding == 'z' && std::abs(single) > std::abs(value)) single = std::nextafter(single, 0.0F);
  return std::bit_cast<uint32_t>(single);
}

/// The first operand becomes function(the bits of the next four).
template <class Function>
Action on_bits(const Instruction& instruction, Function function) {
  std::array<int, 5> at{};
  std::ranges::copy(instruction.operands, at.begin());
  return [=](Register* r, uint32_t lanes) {
    for_each_lane(lanes, [&](int n) { r[at[0]][n] = function(r[at[1]][n], r[at[2]][n], r[at[3]][n], r[at[4]][n]); });
  };
}

template <class Function>
Action on_integers(const Instruction& instruction, Function function) {
  return on_bits(instruction,
                 [function, type = instruction.types.back()](uint64_t a, uint64_t b, uint64_t c, uint64_t) {
                   return function(integer_of(a, type), integer_of(b, type), c);
                 });
}

template <class Function>
Action on_reals(const Instruction& instruction, Function function) {
  const char rounding = instruction.has("rm") ? 'm' : instruction.has("rz") ? 'z' : 'n';
  return on_bits(instruction, [=, type = instruction.types.back()](uint64_t a, uint64_t b, uint64_t c, uint64_t) {
    return bits_of(function(real_of(a, type), real_of(b, type), real_of(c, type)), type, rounding);
  });
}

/// A comparison is the set of outcomes for which it holds: less, equal, greater and unordered, as bits 0 to 3.
Action comparison(const Instruction& instruction) {
  const std::map<std::string, int> outcomes{{"lt", 1}, {"eq", 2}, {"le", 3}, {"gt", 4},
                                            {"ne", 5}, {"ge", 6}, {"na", 8}};
  const std::string& word = instruction.words[0];
  const int holds = outcomes.at(word.substr(0, 2)) | (word.ends_with('u') ? 8 : 0);
  return on_bits(instruction, [holds, type = instruction.types.back()](uint64_t a, uint64_t b, uint64_t, uint64_t) {
    const std::partial_ordering order =
        type.kind == 'f'   ? real_of(a, type) <=> real_of(b, type)
        : type.kind == 's' ? integer_of(a, type) <=> integer_of(b, type)
                           : static_cast<uint64_t>(integer_of(a, type)) <=> static_cast<uint64_t>(integer_of(b, type));
    return holds >> (std::is_lt(order) ? 0 : std::is_eq(order) ? 1 : std::is_gt(order) ? 2 : 3) & 1;
  });
}

Action conversion(const Instruction& instruction) {
  if (instruction.has("bf16x2")) {
    return on_bits(instruction, [](uint64_t high, uint64_t low, uint64_t, uint64_t) {
      const auto half = [](uint64_t bits) {
        return bits_of(rounded(real_of(bits, {'f', 32}), Precision::bfloat16), {'f', 32}) >> 16;
      };
      return half(high) << 16 | half(low);
    });
  }
  const Type to = instruction.types.at(0), from = instruction.types.at(1);
  const bool nearest = instruction.has("rni"), cut = instruction.has("rzi"), saturate = instruction.has("sat");
  return on_bits(instruction, [=](uint64_t a, uint64_t, uint64_t, uint64_t) -> uint64_t {
    if (from.kind != 'f' && to.kind != 'f') return integer_of(a, from);
    double value = from.kind == 'f' ? real_of(a, from) : static_cast<double>(integer_of(a, from));
    value = nearest    ? std::nearbyint(value)
            : cut      ? std::trunc(value)
            : saturate ? std::fmin(std::fmax(value, 0), 1)
                       : value;
    return to.kind == 'f' ? bits_of(value, to) : std::abs(value) < 0x1p62 ? static_cast<int64_t>(value) : 0;
  });
}

Action real_action(const Instruction& i) {
  if (i.name == "add") return on_reals(i, [](double a, double b, double) { return a + b; });
  if (i.name == "sub") return on_reals(i, [](double a, double b, double) { return a - b; });
  if (i.name == "mul") return on_reals(i, [](double a, double b, double) { return a * b; });
  if (i.name == "fma") return on_reals(i, [](double a, double b, double c) { return a * b + c; });
  if (i.name == "div") return on_reals(i, [](double a, double b, double) { return a / b; });
  if (i.name == "min") return on_reals(i, [](double a, double b, double) { return std::fmin(a, b); });
  if (i.name == "max") return on_reals(i, [](double a, double b, double) { return std::fmax(a, b); });
  if (i.name == "neg") return on_reals(i, [](double a, double, double) { return -a; });
  if (i.name == "abs") return on_reals(i, [](double a, double, double) { return std::abs(a); });
  if (i.name == "rcp") return on_reals(i, [](double a, double, double) { return 1 / a; });
  if (i.name == "ex2") return on_reals(i, [](double a, double, double) { return std::exp2(a); });
  if (i.name == "sqrt") return on_reals(i, [](double a, double, double) { return std::sqrt(a); });
  if (i.name == "rsqrt") return on_reals(i, [](double a, double, double) { return 1 / std::sqrt(a); });
  return {};
}

Action integer_action(const Instruction& i) {
  using Bits = uint64_t;
  const int high = i.has("hi") ? i.types[0].bits : 0;
  const bool is_signed = i.types[0].kind == 's';
  if (i.name == "add") return on_integers(i, [](Bits a, Bits b, Bits) { return a + b; });
  if (i.name == "sub") return on_integers(i, [](Bits a, Bits b, Bits) { return a - b; });
  if (i.name == "mul" && high < 64) return on_integers(i, [=](Bits a, Bits b, Bits) { return a * b >> high; });
  if (i.name == "mad" && high == 0) return on_integers(i, [](Bits a, Bits b, Bits c) { return a * b + c; });
  if (i.name == "div") return on_integers(i, [](int64_t a, int64_t b, Bits) { return b == 0 ? -1 : a / b; });
  if (i.name == "rem") return on_integers(i, [](int64_t a, int64_t b, Bits) { return b == 0 ? -1 : a % b; });
  if (i.name == "min") return on_integers(i, [](int64_t a, int64_t b, Bits) { return std::min(a, b); });
  if (i.name == "max") return on_integers(i, [](int64_t a, int64_t b, Bits) { return std::max(a, b); });
  if (i.name == "neg") return on_integers(i, [](Bits a, Bits, Bits) { return -a; });
  if (i.name == "not") return on_integers(i, [](Bits a, Bits, Bits) { return ~a; });
  if (i.name == "and") return on_integers(i, [](Bits a, Bits b, Bits) { return a & b; });
  if (i.name == "or") return on_integers(i, [](Bits a, Bits b, Bits) { return a | b; });
  if (i.name == "xor") return on_integers(i, [](Bits a, Bits b, Bits) { return a ^ b; });
  if (i.name == "shl") return on_integers(i, [](Bits a, uint32_t by, Bits) { return by > 63 ? 0 : a << by; });
  if (i.name == "shr") {
    return on_integers(i, [=](int64_t a, uint32_t by, Bits) -> Bits {
      return is_signed ? a >> std::min(by, 63U) : by > 63 ? 0 : static_cast<Bits>(a) >> by;
    });
  }
  if (i.name == "shf" && i.has("l") && i.has("wrap"))
    return on_integers(i, [](Bits low, Bits upper, Bits by) { return (upper << 32 | low) << by % 32 >> 32; });
  if (i.name == "bfi") {
    return on_bits(i, [](Bits field, Bits whole, uint8_t at, uint8_t length) {
      const Bits mask = ((Bits{1} << length) - 1) << at;
      return (whole & ~mask) | (field << at & mask);
    });
  }
  return {};
}

/// mov also joins two halves, or takes them apart.
Action move(const Instruction& i) {
  if (i.operands.size() == 2) return on_bits(i, [](uint64_t a, uint64_t, uint64_t, uint64_t) { return a; });
  const int half = i.types[0].bits / 2;
  if (i.text.ends_with('}'))
    return on_bits(i, [=](uint64_t low, uint64_t high, uint64_t, uint64_t) {
      return high << half | integer_of(low, {'b', half});
    });
  return [half, at = i.operands](Register* r, uint32_t lanes) {
    for_each_lane(lanes, [&](int n) { r[at[0]][n] = r[at[2]][n], r[at[1]][n] = r[at[2]][n] >> half; });
  };
}

}  // namespace

Action arithmetic_action(const Instruction& i) {
  if (i.name == "mov" || (i.name == "cvta" && i.has("global"))) return move(i);
  if (i.name == "selp")
    return on_bits(i, [](uint64_t a, uint64_t b, uint64_t choice, uint64_t) { return (choice & 1) != 0 ? a : b; });
  if (i.name == "setp") return comparison(i);
  if (i.name == "cvt") return conversion(i);
  Action action = i.types.empty() ? Action() : i.types[0].kind == 'f' ? real_action(i) : integer_action(i);
  if (!action) throw std::runtime_error("the PTX runner does not know " + i.text);
  return action;
}

}  // namespace wattsplit::ptx
