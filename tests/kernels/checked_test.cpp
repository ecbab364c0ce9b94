// A GPU with a wrong kernel must be caught, and must not change the result.

#include "kernels/checked.h"

#include <gmock/gmock.h>

#include "kernels/fibers/fibers.h"
#include "tests/kernels/steps.h"

namespace wattsplit {
namespace {

using Fault = std::function<void(Kernel&)>;

/// The CUDA kernels on fibers, of which one computes something else from its `first_wrong_run`-th run on.
class FaultyGpu : public Device {
 public:
  explicit FaultyGpu(Fault fault, int first_wrong_run = 0)
      : fault_(std::move(fault)), first_wrong_run_(first_wrong_run) {}

  std::string description() const override { return "a faulty GPU"; }
  bool defers() const override { return true; }
  std::set<std::string> variants_of(const std::vector<Kernel>& kernels) const override {
    return gpu_->variants_of(kernels);
  }

  Program compile(std::vector<Kernel> kernels) override {
    const Program right = gpu_->compile(kernels);
    std::ranges::for_each(kernels, fault_);
    return [this, right, wrong = gpu_->compile(kernels)] { runs_++ < first_wrong_run_ ? right() : wrong(); };
  }

 private:
  std::unique_ptr<Device> gpu_ = open_fibers();
  Fault fault_;
  int first_wrong_run_;
  int runs_ = 0;
};

template <class Op, class Change>
Fault in(Change change) {
  return [change](Kernel& kernel) {
    if (auto* op = std::get_if<Op>(&kernel)) change(*op);
  };
}

StepCase small_network(int hidden = 6) {
  return {"small", {3, 10, 3}, [=](Sequential& network) {
            network.add(ConvBlock(network.parameters, "conv", 3, 8, 3));
            network.add(BiLstm(network.parameters, "lstm", 8, hidden));
            network.add(dropout_layer(0.25F));
            network.add(Dense(network.parameters, "head", 2 * hidden, 2));
          }};
}

struct Checked : testing::Test {
  std::vector<std::string> messages;
  std::shared_ptr<Trust> trust = std::make_shared<Trust>([this](const std::string& text) { messages.push_back(text); });
};

TEST_F(Checked, AWrongKernelIsReportedAndTheCpuGivesTheRightResult) {
  const std::map<std::string, Fault> faults{
      {"a convolution's padding",
       in<Matmul>([](Matmul& op) { op.a.offset = op.transpose == Transpose::none ? 0 : op.a.offset; })},
      {"a weight's gradient",
       in<Matmul>([](Matmul& op) { op.c.rows -= op.transpose == Transpose::a && op.c.rows == 9 ? 1 : 0; })},
      {"an LSTM's direction", in<LstmGradient>([](LstmGradient& op) { op.forward.bidirectional = false; })},
      {"the running statistics", in<BatchNorm>([](BatchNorm& op) { op.momentum = 0.8F; })},
      {"dropout's mask", in<Noise>([](Noise& op) { ++op.stream; })},
      {"the learning rate", in<Advance>([](Advance& op) { op.schedule.rate *= 1.1F; })},
      {"the optimiser", in<Update>([](Update& op) { op.rule.nesterov = true; })}};
  for (const auto& [name, fault] : faults) {
    for (const int first_wrong_run : {0, 1}) {
      SCOPED_TRACE(name);
      messages.clear();
      trust = std::make_shared<Trust>([this](const std::string& text) { messages.push_back(text); });
      const auto device = checked(std::make_unique<FaultyGpu>(fault, first_wrong_run), trust, 1);
      expect_the_same_steps(*device, small_network());
      EXPECT_THAT(messages, testing::ElementsAre(testing::HasSubstr("a faulty GPU disagrees with the CPU")));
      EXPECT_THAT(device->description(), testing::StartsWith("cpu"));
    }
  }
}

TEST_F(Checked, ARightGpuKeepsItsWorkAndItsOwnBits) {
  const auto device = checked(open_fibers(), trust, 1);
  EXPECT_EQ(Steps(small_network(), *device).run(), Steps(small_network(), *open_fibers()).run());
  EXPECT_THAT(messages, testing::IsEmpty());
  EXPECT_TRUE(trust->covers(device->variants_of(Steps(small_network(), *device).kernels)));
}

TEST_F(Checked, AVariantThatIsNewIsCheckedAndThenEveryDeviceGivesUpTheGpu) {
  const Fault in_wide_layers = in<Lstm>([](Lstm& op) { op.bidirectional = op.hidden < 40; });
  const auto device = checked(std::make_unique<FaultyGpu>(in_wide_layers), trust, 1);
  const auto neighbour = checked(open_fibers(), trust, 1);
  Steps waiting(small_network(), *neighbour);
  expect_the_same_steps(*device, small_network());
  EXPECT_THAT(messages, testing::IsEmpty());
  expect_the_same_steps(*device, small_network(40));
  EXPECT_EQ(messages.size(), 1);
  EXPECT_EQ(waiting.run(), Steps(small_network(), *open_cpu(1)).run());
}

}  // namespace
}  // namespace wattsplit
