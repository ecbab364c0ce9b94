"""What Python adds to the engine's time. Usage: python_overhead.py PROGRAM, where wattsplit can be imported.

Each figure is the least of several runs, taken in turns. Both sides read the same file, and the program also writes
its results.
"""

import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import wattsplit as ws
from wattsplit import _core, _models

PROGRAM = os.path.abspath(sys.argv[1])


def least_seconds(repeats: int, *works: Callable[[], object]) -> list[float]:
    times: list[list[float]] = [[] for _ in works]
    for _ in range(repeats):
        for work, taken in zip(works, times, strict=True):
            start = time.perf_counter()
            work()
            taken.append(time.perf_counter() - start)
    return [min(taken) for taken in times]


def program(*words: str) -> None:
    subprocess.run([PROGRAM, *words, "--device", "cpu"], check=True, capture_output=True)


def compare(
    title: str, command: Callable[[], object], from_file: Callable[[], object], from_frame: Callable[[], object]
) -> None:
    base, file, frame = least_seconds(3, command, from_file, from_frame)
    print(f"{title}: command {base:.3f} s; Python x{file / base:.3f} from the file, x{frame / base:.3f} from a frame")


def large() -> None:
    subprocess.run([PROGRAM, "simulate", "--days", "365", "--step", "1min", "--out", "home.csv"], check=True)
    home = ws.read("home.csv")
    settings = {"type": "mlstm", "train": {"steps": 100}}
    sources = {"sources": [{"file": "home.csv", "columns": {"mains": "mains", "kettle": "kettle"}}]}
    with open("spec.json", "w") as file:  # The test part is tiny, as fit has none.
        json.dump({"data": sources, "targets": ["kettle"], "split": {"test": 0.001}, "models": {"a": settings}}, file)
    compare(
        "fit",
        lambda: program("run", "spec.json"),
        lambda: ws.fit(sources, "kettle", model=settings, device="cpu"),
        lambda: ws.fit(home, "kettle", model=settings, device="cpu"),
    )
    compare(
        "predict",
        lambda: program("predict", "uk-homes", "home.csv", "--out", "loads.csv"),
        lambda: ws.load("uk-homes").predict("home.csv", device="cpu"),
        lambda: ws.load("uk-homes").predict(home, device="cpu"),
    )


def small() -> None:
    """Against the engine's own function, called on this thread with its table already made."""
    day = ws.simulate(1, "1min")[["mains"]].tz_convert("Europe/London")
    model, task = ws.load("uk-homes"), _core.Task(False)
    request = _models._request([day], device="cpu")
    engine, python = least_seconds(
        200, lambda: _core.predict(task, model._saved, *request), lambda: model.predict(day, device="cpu")
    )
    print(f"predict one day: engine {1000 * engine:.2f} ms; Python adds {1000 * (python - engine):.2f} ms")


with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), contextlib.redirect_stderr(io.StringIO()):
    large()
    small()
