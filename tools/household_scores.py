"""Scores `wattsplit profile` on labelled homes, each with networks that did not learn from it."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

APPLIANCES = ["kettle", "fridge", "microwave", "washer", "dishwasher", "dryer", "shower"]
LARGE_LOADS = ["heating", "cooling", "water_heating", "ev", "solar"]
# The files that each fold leaves out. The homes with a car, and the one without, are made from REFIT's house 2, and the
# cycling heater's from UK-DALE's.
FOLDS = {
    "fold_a": r"swiss_(1058711|2104831|7074836|7112806)|fontana_(1|4|8|11)\b|refit/|\bcar_|no_car",
    "fold_b": r"swiss_(1166611|6811710|7681038)|fontana_(3|6|10|16)\b|ukdale_[24]|ukdale/house_2|cycling_heater",
}
# Their licences are unclear, so nothing is learnt from them, not even the calibration.
SCORING_ONLY = r"redd_|ideal_|ausgrid_|smartstar_|sceaux"
# The recipe was developed with these in view.
DEVELOPMENT = r"swiss_(1166611|7112806)|fontana_[13]\b|car_3600|no_car|cycling_heater|ukdale_2"
MINUTE, HALF_HOUR, HOUR = pd.Timedelta("1min"), pd.Timedelta("30min"), pd.Timedelta("1h")


@dataclass(frozen=True)
class Home:
    name: str
    timezone: str
    readings: pd.DataFrame  # `mains`, each of `loads`, and perhaps `temperature_c`.
    loads: list[str]
    absent: list[str]
    made_up: bool = False

    @property
    def scoring_only(self) -> bool:
        return re.search(SCORING_ONLY, self.name) is not None

    @property
    def step(self) -> pd.Timedelta:
        times = pd.DatetimeIndex(self.readings.index)
        return (times[1:] - times[:-1]).min()

    def averaged(self, step: pd.Timedelta) -> "Home":
        means = self.readings.resample(step).mean()
        return replace(self, readings=means[means["mains"].notna()])


def read_table(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, index_col=0)
    return table.set_axis(pd.to_datetime(table.index, utc=True).rename("time"))


def labelled_homes(data: Path) -> list[Home]:
    homes = [
        Home(name, entry["timezone"], read_table(data / "homes" / f"{name}.csv.gz"), entry["loads"], entry["absent"])
        for name, entry in json.loads((data / "homes" / "homes.json").read_text()).items()
    ]
    names = {"aggregate": "mains", "washing_machine": "washer", "dish_washer": "dishwasher"}
    table = read_table(data / "ukdale" / "house_2_1min.csv.gz").rename(columns=names)
    table = table[(table["mains"] > 0) & (table.index < pd.Timestamp("2013-08-05", tz="UTC"))]
    return [*homes, Home("ukdale_2", "Europe/London", table, APPLIANCES[:5], [*LARGE_LOADS, "dryer", "shower"])]


def without_each_appliance(homes: list[Home]) -> Iterator[Home]:
    """Real homes that are known to lack an appliance, since its readings have been subtracted."""
    for home in homes:
        for load in [] if home.scoring_only else sorted(set(home.loads) & set(APPLIANCES)):
            mains = (home.readings["mains"] - home.readings[load].fillna(0)).clip(lower=1)
            yield Home(f"{home.name} less {load}", home.timezone, mains.to_frame("mains"), [], [load])


def made_up_homes(folder: Path) -> Iterator[Home]:
    for path in sorted(folder.glob("*.csv")):
        table = read_table(path)
        known = [load for load in APPLIANCES if load in table]
        has = [load for load in known if table[load].sum() > 0]
        yield Home(path.stem, "Europe/London", table, has, sorted(set(known) - set(has)), made_up=True)


def variants(home: Home) -> Iterator[tuple[str, Home]]:
    """The home as it was metered, and as poorer meters would give it."""
    yield "as metered", home
    if not set(home.loads + home.absent) & set(LARGE_LOADS):
        return
    coarse = home.averaged(HALF_HOUR) if home.step < HALF_HOUR else home
    if coarse.step == HALF_HOUR:
        yield "half hours", coarse
    yield "hours", home.averaged(HOUR)
    if "temperature_c" in home.readings:
        yield "no weather", replace(coarse, readings=coarse.readings.drop(columns="temperature_c"))
    if "solar" in home.loads:
        yield "imports only", replace(home, readings=home.readings.assign(mains=home.readings["mains"].clip(lower=0)))


@dataclass
class Scorer:
    program: Path
    work: Path

    def score_once(self, file: str, homes: list[Home]) -> pd.DataFrame:
        if not (self.work / file).exists():
            rows = [
                row | {"variant": name} for home in homes for name, one in variants(home) for row in self.score(one)
            ]
            pd.DataFrame(rows).to_csv(self.work / file, index=False)
        return pd.read_csv(self.work / file)

    def score(self, home: Home) -> Iterator[dict[str, object]]:
        fold = next((name for name, pattern in FOLDS.items() if re.search(pattern, home.name)), "shipped")
        if home.made_up or (home.step == MINUTE and not home.scoring_only):
            fold = "fold_b"  # All that calibrates the appliances comes from one network.
        with tempfile.TemporaryDirectory() as scratch:
            meter, steps = Path(scratch) / "meter.csv", Path(scratch) / "steps.csv"
            shown = home.readings.filter(["mains", "temperature_c"])
            stamps = np.datetime_as_string(shown.index.to_numpy("datetime64[s]"), timezone="UTC")
            shown.set_axis(pd.Index(stamps, name="time")).to_csv(meter)
            options: list[str | Path] = ["--timezone", home.timezone, "--models", self.work / fold, "--out", steps]
            done = subprocess.run([self.program, "profile", meter, *options, "--json"], capture_output=True, text=True)
            if done.returncode != 0:
                sys.exit(f"{home.name}: {done.stderr}")
            estimate = read_table(steps).reindex(index=shown.index, columns=home.loads).fillna(0)
        result = json.loads(done.stdout)
        for load in home.loads + home.absent:
            total = result["solar"] if load == "solar" else result["loads"].get(load)
            if total is None:
                continue
            row = {"home": home.name, "load": load, "has": load in home.loads, "made_up": home.made_up}
            row |= {"days": result["metered_hours"] / 24, "consumed_kwh": result["consumed_kwh"]}
            row |= {key: total[key] for key in ("kwh", "low", "high", "present")}
            row |= {f"evidence_{key}": value for key, value in total["evidence"].items()}
            if load in home.loads:
                truth = home.readings[load]
                row["true_kwh"] = truth.mean() * len(truth) * (home.step / HOUR) / 1000
                row["error"] = (estimate[load] - truth).abs().sum() / truth.sum()
            yield row


def markdown(table: pd.DataFrame) -> str:
    rows = [list(table.columns), ["---"] * table.shape[1], *table.fillna("").to_numpy().tolist()]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)


def tables(scores: pd.DataFrame) -> str:
    def two_places(value: float) -> str:
        return f"{value:.2f}"

    had = scores[scores["has"]].copy()
    had["holds"] = (had["low"] <= had["true_kwh"]) & (had["true_kwh"] <= had["high"])
    had["home"] = had["home"].map(lambda name: f"`{name}`" + ("*" if re.search(DEVELOPMENT, name) else ""))
    had["order"] = had["load"].map((LARGE_LOADS + APPLIANCES).index)
    had = had.sort_values(["order", "home"])
    own = had[had["variant"] == "as metered"].set_index(["load", "home"])
    totals = pd.DataFrame(
        {
            "metered kWh": own["true_kwh"].round(1),
            "estimated kWh": own["kwh"].round(1),
            "interval": own["low"].round(1).astype(str) + " to " + own["high"].round(1).astype(str),
            "chance": own["present"].map(two_places),
        }
    )
    errors = had.pivot_table("error", ["load", "home"], "variant", sort=False).map(two_places, na_action="ignore")
    had["kind"] = had["load"].where(had["load"].isin(LARGE_LOADS), "appliances")
    medians = had.pivot_table("error", "kind", "variant", "median", sort=False).map(two_places, na_action="ignore")
    had["homes"] = had["home"].str.contains(SCORING_ONLY).map({False: "in the calibration", True: "scoring only"})
    coverage = had.groupby(["homes", "variant"], sort=False).agg(loads=("holds", "size"), held=("holds", "sum"))
    lacked = scores[~scores["has"]].assign(share=lambda rows: 100 * rows["kwh"] / rows["consumed_kwh"])
    false = lacked.groupby("load", sort=False).agg(
        cases=("share", "size"), reported=("kwh", lambda kwh: (kwh > 0).sum()), worst=("share", "max")
    )
    parts: dict[str, pd.DataFrame] = {
        "Median errors": medians,
        "Each home's errors": errors,
        "Each home's energy, as metered": totals,
        "Intervals that held the truth": coverage,
        "Loads that a home lacks": false.round(1).rename(columns={"worst": "worst share of the use, %"}),
    }
    return "\n\n".join(f"## {title}\n\n{markdown(table.reset_index())}" for title, table in parts.items()) + "\n"
