"""Times scikit-learn's KNN and random forest on the steps that `classical_speed --steps` wrote."""

import argparse
import time

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.neighbors import KNeighborsRegressor

WINDOW = 5
TRAINING, TEST = 1, 3  # The numbers of the parts.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()

    table = np.loadtxt(arguments.steps, delimiter=",", dtype=np.float32)
    parts, mains, targets = table[:, 0], table[:, 1], table[:, 2:]
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(mains, WINDOW // 2, mode="edge"), WINDOW)
    # scikit-learn takes no missing targets.
    training = (parts == TRAINING) & ~np.isnan(targets).any(axis=1)
    test = parts == TEST
    print(f"{training.sum()} training steps, {test.sum()} test steps")

    for model in (
        KNeighborsRegressor(5, n_jobs=arguments.threads),
        RandomForestRegressor(100, n_jobs=arguments.threads, random_state=0),
    ):
        wall_start, start = time.perf_counter(), time.process_time()
        model.fit(windows[training], targets[training].squeeze())
        fitted = time.process_time()
        predicted = model.predict(windows[test]).reshape(targets[test].shape)
        done, wall = time.process_time(), time.perf_counter() - wall_start
        error = np.nanmean(np.abs(predicted - targets[test]))
        print(type(model).__name__)
        print(f"  CPU s: fit {fitted - start:.3f}, predict {done - fitted:.3f}; wall s {wall:.3f}; MAE W: {error:.2f}")


if __name__ == "__main__":
    main()
