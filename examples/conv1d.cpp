// A convolution and its gradients as plain sums, and the engine's three matrix products held to them.
// docs/guide/conv1d.md goes with it.

#include <fmt/format.h>

#include "examples/claims.h"
#include "nn/ops.h"

using namespace wattsplit;

/// One sequence through one layer. The padding is causal: (taps - 1) · dilation zeros on the left.
struct Problem {
  int time, in, out, taps, stride, dilation;
  Values x;   ///< [time, in]
  Values w;   ///< [taps, in, out]
  Values dy;  ///< [steps, out]

  int steps() const { return ceil_div(time, stride); }
};

struct Answer {
  Values y, dw, dx;
};

Answer by_definition(const Problem& p) {
  Answer answer{Values(p.dy.size()), Values(p.w.size()), Values(p.x.size())};
  for (int t = 0; t < p.steps(); ++t) {
    for (int tap = 0; tap < p.taps; ++tap) {
      const int position = t * p.stride + tap * p.dilation - (p.taps - 1) * p.dilation;
      if (position < 0) continue;
      for (int c = 0; c < p.in; ++c) {
        for (int n = 0; n < p.out; ++n) {
          const int at_x = position * p.in + c, at_w = (tap * p.in + c) * p.out + n, at_y = t * p.out + n;
          answer.y[at_y] += p.x[at_x] * p.w[at_w];
          answer.dw[at_w] += p.x[at_x] * p.dy[at_y];
          answer.dx[at_x] += p.dy[at_y] * p.w[at_w];
        }
      }
    }
  }
  return answer;
}

/// Prints the matrix that windows of one channel stand for, with a dot for each zero that lies in no buffer.
void print_windows(const char* title, const Windows& windows) {
  fmt::print("{}\n", title);
  for (int step = 0; step < windows.out_steps; ++step) {
    for (int tap = 0; tap < windows.taps; ++tap) {
      const float* found = windows.find(0, 0, step, tap);
      fmt::print("{:>4}", found != nullptr ? fmt::format("{:g}", *found) : ".");
    }
    fmt::print("\n");
  }
}

Answer by_engine(const Problem& p, bool show_windows = false) {
  const auto device = open_reference();
  device->arena_block_bytes = 1 << 16;
  Tape tape(*device, {});
  const Tensor x = tape.variable({1, p.time, p.in}, p.x);
  const Tensor w = tape.variable({p.taps, p.in, p.out}, p.w);
  const Tensor y = conv1d(tape, x, w, {}, {.stride = p.stride, .dilation = p.dilation, .padding = Padding::causal});
  // The loss Σ y · dy hands the layer exactly dy.
  const Tensor weighted = multiply(tape, y, tape.constant(y.shape(), p.dy));
  tape.backward(scale(tape, mean(tape, weighted), static_cast<float>(p.dy.size())));

  const std::vector<Kernel> kernels = tape.take_kernels();
  device->compile(kernels)();
  if (show_windows) {
    print_windows("X, the windows of x:", std::get<Matmul>(kernels.front()).a);
    print_windows("DY, the windows of dy:", std::get<Matmul>(kernels.back()).a);
  }
  return {tape.read(y), tape.read_gradient(w), tape.read_gradient(x)};
}

bool agree(const Answer& a, const Answer& b) {
  return agree(a.y, b.y, 1e-5F) && agree(a.dw, b.dw, 1e-5F) && agree(a.dx, b.dx, 1e-5F);
}

int main() {  // NOLINT(bugprone-exception-escape): an exception here is a failed check.
  const Problem small{4, 1, 1, 3, 1, 1, /*x=*/{1, 2, 3, 4}, /*w=*/{1, 0, -1}, /*dy=*/{5, 6, 7, 8}};
  const Answer answer = by_engine(small, /*show_windows=*/true);
  fmt::print("y  = {:3g}\ndw = {:3g}\ndx = {:3g}\n", fmt::join(answer.y, " "), fmt::join(answer.dw, " "),
             fmt::join(answer.dx, " "));
  claim(agree(answer, by_definition(small)), "the products equal the sums");

  Random random(0);
  const auto up_to = [&](int most) { return 1 + static_cast<int>(random.below(most)); };
  bool all_agree = true;
  for (int n = 0; n < 200; ++n) {
    Problem p{
        .time = up_to(12), .in = up_to(3), .out = up_to(3), .taps = up_to(5), .stride = up_to(3), .dilation = up_to(3)};
    p.x = random_values(Shape{1, p.time, p.in}.size(), random);
    p.w = random_values(Shape{p.taps, p.in, p.out}.size(), random);
    p.dy = random_values(Shape{1, p.steps(), p.out}.size(), random);
    all_agree = all_agree && agree(by_engine(p), by_definition(p));
  }
  claim(all_agree, "so they do for 200 random sizes, strides and dilations");
}
