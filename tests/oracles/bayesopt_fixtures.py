"""Writes tests/fixtures/bayesopt_oracle.json: scikit-learn's Gaussian process at fixed hyperparameters."""

import json
from pathlib import Path

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

RANDOM = np.random.default_rng(1)


def case(lengths: list[float], signal: float, noise: float, observations: int, options: int = 0) -> dict[str, object]:
    """With `options`, the last dimension is an unordered choice among that many."""
    places = RANDOM.uniform(size=(observations + 5, len(lengths))).round(3)
    encoded, encoded_lengths = places, lengths
    if options:
        chosen = RANDOM.integers(options, size=len(places))
        places[:, -1] = chosen
        # One-hot vectors, scaled so that any two different options lie 1 apart.
        encoded = np.hstack([places[:, :-1], np.eye(options)[chosen] / np.sqrt(2)])
        encoded_lengths = lengths[:-1] + lengths[-1:] * options
    targets = (np.sin(4 * places[:observations]).sum(axis=1) + RANDOM.normal(0, 0.1, observations)).round(3)

    kernel = ConstantKernel(signal) * Matern(encoded_lengths, nu=2.5)
    process = GaussianProcessRegressor(kernel, alpha=noise, optimizer=None).fit(encoded[:observations], targets)
    first_query = observations - 1  # one observed place, and five new ones
    mean, deviation = process.predict(encoded[first_query:], return_std=True)
    return {
        "lengths": lengths,
        "signal": signal,
        "noise": noise,
        "is_ordered": [True] * (len(lengths) - 1) + [not options],
        "inputs": places[:observations].tolist(),
        "targets": targets.tolist(),
        "queries": places[first_query:].tolist(),
        "mean": mean.round(12).tolist(),
        "variance": (deviation**2).round(12).tolist(),
        "log_likelihood": round(process.log_marginal_likelihood_value_, 12),
    }


def main() -> None:
    cases = [
        case([0.3], signal=1.0, noise=1e-4, observations=8),
        case([0.2, 0.7, 3.0, 1.1], signal=2.5, noise=0.02, observations=30),
        case([0.4, 0.9, 1.5], signal=0.6, noise=1e-3, observations=20, options=3),
    ]
    lines = ",\n".join(json.dumps(each, separators=(",", ":")) for each in cases)
    (Path(__file__).parents[1] / "fixtures" / "bayesopt_oracle.json").write_text(f"[\n{lines}\n]\n")


if __name__ == "__main__":
    main()
