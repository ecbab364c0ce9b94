"""Fitting one model to frames, and applying it."""

import json
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any, Literal, TypeAlias, Unpack

import pandas as pd

from . import _core
from ._calls import Device, FilePath, call, machine, to_json
from ._core import InputError
from ._frames import Columns, Data, Frame, Reading, Tables, header_lists, headers_of, home_zone, index_of, to_frame
from ._report import Report
from ._specs import make_spec, names

Home: TypeAlias = pd.DataFrame | Mapping[str, Any]


class PredictOptions(Reading, total=False):
    """The command's options. `columns` maps the model's names to headers, where those are not as in training."""

    columns: Columns | None
    timezone: str | None
    holidays: str | None
    missing: float | None
    temperature_unit: Literal["C", "F", "K"] | None
    device: Device
    threads: int | None


class Model:
    """A trained model, from fit(), load() or a run. It can be pickled, and used by several threads at once."""

    history: pd.DataFrame | None
    """After fit(), a network's training and validation loss by epoch."""

    def __init__(self, saved: _core.Model, history: pd.DataFrame | None = None) -> None:
        self._saved, self.history = saved, history

    @property
    def settings(self) -> dict[str, Any]:
        """As in a spec's `models`, complete."""
        return dict(json.loads(self._saved.description())["model"])

    @property
    def inputs(self) -> list[str]:
        return list(json.loads(self._saved.description())["inputs"])

    @property
    def targets(self) -> list[str]:
        return list(json.loads(self._saved.description())["targets"])

    @property
    def step(self) -> timedelta:
        return timedelta(seconds=self._saved.step())

    def predict(self, meter: Data, *more: Data, **options: Unpack[PredictOptions]) -> pd.DataFrame:
        """Each load in watts, from one home's frames or files; `more` holds the weather, say.

        There is a row for each of the model's steps, from the first mains reading to the last, with NaN where the mains
        has none. The index has the zone of the meter's, or none if that has none.
        """
        readings, clock_zone = call(_core.predict, self._saved, *_request([meter, *more], **options))
        if isinstance(meter, pd.DataFrame | pd.Series):
            return to_frame(readings, index_of(meter), clock_zone)
        return to_frame(readings)

    def report(self, meter: Data, *more: Data, price: float | None = None, **options: Unpack[PredictOptions]) -> Report:
        """What predict() finds, as each load's kWh and, with the `price` of one, its cost."""
        if price is not None and not 0 <= price <= 1e9:
            raise InputError("price: give a number from 0 up, such as 0.28")
        return Report(*call(_core.report, self._saved, *_request([meter, *more], **options), price))

    def save(self, file: FilePath) -> None:
        """Writes the .safetensors file that load() and the command read, whole or not at all."""
        self._saved.write(file)

    def __repr__(self) -> str:
        return f"<wattsplit.Model {self.settings['type']}: {', '.join(self.targets)} from {', '.join(self.inputs)}>"

    def __getstate__(self) -> tuple[bytes, bool, pd.DataFrame | None]:
        return self._saved.to_bytes(), self._saved.shipped, self.history

    def __setstate__(self, state: tuple[bytes, bool, pd.DataFrame | None]) -> None:
        content, shipped, self.history = state
        self._saved = _core.Model.parse(content, shipped)


def _request(
    data: list[Data],
    /,
    *,
    columns: Columns | None = None,
    timezone: str | None = None,
    holidays: str | None = None,
    missing: float | None = None,
    temperature_unit: Literal["C", "F", "K"] | None = None,
    device: Device = "auto",
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> tuple[_core.Request, _core.Machine]:
    tables = Tables()
    sources = [tables.source(one, reading) for one in data]
    files = [source.pop("file") for source in sources]
    zone = timezone or home_zone(data[0])
    request = _core.make_request(
        files, tables, header_lists(columns), to_json(sources[0]), zone, holidays, missing, temperature_unit
    )
    return request, machine(device, threads)


def load(model: FilePath) -> Model:
    """A model's file, or a shipped model by its name, such as "uk-homes"."""
    return Model(_core.Model.read(model))


def fit(
    data: Home | Sequence[Home],
    targets: str | Sequence[str],
    inputs: Sequence[str] = ("mains",),
    model: str | Mapping[str, Any] = "default",
    *,
    weather: "Frame | None" = None,
    columns: Columns | None = None,
    step: str | timedelta | None = None,
    timezone: str | None = None,
    holidays: str | Sequence[str | date] | None = None,
    validation: float = 0.1,
    seed: int = 0,
    start_from: FilePath | None = None,
    set: Mapping[str, Any] | None = None,
    device: Device = "auto",
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Model:
    """Trains one model on all the data but a share of the days for `validation`, and writes nothing.

    `data` is a frame, a home as a spec has it, or a list of those. A frame's columns go by their labels, and `columns`
    maps further names to them, as in {"mains": "Total"}. `model` is a type, or its settings as in a spec.
    """
    of_home = {"step": step, "timezone": timezone, "holidays": holidays}
    homes = []
    for home in data if isinstance(data, list | tuple) else [data]:
        if isinstance(home, pd.DataFrame):
            home = {"sources": _sources(home, weather, header_lists(columns), reading)}
        elif not isinstance(home, Mapping):
            raise TypeError(f"a home is a DataFrame or a dict, not a {type(home).__name__}; read() makes one of a file")
        elif weather is not None or columns or reading:
            raise InputError("a home that is given as a dict has its weather, columns and units in its sources")
        homes.append({key: value for key, value in of_home.items() if value is not None} | dict(home))
    spec = {
        "data": homes if len(homes) != 1 else homes[0],
        "inputs": names(inputs),
        "targets": names(targets),
        "split": {"validation": validation},
        "seeds": [seed],
        "models": {"model": {"type": model} if isinstance(model, str) else model},
    } | ({} if start_from is None else {"start_from": start_from})
    saved, training, validated = call(_core.fit, make_spec(spec, None, set), machine(device, threads))
    history = pd.DataFrame({"training": training} | ({"validation": validated} if validated else {}))
    return Model(saved, history.set_index(pd.RangeIndex(1, len(history) + 1, name="epoch")) if training else None)


def _sources(
    meter: pd.DataFrame, weather: "Frame | None", columns: dict[str, list[str]], reading: Reading
) -> list[dict[str, Any]]:
    """A name in `columns` goes to the weather if that has its header."""
    own: dict[str, Any] = {header: header for header in headers_of(meter) if header not in columns}
    if weather is None:
        return [{**reading, "file": meter, "columns": own | columns}]
    outside = headers_of(weather)
    moved = {name: headers for name, headers in columns.items() if all(header in outside for header in headers)}
    return [
        {**reading, "file": meter, "columns": own | {name: columns[name] for name in columns if name not in moved}},
        {"file": weather, "columns": {header: header for header in outside if header not in columns} | moved},
    ]
