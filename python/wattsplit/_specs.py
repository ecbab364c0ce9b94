"""From a dict, which may hold frames, or a file to the engine's spec."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

from . import _core
from ._calls import FilePath, to_json
from ._frames import Tables, headers_of, home_zone
from ._parquet import is_parquet

Spec: TypeAlias = Mapping[str, Any] | FilePath


def names(value: str | Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def make_spec(
    spec: Spec, data: FilePath | None, settings: Mapping[str, Any] | None, models: str | Sequence[str] = ()
) -> _core.Spec:
    assignments = [f"{path}={to_json(value)}" for path, value in (settings or {}).items()]
    if isinstance(spec, str | os.PathLike):
        return _core.make_spec(spec, "", {}, data, names(models), assignments)
    if not isinstance(spec, Mapping):
        raise TypeError(f"a spec is a dict or a path, not a {type(spec).__name__}")
    tables = Tables()
    whole = dict(spec)
    if isinstance(homes := spec.get("data"), list | tuple):
        whole["data"] = [_home(home, tables) for home in homes]
    elif homes is not None:
        whole["data"] = _home(homes, tables)
    return _core.make_spec(None, to_json(whole), tables, data, names(models), assignments)


def _home(home: object, tables: Tables) -> object:
    """What has another form than a home's is left for the schema to refuse."""
    if isinstance(home, pd.DataFrame | pd.Series):
        home = {"sources": [home]}
    if not isinstance(home, Mapping) or not isinstance(home.get("sources"), list | tuple):
        return home
    entry = {**home, "sources": []}
    for source in home["sources"]:
        if isinstance(source, pd.DataFrame | pd.Series):
            source = {"file": source}
        if isinstance(source, Mapping) and isinstance(frame := source.get("file"), pd.DataFrame | pd.Series):
            if zone := home_zone(frame):
                entry.setdefault("timezone", zone)
            source = tables.source(frame, {"columns": {header: header for header in headers_of(frame)}, **source})
        elif isinstance(source, Mapping) and is_parquet(file := source.get("file")):
            if zone := home_zone(file):
                entry.setdefault("timezone", zone)
            source = tables.source(file, source)
        entry["sources"].append(source)
    return entry
