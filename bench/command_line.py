"""Times a case's training step as users meet it: through `wattsplit run`, with its set-up, batching and validation."""

import json
import subprocess
from pathlib import Path

from safetensors import safe_open
from table import Row

LOADS = ["heat_pump", "kettle", "fridge", "dishwasher", "lighting"]
WEATHER = ["mains", "temperature", "irradiance"]
CALENDAR = ["calendar.month", "calendar.weekday", "calendar.dst", "calendar.weekend"]
# The papers' inputs, by their number of channels.
INPUTS = {1: ["mains"], 4: [*WEATHER, "calendar.dst"], 28: [*WEATHER, *CALENDAR, "fsr.temperature", "fsr.irradiance"]}
SECONDS = 4


def time_training_run(programs: Path, ours: Row, exported: Path, threads: int) -> list[Row]:
    """One row, as train_seconds / train_steps on a simulated home; none if no spec can say the case."""
    kind, task = ours["case"].split()[:2]
    with safe_open(exported, "np") as contents:
        model = json.loads(contents.metadata()["settings"])
    batch, steps, inputs, targets = (model.pop(key, 0) for key in ("batch", "steps", "inputs", "targets"))
    if kind == "default":  # It makes four channels of the mains.
        inputs -= 3
    if (
        task != "train"
        or kind not in ("cnn_bilstm", "dae", "mlstm", "default")
        or inputs not in INPUTS
        or targets > len(LOADS)
    ):
        return []

    def wattsplit(*words: object) -> None:
        subprocess.run([programs / "wattsplit", *map(str, words)], check=True, capture_output=True)

    step, days = ("1min", 30) if kind == "default" else ("30min", 730)
    home, spec, out = (
        exported.with_name(f"home_{step}.csv"),
        exported.with_suffix(".json"),
        exported.with_suffix(".run"),
    )
    if not home.exists():
        wattsplit("simulate", "--days", days, "--step", step, "--out", home)
    source = {"file": home.name, "columns": {column: column for column in WEATHER + LOADS}}
    train = {"batch": batch, "steps": max(20, round(SECONDS * 1e6 / ours["median_us"]))}
    data = {"data": {"timezone": "UTC", "sources": [source]}, "inputs": INPUTS[inputs], "targets": LOADS[:targets]}
    spec.write_text(json.dumps(data | {"models": {"timed": model | {"type": kind, "window": steps, "train": train}}}))
    wattsplit("run", spec, "--out", out, "--device", "cpu", "--threads", threads)
    result = json.loads((out / "metrics.json").read_text())["results"][0]
    microseconds = 1e6 * result["train_seconds"] / result["train_steps"]
    return [ours | {"contender": "wattsplit run", "median_us": microseconds, "spread": 0}]
