"""Trains, calibrates and scores the networks behind `wattsplit profile`. docs/household-model.md has the method.

    python tools/household.py DATA WORK

A step whose result is already in WORK is not done again. WORK/shipped/ gets the three files for models/shipped/, and
WORK/scores.md the tables for docs/household-scores.md. It needs pandas.
"""

import argparse
import json
import shutil
import subprocess
from pathlib import Path

from household_calibration import NEUTRAL, fit_calibration
from household_scores import FOLDS, Scorer, labelled_homes, made_up_homes, tables, without_each_appliance

SPECS = Path(__file__).resolve().parent.parent / "models" / "shipped"
# The first stage of each network learns from none of the homes that it is scored on.
FIRST_LEAVES_OUT = {"large-loads": "homes/|refit/|ukdale/house_2", "appliances": "ukdale/house_2|ukdale_4"}


def train(programs: Path, data: Path, work: Path) -> None:
    def stage(network: str, folder: str, *options: str | Path) -> Path:
        weights = work / folder / f"{network}.safetensors"
        weights.parent.mkdir(parents=True, exist_ok=True)
        if not weights.exists():
            command: list[str | Path] = [programs / "train_household", SPECS / f"{network}.json", "--data", data]
            subprocess.run([*command, "--out", weights, *options], check=True)
        return weights

    for network, left_out in FIRST_LEAVES_OUT.items():
        first = stage(network, "first", "--leave-out", left_out)
        second: list[str | Path] = ["--stage", "second", "--start", first, "--seed", "1"]
        stage(network, "shipped", *second)
        for fold, pattern in FOLDS.items():
            if network == "large-loads":
                stage(network, fold, *second, "--leave-out", pattern)
            else:
                shutil.copy(first, work / fold)
    if not (work / "made_up").exists():
        command: list[str | Path] = [programs / "train_household", SPECS / "appliances.json", "--data", data]
        subprocess.run([*command, "--out", work / "made_up", "--homes", "120", "--seed", "2"], check=True)


def set_calibration(work: Path, calibration: dict[str, dict[str, object]]) -> None:
    lines = [f"  {json.dumps(load)}: {json.dumps(entry)}" for load, entry in calibration.items()]
    for folder in (*FOLDS, "shipped"):
        (work / folder / "calibration.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--programs", type=Path, default=Path("build/bin"))
    options = parser.parse_args()
    train(options.programs, options.data, options.work)

    scorer = Scorer(options.programs / "wattsplit", options.work)
    homes = labelled_homes(options.data)
    open_to_learning = [home for home in homes if not home.scoring_only]
    set_calibration(options.work, NEUTRAL)
    evidence = scorer.score_once(
        "evidence.csv", [*open_to_learning, *without_each_appliance(homes), *made_up_homes(options.work / "made_up")]
    )
    set_calibration(options.work, fit_calibration(evidence))
    (options.work / "scores.md").write_text(tables(scorer.score_once("scores.csv", homes)))


if __name__ == "__main__":
    main()
