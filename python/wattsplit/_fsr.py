"""Fourier series regression."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import pandas as pd

from . import _core
from ._calls import FilePath, call, text_of
from ._frames import to_frame
from ._report import Report
from ._specs import Spec, make_spec


class Fsr(Report):
    """What fsr() found."""

    waves: pd.DataFrame
    """By step, each series' seven components and its DC term: waves["mains", "daily"], waves["mains", "dc"]."""

    @property
    def correlations(self) -> pd.DataFrame:
        """Spearman's coefficient, by component and weather: of the day, or the mean over all days."""
        return pd.DataFrame(self.data["correlations"], dtype=float).rename_axis("component")


def fsr(
    spec: Spec | pd.DataFrame,
    day: str | date | None = None,
    *,
    data: FilePath | None = None,
    set: Mapping[str, Any] | None = None,
) -> Fsr:
    """The mains against the weather, on one day or all: of a spec, or of a frame with "mains" and weather columns."""
    whole = {"data": spec} if isinstance(spec, pd.DataFrame) else spec
    report, waves = call(_core.fsr, make_spec(whole, data, set), text_of(day))
    result = Fsr(*report)
    result.waves = to_frame(waves)
    result.waves.columns = pd.MultiIndex.from_tuples([tuple(name.rsplit(".", 1)) for name in waves.names])
    return result
