// The schema and the shipped model come with the installed libraries.

#include "data/simulate.h"
#include "home/predict/predict.h"
#include "kernels/device.h"

int main() {
  using namespace wattsplit;
  const SavedModel saved = SavedModel::read("uk-homes");
  Frame home = simulate_home({.step = saved.step(), .days = 1});
  const auto device = open_cpu(1);
  const Prediction prediction = home::predict_frame(saved, home, {}, {device.get(), 1});
  return prediction.watts.steps == std::ssize(home.column("mains")) ? 0 : 1;
}
