// The gradient of y = tanh(w x) x, from a tape of numbers and then from the engine's tape of tensors.
// docs/guide/autodiff.md goes with it.

#include <deque>
#include <map>

#include "examples/claims.h"
#include "nn/ops.h"

using namespace wattsplit;

struct Number {
  float value = 0;
  float gradient = 0;
};

/// All of reverse-mode differentiation, for single numbers.
class SmallTape {
 public:
  Number& number(float value) { return numbers_.emplace_back(Number{value}); }

  Number& multiply(Number& a, Number& b) {
    Number& y = number(a.value * b.value);
    rules_.emplace_back([&] {
      a.gradient += y.gradient * b.value;
      b.gradient += y.gradient * a.value;
    });
    return y;
  }

  Number& tanh(Number& x) {
    Number& y = number(std::tanh(x.value));
    rules_.emplace_back([&] { x.gradient += y.gradient * (1 - y.value * y.value); });
    return y;
  }

  void backward(Number& loss) {
    loss.gradient = 1;
    for (; !rules_.empty(); rules_.pop_back()) rules_.back()();
  }

 private:
  std::deque<Number> numbers_;  // A deque never moves its elements, so the rules can refer to them.
  std::vector<std::function<void()>> rules_;
};

Values on_small_tape(const Values& place) {
  SmallTape tape;
  Number& w = tape.number(place[0]);
  Number& x = tape.number(place[1]);
  tape.backward(tape.multiply(tape.tanh(tape.multiply(w, x)), x));
  return {w.gradient, x.gradient};
}

/// Prints elementwise kernels as assignments. Buffers without a name are called m1, m2 and so on.
void print_kernels(const std::vector<Kernel>& kernels, std::map<const float*, std::string>& names) {
  const auto name = [&](const View& view) {
    return view ? names.try_emplace(view.data, fmt::format("m{}", names.size() - 1)).first->second : "";
  };
  for (const Kernel& kernel : kernels) {
    const auto& op = std::get<Elementwise>(kernel);
    const std::string a = name(op.a), b = name(op.b), out = name(op.out);
    const std::map<Elementwise::Function, std::string> formulas{
        {Elementwise::Function::linear, a},
        {Elementwise::Function::multiply, fmt::format("{} * {}", a, b)},
        {Elementwise::Function::activate, fmt::format("tanh({})", a)},
        {Elementwise::Function::slope, fmt::format("{} * (1 - {}^2)", a, b)}};
    fmt::print("  {} {} {}\n", out, op.out.write == Write::accumulate ? "+=" : " =", formulas.at(op.function));
  }
}

Values on_engine_tape(const Values& place) {
  const auto device = open_reference();
  Tape tape(*device, {});
  const Tensor w = tape.variable({}, Values{place[0]});
  const Tensor x = tape.variable({}, Values{place[1]});
  const Tensor y = multiply(tape, activate(tape, multiply(tape, w, x), Activation::tanh), x);
  const std::vector<Kernel> forward = tape.take_kernels();
  tape.backward(y);
  const std::vector<Kernel> backward = tape.take_kernels();

  std::map<const float*, std::string> names{{w.view().data, "w"}, {x.view().data, "x"}};
  for (const auto& [title, kernels] : {std::pair("Forward", forward), std::pair("Backward", backward)}) {
    fmt::print("{}:\n", title);
    print_kernels(kernels, names);
    device->compile(kernels)();  // Only now is anything computed.
  }
  return {tape.read_gradient(w)[0], tape.read_gradient(x)[0]};
}

int main() {                     // NOLINT(bugprone-exception-escape): an exception here is a failed check.
  const Values place{0.25F, 2};  // w and x
  const Values small = on_small_tape(place);
  const Values engine = on_engine_tape(place);
  const Values nudged = central_differences([](const Values& p) { return std::tanh(p[0] * p[1]) * p[1]; }, place);

  fmt::print("{:20}{:>8}{:>8}\n", "", "dw", "dx");
  for (const auto& [name, gradient] :
       {std::pair("small tape", small), std::pair("engine's tape", engine), std::pair("central differences", nudged)}) {
    fmt::print("{:20}{:8.3f}{:8.3f}\n", name, gradient[0], gradient[1]);
  }
  claim(agree(engine, small, 1e-6F) && agree(engine, nudged, 1e-4F), "all three give one gradient");
}
