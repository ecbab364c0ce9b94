#pragma once

// The arithmetic that FSR and the conventional Fourier fit share.

#include <complex>
#include <cstddef>
#include <span>

namespace wattsplit::fsr {

/// e^(2πi · position / period). Whole turns are removed exactly, so that a wave repeats bit for bit and its ranks tie.
std::complex<double> turn(std::size_t position, std::size_t period);

/// Solves Cov(x, x) · coefficients = Cov(x, y): the least-squares fit of y to a constant and the n sines and
/// cosines x. `covariance` is [n, n]; `coefficients` holds Cov(x, y) on entry.
///
/// Over a full window every mix of the waves has variance 1/2. A mix that barely varies over the readings at hand (a
/// wave faster than the step can show, or a window that is nearly all gap) would magnify their noise, so it is left
/// out.
void solve_least_squares(std::span<const double> covariance, std::span<double> coefficients);

}  // namespace wattsplit::fsr
