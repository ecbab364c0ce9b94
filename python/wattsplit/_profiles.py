"""Where a home's energy goes, for one home or many."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Unpack, overload

import pandas as pd

from . import _core
from ._calls import FilePath, call, machine, to_json
from ._core import InputError
from ._frames import Columns, Data, Reading, Tables, header_lists, home_zone, index_of, to_frame
from ._parquet import is_parquet, read_parquet
from ._report import Report


class Options(Reading, total=False):
    columns: Columns | None
    """The headers of "mains" and "temperature", where the data leave doubt."""
    timezone: str | None
    weather_timezone: str | None
    temperature_unit: Literal["C", "F", "K"] | None
    missing: float | None
    without: str | Sequence[str]
    """Loads that the home lacks."""
    price: float | None
    threads: int | None


class Profile(Report):
    """A home's report, with its breakdown as frames."""

    loads: pd.DataFrame
    """A row for each load, and for solar if there is any: kwh, low, high, present and cost."""
    power: pd.DataFrame
    """Watts at each step: a column for each load, and one for solar."""

    def __init__(self, report: tuple[str, str, str], power: pd.DataFrame) -> None:
        super().__init__(*report)
        rows = self.data["loads"] | ({"solar": self.data["solar"]} if self.data["solar"] else {})
        self.loads = pd.DataFrame.from_dict(rows, orient="index", dtype=float).rename_axis("load")
        self.power = power


def _request(meter: Data, weather: "Data | None", options: dict[str, Any]) -> _core.ProfileRequest:
    reading = {
        key: value
        for key, value in options.items()
        if key not in Options.__annotations__.keys() - Reading.__annotations__.keys()
    }
    tables = Tables()
    of_meter = to_json(tables.source(meter, reading))
    weather_zone = options.get("weather_timezone")
    of_weather = (
        None if weather is None else to_json(tables.source(weather, {"timezone": weather_zone} if weather_zone else {}))
    )
    without, price = options.get("without", ()), options.get("price")
    if price is not None and not 0 <= price <= 1e9:
        raise InputError(f"price: {price!r} is not a number from 0 up")
    return _core.ProfileRequest(
        of_meter,
        of_weather,
        tables,
        options.get("timezone") or home_zone(meter),
        header_lists(options.get("columns")),
        options.get("temperature_unit"),
        options.get("missing"),
        [without] if isinstance(without, str) else list(without),
        price,
    )


def _profile_many(
    source: Data, weather: "Data | None", id: str | None, out: FilePath | None, options: dict[str, Any]
) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as scratch:
        if is_parquet(source):
            source = read_parquet(source, options.get("time"))
        labels = None
        if isinstance(source, pd.DataFrame | pd.Series):
            table = pd.DataFrame(source)
            table = table.reset_index(id) if id in table.index.names else table
            if id not in table.columns:
                raise InputError(f"id: the frame has no column {id!r}")
            # The homes go by number, so that their ids come back as they were, whatever their type.
            numbers, labels = pd.factorize(table[id], sort=True, use_na_sentinel=False)
            options = {**options, "timezone": options.get("timezone") or home_zone(table)}
            options.pop("time", None)
            source = Path(scratch) / "frame.csv"
            table.assign(**{str(id): numbers}).set_axis(index_of(table)).to_csv(source, index_label="time")
        folder = Path(scratch) / "results" if out is None else Path(out)
        call(
            _core.profile_many,
            _request(source, weather, options),
            id,
            folder,
            machine("cpu", options.get("threads"), None),
        )
        summary = pd.read_csv(
            folder / "summary.csv",
            dtype={"home": str},
            keep_default_na=False,
            na_values=[""],
            encoding_errors="replace",
        )
    summary = summary.set_index("home")
    if labels is not None:
        summary = summary.set_axis(summary.index.astype(int)).reindex(range(len(labels))).set_axis(labels.rename(id))
    summary[["from", "to"]] = summary[["from", "to"]].apply(pd.to_datetime, utc=True)
    return summary


@overload
def profile(meter: Data, weather: "Data | None" = None, **options: Unpack[Options]) -> Profile: ...
@overload
def profile(
    meter: Data, weather: "Data | None" = None, *, id: str, out: FilePath | None = None, **options: Unpack[Options]
) -> pd.DataFrame: ...
@overload
def profile(
    *, homes: FilePath, weather: "Data | None" = None, out: FilePath | None = None, **options: Unpack[Options]
) -> pd.DataFrame: ...
def profile(
    meter: "Data | None" = None,
    weather: "Data | None" = None,
    *,
    id: str | None = None,
    homes: FilePath | None = None,
    out: FilePath | None = None,
    **options: Unpack[Options],
) -> Profile | pd.DataFrame:
    """Where the energy goes: heating, cooling, hot water, a car, solar power and, by the minute, the appliances.

    With `id`, the header that says whose each row is, or with a folder of `homes`, it gives a row for each home. Those
    results are also kept in the folder `out`, if there is one, from which the same call resumes.
    """
    if meter is not None and homes is None and id is not None:
        return _profile_many(meter, weather, id, out, dict(options))
    if meter is None and homes is not None and id is None:
        return _profile_many(homes, weather, None, out, dict(options))
    if meter is None or homes is not None or out is not None:
        raise InputError("give one home's meter, or a table of many with id=, or a folder as homes=; out= is for many")
    report, readings = call(
        _core.profile, _request(meter, weather, dict(options)), machine("cpu", options.get("threads"))
    )
    return Profile(report, to_frame(readings, index_of(meter) if isinstance(meter, pd.DataFrame | pd.Series) else None))
