"""Writes tests/fixtures/sklearn.safetensors: a made-up home, and scikit-learn's KNN, forest and metrics on it.

Run it from the project's root, with scikit-learn and safetensors installed.
"""

import json

import numpy as np
from safetensors.numpy import save_file
from sklearn import metrics
from sklearn.ensemble import RandomForestRegressor
from sklearn.neighbors import KNeighborsRegressor

STEPS, TRAINING, ON_WATTS = 2000, 1500, 500
random = np.random.default_rng(0)


def load(watts, switch_on, switch_off):
    on, states = False, []
    for draw in random.random(STEPS):
        on ^= draw < (switch_off if on else switch_on)
        states.append(on)
    return np.array(states) * random.normal(watts, watts / 20, STEPS)


loads = np.column_stack([load(900, 0.05, 0.2), load(120, 0.1, 0.1)]).astype(np.float32)
mains = (loads.sum(axis=1) + load(700, 0.02, 0.3) + random.normal(200, 30, STEPS)).astype(np.float32)
windows = np.lib.stride_tricks.sliding_window_view(np.pad(mains, 2, mode="edge"), 5)


def predictions(model):
    return model.fit(windows[:TRAINING], loads[:TRAINING]).predict(windows[TRAINING:]).astype(np.float32)


knn = predictions(KNeighborsRegressor(5))
forests = [predictions(RandomForestRegressor(100, random_state=seed)) for seed in range(3)]
truth, predicted = loads[TRAINING:, 0].astype(float), knn[:, 0].astype(float)
on = (truth >= ON_WATTS, predicted >= ON_WATTS)
scores = {
    "mae": metrics.mean_absolute_error(truth, predicted),
    "rmse": metrics.root_mean_squared_error(truth, predicted),
    "r2": metrics.r2_score(truth, predicted),
    "explained_variance": metrics.explained_variance_score(truth, predicted),
    "recall": metrics.recall_score(*on),
    "precision": metrics.precision_score(*on),
    "accuracy": metrics.accuracy_score(*on),
    "f1": metrics.f1_score(*on),
}
forest_mae = np.mean([np.abs(forest - loads[TRAINING:]).mean() for forest in forests])
save_file(
    {"mains": mains, "loads": loads, "knn": np.ascontiguousarray(knn)},
    "tests/fixtures/sklearn.safetensors",
    {"scores": json.dumps(scores), "forest_mae": str(forest_mae)},
)
