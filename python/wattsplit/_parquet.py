"""Parquet files, which pyarrow reads. The engine then takes them as it does any frame."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import TypeGuard

import pandas as pd

from ._calls import FilePath
from ._core import InputError


def is_parquet(data: object) -> TypeGuard[FilePath]:
    if not isinstance(data, str | os.PathLike) or not os.path.isfile(data) or not os.access(data, os.R_OK):
        return False
    with Path(data).open("rb") as file:
        return file.read(4) == b"PAR1"


@contextmanager
def _reader(file: FilePath) -> Iterator[ModuleType]:
    try:
        from pyarrow import parquet
    except ImportError as error:
        raise InputError(f"{file}: this is Parquet, which needs pyarrow: pip install pyarrow") from error
    try:
        yield parquet
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: the Parquet file is damaged or cut short: {error}") from error


def read_parquet(file: FilePath, time: str | None) -> pd.DataFrame:
    """Its index is the column called `time`, or else the first that holds times."""
    with _reader(file) as reader:
        frame: pd.DataFrame = reader.read_table(file).to_pandas()
    if isinstance(frame.index, pd.DatetimeIndex) and time in (None, frame.index.name):
        return frame
    times = [name for name in frame.columns if frame[name].dtype.kind == "M" and time in (None, name)]
    if not times:
        raise InputError(f"{file}: it has no column of timestamps{f' called {time!r}' if time else ''}")
    return frame.set_index(times[0])


def zone_of_parquet(file: FilePath) -> str | None:
    """The named zone of its times, if they have one."""
    with _reader(file) as reader:
        zones = [getattr(kind, "tz", None) for kind in reader.read_schema(file).types]
    return next((zone for zone in zones if zone and "/" in zone and not zone.startswith("Etc/")), None)
