"""What needs neither a spec nor a model."""

import json
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any, Unpack

import pandas as pd

from . import _core
from ._calls import FilePath, call, count, text_of, to_json
from ._frames import Columns, Data, Reading, Tables, home_zone, to_frame


def read(
    file: FilePath,
    *,
    columns: Columns | None = None,
    step: str | timedelta | None = None,
    timezone: str | None = None,
    start: str | date | None = None,
    end: str | date | None = None,
    missing: Mapping[str, float] | None = None,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Any file, pattern, archive or data set that the command reads: a row for each step, with power in mean watts.

    `columns` maps new names to headers, and a list of headers is summed; by default all are read. `missing` maps those
    names to a value that means no reading. `start` and `end` are days, both included. Weather alone comes at its own
    times.
    """
    tables = Tables()
    settings = {
        **reading,
        **({"columns": columns} if columns else {}),
        **({"missing": missing} if missing else {}),
    }
    source = to_json(tables.source(file, settings))
    zone = timezone or home_zone(file)
    readings, converted = call(_core.read, source, tables, zone, text_of(step), text_of(start), text_of(end))
    frame = to_frame(readings)
    if converted:
        frame.attrs["unit"] = "W"
    return frame


def inspect(data: Data, *, timezone: str | None = None, **reading: Unpack[Reading]) -> dict[str, Any]:
    """What was understood of a file or frame: its span, step, units, gaps and energy."""
    tables = Tables()
    source = to_json(tables.source(data, reading))
    inspection: dict[str, Any] = json.loads(call(_core.inspect, source, tables, timezone or home_zone(data)))
    return inspection


def simulate(days: int = 365, step: str | timedelta = "30min", seed: int = 0) -> pd.DataFrame:
    """A made-up home, for trying things out: the mains, five loads and the weather."""
    return to_frame(call(_core.simulate, count("days", days, 10_000), str(text_of(step)), seed))
