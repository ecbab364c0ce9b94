"""From pandas frames to the engine's tables, and from its readings back. The engine does all sorting and resampling."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypedDict, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _core
from ._calls import FilePath
from ._core import InputError
from ._parquet import is_parquet, read_parquet, zone_of_parquet

Frame: TypeAlias = "pd.DataFrame | pd.Series[Any]"
Data: TypeAlias = "Frame | FilePath"
Columns: TypeAlias = Mapping[str, str | Sequence[str]]

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


class Reading(TypedDict, total=False):
    """How to read a file or frame that does not speak for itself. These are the keys of a spec's source."""

    unit: Literal["W", "kW", "MW", "Wh", "kWh", "MWh"]
    cumulative: bool
    max_gap: str | timedelta
    max_watts: float
    time: str
    date_order: Literal["dmy", "mdy", "ymd"]
    stamps: Literal["start", "end"]
    decimal: Literal[".", ","]
    dataset: Literal["ukdale", "redd", "ampds2", "refit", "dataport", "nilmtk"]
    house: int


class Tables(dict[str, _core.Table]):
    """The frames of one call, by the names that stand for them where a file's would."""

    def source(self, data: Data, settings: Mapping[str, Any]) -> dict[str, Any]:
        """As in a spec."""
        if is_parquet(data):
            name = f"<{Path(data).name}>" if not self else f"<{Path(data).name}, frame {len(self) + 1}>"
            self[name] = _table(read_parquet(data, settings.get("time")), name)
            return {**settings, "file": name}
        if not isinstance(data, pd.DataFrame | pd.Series):
            return {**settings, "file": data}
        name = f"<frame {len(self) + 1}>" if self else "<frame>"
        self[name] = _table(data, name)
        # What read() has converted is not converted again by a unit that a model remembers.
        in_watts = (
            {"unit": "W", "cumulative": False} if data.attrs.get("unit") == "W" and "unit" not in settings else {}
        )
        return {**in_watts, **settings, "file": name}


def headers_of(frame: Frame) -> list[str]:
    labels = ["mains" if frame.name is None else frame.name] if isinstance(frame, pd.Series) else frame.columns.tolist()
    return [" ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label) for label in labels]


def header_lists(columns: Columns | None) -> dict[str, list[str]]:
    return {name: [one] if isinstance(one, str) else list(one) for name, one in (columns or {}).items()}


def index_of(frame: Frame, name: str = "<frame>") -> pd.DatetimeIndex:
    index = frame.index
    if isinstance(index, pd.DatetimeIndex):
        return index
    if isinstance(index, pd.PeriodIndex):
        return index.to_timestamp()
    if index.dtype.kind == "M":
        return pd.DatetimeIndex(index)
    raise InputError(
        f"{name}: its index holds {index.dtype}, and not times. Use set_index on the column with the times, after "
        "pd.to_datetime if they are text (with utc=True if their offsets differ)"
    )


def home_zone(data: object) -> str | None:
    """A named zone is taken for the home's. A fixed offset counts as it does on a file's stamps."""
    if is_parquet(data):
        return zone_of_parquet(data)
    zone = index_of(data).tz if isinstance(data, pd.DataFrame | pd.Series) else None
    # Those of zoneinfo, pytz and dateutil.
    name = getattr(zone, "key", None) or getattr(zone, "zone", None) or getattr(zone, "_filename", None)
    name = name and name.rpartition("zoneinfo/")[2]
    return name if name and name not in ("UTC", "Etc/UTC") and not name.startswith("/") else None


def _plain_type(index: pd.DatetimeIndex) -> np.dtype[Any]:
    """With its unit, and without its zone."""
    return cast("np.dtype[Any]", index.dtype).base


def _numbers(column: "pd.Series[Any]") -> tuple[NDArray[np.float64], str | None]:
    """With the first cell that is neither a number nor empty, if there is one."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(np.float64, na_value=np.nan), None
    if column.dtype.kind != "O" and not pd.api.types.is_string_dtype(column.dtype):
        return np.full(len(column), np.nan), f"it holds {column.dtype}, and not numbers"
    cells = column.astype(object)
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    faulty = np.flatnonzero(np.isnan(numbers) & cells.notna().to_numpy())
    return numbers, f"{cells.iloc[faulty[0]]!r:.50} in row {faulty[0]} is not a number" if len(faulty) else None


def _table(frame: Frame, name: str) -> _core.Table:
    index = index_of(frame, name)
    stamps = index.to_numpy(_plain_type(index))  # In UTC if there is a zone.
    faults = {}
    if isinstance(frame, pd.DataFrame) and all(
        isinstance(t, np.dtype) and t.kind in "biuf" for t in frame.dtypes.values
    ):
        columns = list(frame.to_numpy(np.float64).T)
    else:
        columns = []
        for column in [frame] if isinstance(frame, pd.Series) else (column for _, column in frame.items()):
            numbers, fault = _numbers(column)
            if fault:
                faults[len(columns)] = fault
            columns.append(numbers)
    ticks = _TICKS_PER_SECOND[np.datetime_data(stamps.dtype)[0]]
    fixed = index.tz.utcoffset(None) if index.tz else None  # A zone with summer time has none.
    offset = int(fixed.total_seconds()) if fixed else 0
    return _core.Table(stamps.view(np.int64), ticks, index.tz is None, offset, headers_of(frame), columns, faults)


def to_frame(readings: _core.Readings, like: pd.DatetimeIndex | None = None, zone: str | None = None) -> pd.DataFrame:
    """On the clocks of `zone`, by default the home's. But `like` gives the index its type, and its zone if any."""
    dtype = np.dtype("M8[ns]") if like is None else _plain_type(like)
    ticks = readings.times() * _TICKS_PER_SECOND[np.datetime_data(dtype)[0]]
    if like is not None and like.tz is not None:
        index = pd.DatetimeIndex(ticks, dtype=like.dtype, name=like.name)
    else:
        index = pd.DatetimeIndex(ticks.view(dtype), tz="UTC", name="time" if like is None else like.name)
        index = index.tz_convert(zone or readings.zone)
        index = index if like is None else index.tz_localize(None)
    return pd.DataFrame(readings.values(), index, readings.names, copy=False)
