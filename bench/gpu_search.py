"""Paper 1's search, 32 trials of 3 repeats with none stopped early, beside PyTorch on the same trials and epochs."""

import json
from collections import defaultdict
from typing import Any

from gpu_stages import HERE, Stages
from table import Row

CASE = "search train"
METHOD = """\
The search: ours is the wall time of `wattsplit tune`, from reading the data to testing the winner. PyTorch's is
SCALED: its step is timed at each trial's shape, and multiplied by the steps that the trial's repeats took in ours.
That is one training at a time, and leaves out PyTorch's batching, validation, set-up and choice of trials."""


def case_of(trial: dict[str, Any]) -> str:
    params = trial["params"]
    settings = {key: params[key] for key in ("filters", "kernel")}
    settings |= {key: [params[f"{key}[{n}]"] for n in range(count)] for key, count in [("hidden", 2), ("dropout", 3)]}
    words = [f"{key}={json.dumps(value, separators=(',', ':'))}" for key, value in settings.items()]
    return " ".join(["cnn_bilstm train", *words])


def scaled(trials: list[dict[str, Any]], steps: list[Row]) -> list[Row]:
    """A row for each of PyTorch's ways that was timed on every trial."""
    times: dict[tuple[str, str], dict[str, Row]] = defaultdict(dict)
    for row in steps:
        if "error" not in row:
            times[row["contender"], row["precision"]][row["case"]] = row
    rows = []
    for (contender, precision), by_case in times.items():
        if all(case_of(trial) in by_case for trial in trials):
            total = sum(trial["train_steps"] * by_case[case_of(trial)]["median_us"] for trial in trials)
            figures = {"median_us": total, "spread": max(row["spread"] for row in by_case.values())}
            rows.append({"contender": contender, "role": "rival", "precision": precision} | figures)
    return rows


def time_search(stages: Stages, overrides: list[str]) -> list[Row]:
    wattsplit, out = stages.programs / "wattsplit", stages.folder / "search"
    simulate = [wattsplit, "simulate", "--days", 730, "--step", "30min", "--out", stages.folder / "home.csv"]
    stages.run("simulating a home", simulate, 20)
    tune = [wattsplit, "tune", HERE / "search_32x3.json", "--data", stages.folder, "--out", out]
    stages.run("the search", [*tune, "--device", stages.device, *(f"--set={text}" for text in overrides)], 60)
    if not stages.passed():
        return []
    seconds = stages.log[-1]["seconds"]
    trials = [json.loads(line) for line in (out / "trials.jsonl").read_text().splitlines()]

    cases, export = list(dict.fromkeys(map(case_of, trials))), stages.folder / "trials"
    ours = stages.suite("our step at each trial's shape", cases, "/wattsplit/", 30, export)
    flops = {row["case"]: row.get("flops", 0) for row in ours}
    work = sum(trial["train_steps"] * flops.get(case_of(trial), 0) for trial in trials)
    rows = [{"contender": "wattsplit tune", "role": "ours", "precision": "float32", "flops": work, "spread": 0}]
    rows[0] |= {"median_us": 1e6 * seconds, "trials": len(trials), "steps": sum(t["train_steps"] for t in trials)}
    rows += scaled(trials, stages.pytorch("PyTorch's step at each trial's shape", export, 60, ["float32"]))
    return [row | {"case": CASE, "threads": 1, "device": stages.device} for row in rows]
