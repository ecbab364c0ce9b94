"""Writes tests/fixtures/data_oracle.json: what SciPy, pandas and `holidays` make of small made-up inputs."""

import json
from pathlib import Path

import holidays
import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline

RANDOM = np.random.default_rng(1)


def spline(points: int) -> dict[str, object]:
    """Unevenly spaced readings from midnight on, and the spline's values at each half hour up to the last."""
    times = 3600 * np.cumsum([0, *RANDOM.integers(1, 4, points - 1)])
    values = RANDOM.normal(10, 5, points).round(1)
    expected = CubicSpline(times, values)(np.arange(0, times[-1] + 1, 1800))
    return {"times": times.tolist(), "values": values.tolist(), "expected": expected.round(6).tolist()}


def clock_change(zone: str, start: str) -> dict[str, object]:
    """Eight hours of 20-minute readings with local stamps, and their hourly means."""
    times = pd.date_range(start, periods=24, freq="20min", tz="UTC")
    watts = pd.Series(RANDOM.integers(100, 3000, len(times)), times)
    rows = [f"{time.tz_convert(zone):%Y-%m-%d %H:%M},{value}" for time, value in zip(times, watts, strict=True)]
    means = watts.resample("1h").mean().round(3).tolist()
    return {"zone": zone, "start": int(times[0].timestamp()), "rows": "\n".join(rows), "expected": means}


def public_holidays(region: str, year: int) -> dict[str, object]:
    country, _, subdivision = region.partition("-")
    dates = sorted(holidays.country_holidays(country, subdivision or None, year))
    return {"region": region, "year": year, "expected": [str(day) for day in dates]}


def main() -> None:
    oracle = {
        "splines": [spline(points) for points in (2, 3, 4, 5, 12)],
        "clock_changes": [
            clock_change("Europe/London", "2023-03-25 22:00"),
            clock_change("Europe/London", "2023-10-28 22:00"),
            clock_change("Australia/Sydney", "2023-04-01 12:00"),
            clock_change("Australia/Sydney", "2023-09-30 12:00"),
            clock_change("America/Santiago", "2023-04-02 00:00"),
        ],
        "holidays": [
            public_holidays("CA-BC", 2014),
            public_holidays("GB-ENG", 2022),
            public_holidays("GB-SCT", 2005),
            public_holidays("US", 2040),
        ],
    }
    (Path(__file__).parent.parent / "fixtures" / "data_oracle.json").write_text(json.dumps(oracle) + "\n")


if __name__ == "__main__":
    main()
