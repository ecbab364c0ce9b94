"""Running and tuning a spec, and reading a run's folder."""

import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

import numpy as np
import pandas as pd

from . import _core
from ._calls import Device, FilePath, call, machine
from ._core import InputError
from ._models import Model, load
from ._report import inline
from ._specs import Spec, make_spec

_SECONDS_TO_SAVE_CHECKPOINTS = 15


class Run:
    """A finished run or search, in its folder. A notebook shows its report, and print() its scores."""

    folder: Path
    spec: dict[str, Any]
    """With its defaults filled in."""
    metrics: dict[str, Any]
    """As in metrics.json."""

    def __init__(self, folder: FilePath) -> None:
        self.folder = Path(folder).absolute()
        if not (self.folder / "metrics.json").is_file():
            raise InputError(f"{folder}: it holds no finished run")
        self.spec, self.metrics = self._json("spec.json"), self._json("metrics.json")

    @property
    def results(self) -> pd.DataFrame:
        """The metrics, a row for each model, seed and target."""
        return scores_frame(self.metrics["results"], ["model", "seed", "target"])

    @property
    def trials(self) -> pd.DataFrame:
        """Of a search: a row for each trial, with a column for each range."""
        trials = {(t := json.loads(line))["trial"]: t for line in self._text("trials.jsonl").splitlines()}.values()
        keys = ("trial", "model", "score", "status", "train_seconds")
        return (
            pd.DataFrame([{key: t[key] for key in keys} | t["params"] for t in trials]).set_index("trial").sort_index()
        )

    @property
    def best(self) -> dict[str, Any]:
        """Of a search: the spec with the best settings."""
        return self._json("best.json")

    def model(self, name: str | None = None, seed: int | None = None) -> Model:
        """By default the first."""
        return load(self.folder / "models" / f"{self._training(name, seed)}.safetensors")

    def predictions(self, name: str | None = None, seed: int | None = None) -> pd.DataFrame:
        """Watts at the test steps, by time, or by home and time if several homes were tested."""
        file = self.folder / "predictions" / f"{self._training(name, seed)}.csv"
        table = pd.read_csv(file, dtype={"home": str}, keep_default_na=False, na_values=[""])
        homes = self.spec["data"] if isinstance(self.spec["data"], list) else [self.spec["data"]]
        zones = {home.get("timezone", "UTC") for home in homes}
        table["time"] = pd.to_datetime(table["time"], utc=True).dt.tz_convert(zones.pop() if len(zones) == 1 else "UTC")
        table = table.set_index(["home", "time"] if "home" in table else "time")
        return table.set_axis(self.spec["targets"], axis=1).astype(np.float32)

    def __repr__(self) -> str:
        return f"{_core.format_scores(json.dumps(self.metrics))}The results are in {self.folder}"

    def _repr_html_(self) -> str | None:
        return inline(self._text("report.html")) if (self.folder / "report.html").is_file() else None

    def _text(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def _json(self, name: str) -> dict[str, Any]:
        return dict(json.loads(self._text(name)))

    def _training(self, name: str | None, seed: int | None) -> str:
        trained = dict.fromkeys((result["model"], result["seed"]) for result in self.metrics["results"])
        for model, number in trained:
            if name in (None, model) and seed in (None, number):
                return f"{model}-{number}"
        raise InputError(f"this run has no such model and seed, but {', '.join(map(str, trained))}")


def scores_frame(scores: list[dict[str, Any]], keys: list[str]) -> pd.DataFrame:
    """A metric that is undefined is NaN."""
    rows = [{key: np.nan if value is None else value for key, value in row.items()} for row in scores]
    return pd.DataFrame(rows).drop(columns="undefined").set_index(keys)


class RunOptions(TypedDict, total=False):
    """The command's options. `set` maps paths such as "models.a.hidden[0]" to values."""

    data: FilePath | None
    out: FilePath | None
    models: str | Sequence[str]
    set: Mapping[str, Any] | None
    device: Device
    threads: int | None
    jobs: int | None


def run(spec: Spec, **options: Unpack[RunOptions]) -> Run:
    """Trains and tests each model with each seed. After Ctrl-C, the same call goes on from where it was."""
    return _start(spec, False, **options)


def tune(spec: Spec, **options: Unpack[RunOptions]) -> Run:
    """Searches the spec's ranges, then trains and tests the best. After Ctrl-C, the same call goes on."""
    return _start(spec, True, **options)


def _start(
    spec: Spec,
    search: bool,
    /,
    *,
    data: FilePath | None = None,
    out: FilePath | None = None,
    models: str | Sequence[str] = (),
    set: Mapping[str, Any] | None = None,
    device: Device = "auto",
    threads: int | None = None,
    jobs: int | None = None,
) -> Run:
    arguments = make_spec(spec, data, set, models), search, out and Path(out).absolute(), machine(device, threads, jobs)
    result = Run(call(_core.run, *arguments, patience=_SECONDS_TO_SAVE_CHECKPOINTS))
    for failure in result.metrics["failures"]:
        warnings.warn("{model} with seed {seed} failed: {error}".format_map(failure), RuntimeWarning, stacklevel=3)
    return result
