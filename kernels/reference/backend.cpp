#include "kernels/reference/backend.h"

#include "kernels/device.h"

namespace wattsplit {

template <>
void reference::run(const Advance& op) {
  op();
}

template <>
void reference::run(const Join& /*op*/) {}

namespace {

class ReferenceDevice : public Device {
 public:
  std::string description() const override { return "reference"; }
  bool offers(Precision /*precision*/) const override { return true; }

  Program compile(std::vector<Kernel> kernels) override {
    return [kernels = std::move(kernels)] {
      for (const Kernel& kernel : kernels) std::visit([](const auto& op) { reference::run(op); }, kernel);
    };
  }
};

}  // namespace

std::unique_ptr<Device> open_reference() { return std::make_unique<ReferenceDevice>(); }

}  // namespace wattsplit
