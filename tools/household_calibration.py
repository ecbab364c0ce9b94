"""Fits models/shipped/calibration.json to what the networks said of homes that they had not learnt from."""

import numpy as np
import pandas as pd
from household_scores import APPLIANCES, LARGE_LOADS
from numpy.typing import NDArray

Floats = NDArray[np.float64]

NEUTRAL: dict[str, dict[str, object]] = {
    load: {"reported": True, "presence": [0, 1, 0], "interval": [-1, 1]} for load in LARGE_LOADS + APPLIANCES
}
# A real home counts as this many made-up ones.
REAL_WEIGHT = 8


def weights_of(rows: pd.DataFrame) -> Floats:
    """A home that was scored at several steps counts once."""
    repeats = rows.groupby(["home", "load"])["home"].transform("size").to_numpy(np.float64)
    return np.asarray(np.where(rows["made_up"], 1, REAL_WEIGHT) / repeats, np.float64)


def fit_presence(rows: pd.DataFrame, prior: Floats, firmness: Floats) -> Floats:
    """Logistic regression by Newton's method, with a Gaussian prior. The inputs are Calibration::chance's."""
    daily = np.log(rows["evidence_kwh"] / rows["days"] + 0.01)
    inputs = np.column_stack([np.ones(len(rows)), rows["evidence_logit"], daily])
    weights, factors = weights_of(rows), prior.copy()
    for _ in range(200):
        chances = 1 / (1 + np.exp(-inputs @ factors))
        slope = inputs.T @ (weights * (chances - rows["has"].to_numpy(np.float64))) + firmness * (factors - prior)
        curvature = (inputs.T * weights * chances * (1 - chances)) @ inputs + np.diag(firmness)
        factors -= np.linalg.solve(curvature, slope) / 4
    return factors


def fit_interval(rows: pd.DataFrame) -> list[float]:
    """The quantiles of the error in spreads, as in Calibration::spread_kwh, where a load was there and was found."""
    rows = rows[rows["has"] & (rows["evidence_kwh"] > 0.02 * rows["days"])]
    spreads = rows["evidence_doubt_kwh"] + 0.1 * rows["evidence_kwh"]
    errors = ((rows["true_kwh"] - rows["evidence_kwh"]) / spreads).to_numpy(np.float64)
    low, high = np.quantile(errors, [0.1, 0.9], weights=weights_of(rows), method="inverted_cdf")
    return [round(min(float(low), 0), 2), round(max(float(high), 0), 2)]


def fit_calibration(evidence: pd.DataFrame) -> dict[str, dict[str, object]]:
    def of(*loads: str) -> pd.DataFrame:
        return evidence[evidence["load"].isin(loads)]

    # The large loads' network has learnt its chances, which only need tempering. Real homes with each of those loads
    # are few, so they share one fit; and all but solar power share their interval, in units of the network's doubt.
    large = fit_presence(of(*LARGE_LOADS), np.array([0.0, 1, 0]), REAL_WEIGHT * np.array([4.0, 16, 1e9]))
    pooled = fit_presence(of(*APPLIANCES), np.zeros(3), np.full(3, 0.1))
    calibration: dict[str, dict[str, object]] = {}
    for load in LARGE_LOADS + APPLIANCES:
        is_large = load in LARGE_LOADS
        presence = large if is_large else fit_presence(of(load), pooled, np.full(3, 2.0))
        found = of(load)[of(load)["has"] & ~of(load)["made_up"] & (of(load)["kwh"] > 0)]
        calibration[load] = {
            "reported": bool(found.empty or found["error"].median() < 1),
            "presence": [round(float(factor), 2) + 0.0 for factor in presence],
            "interval": fit_interval(of(*LARGE_LOADS[:-1]) if is_large and load != "solar" else of(load)),
        }
    return calibration
