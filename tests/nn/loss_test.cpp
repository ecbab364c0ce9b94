#include "tests/nn/cases.h"

namespace wattsplit {
namespace {

std::vector<Case> loss_cases(const std::vector<Shape>& shapes) {
  std::vector<Case> cases;
  for (const Shape& shape : shapes) {
    Random random(5);
    std::vector<float> target(shape.size());
    for (std::size_t i = 0; i < target.size(); ++i) target[i] = i % 3 == 1 ? NAN : random.uniform();
    for (const LossKind kind : {LossKind::mse, LossKind::mae, LossKind::cross_entropy}) {
      cases.push_back({shape.text(), {shape}, [=](Tape& tape, const Tensors& in) {
                         return masked_loss(tape, kind, in[0], tape.constant(shape, target)).mean;
                       }});
    }
  }
  return cases;
}

WATTSPLIT_CHECK_OP(Losses, loss_cases({{1, 1, 1}, {2, 7, 3}}), loss_cases({{13, 127, 5}}))

TEST_P(Losses, LeaveOutMissingTargets) {
  Tape tape(*device, {});
  const Tensor prediction = tape.variable({1, 3, 1}, std::vector<float>{1, 100, 5});
  const Tensor target = tape.constant({1, 3, 1}, std::vector<float>{0, NAN, 2});
  const MeanLoss mse = masked_loss(tape, LossKind::mse, prediction, target);
  tape.backward(mse.mean);
  EXPECT_EQ(tape.read(mse.mean)[0], 5);
  EXPECT_EQ(tape.read(mse.count)[0], 2);
  EXPECT_EQ(tape.read_gradient(prediction), (std::vector<float>{1, 0, 3}));
  EXPECT_EQ(tape.read(masked_loss(tape, LossKind::mae, prediction, target).mean)[0], 2);
}

TEST_P(Losses, AreZeroWithNoTargetAtAll) {
  Tape tape(*device, {});
  const Tensor prediction = tape.variable({}, std::vector<float>{1});
  const MeanLoss loss = masked_loss(tape, LossKind::mse, prediction, tape.constant({}, std::vector<float>{NAN}));
  tape.backward(loss.mean);
  EXPECT_EQ(tape.read(loss.mean)[0], 0);
  EXPECT_EQ(tape.read_gradient(prediction)[0], 0);
}

}  // namespace
}  // namespace wattsplit
