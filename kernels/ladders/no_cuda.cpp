#include "kernels/ladders/ladders.h"

std::vector<wattsplit::Rung> wattsplit::rungs_on_gpu() { return {}; }
