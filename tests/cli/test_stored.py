"""What the releases stored, all in format version 1, opens whole and gives the values that it gave then."""

import json
import os
import shutil
from pathlib import Path

from workspace import Workspace, read_csv, write_csv

STORED = Path(__file__).parent.parent / "fixtures" / "format_1"  # By 0.1.0.
SECOND = STORED.parent / "release_0.2.0"


def day_with_all_five_loads():
    """Watts by the minute: a fridge, a kettle, a microwave, a washer that heats and then churns, and a dishwasher."""
    watts = [120 + n * 7 % 5 + (90 if n % 50 < 20 else 0) for n in range(900)]
    spells = [(60, 3, 2800), (140, 4, 1350), (640, 16, 2100), (656, 35, 90), (691, 13, 2100), (850, 2, 1350)]
    for start, minutes, power in [*spells, (300, 14, 1900), *((300 + n, 1, 80 + n * 53 % 210) for n in range(-5, 85))]:
        for n in range(start, start + minutes):
            watts[n] += power
    return [{"time": 1672531200 + 60 * n, "mains": power} for n, power in enumerate(watts)]


class Stored(Workspace):
    def copy(self, stored, name):
        shutil.copytree(stored, self.folder / name)
        for path in (self.folder / name).rglob("*"):
            if path.suffix in (".json", ".result"):
                path.write_text(path.read_text().replace("DATA_DIR", str(self.folder.resolve())))

    def assert_ends_with(self, name, stored):
        expected = read_csv(stored)
        for row, wanted in zip(read_csv(self.folder / name)[-len(expected) :], expected, strict=True):
            self.assertEqual((list(row), row["time"]), (list(wanted), wanted.pop("time")))
            for load, watts in wanted.items():
                self.assertAlmostEqual(float(row[load]), float(watts), delta=0.05, msg=f"{load} at {row['time']}")


class StoredModels(Stored):
    def test_every_type_of_format_version_1_still_gives_its_predictions(self):
        models = sorted((STORED / "models").glob("*.safetensors"))
        self.assertEqual(len(models), 10)
        for model in models:
            with self.subTest(model.name):
                self.wattsplit("predict", model, "home.csv", "--out", "p.csv")
                self.assert_ends_with("p.csv", STORED / "predictions" / f"{model.stem}.csv")

    def test_the_default_model_gives_its_predictions_and_knows_its_excluded_day(self):
        self.wattsplit("predict", SECOND / "run/models/default-0.safetensors", "home.csv", "--out", "p.csv")
        self.assert_ends_with("p.csv", SECOND / "run/predictions/default-0.csv")
        blank = {row["time"][:10] for row in read_csv(self.folder / "p.csv") if not row["heat_pump"]}
        self.assertEqual(blank, {"2023-01-20"})

    def test_uk_homes_gives_its_values_for_every_load(self):
        write_csv(self.folder / "day.csv", day_with_all_five_loads())
        loads = json.loads(self.wattsplit("predict", "uk-homes", "day.csv", "--out", "p.csv", "--json").stdout)["loads"]
        self.assertGreater(min(load["kwh"] for load in loads.values()), 0.005)
        self.assert_ends_with("p.csv", STORED.parent / "uk-homes.csv")  # It changes only with the shipped weights.


class StoredFolders(Stored):
    def test_a_run_is_kept_and_its_spec_repeats_it(self):
        self.copy(SECOND / "run", "out")
        stored = self.json("out/metrics.json")
        self.assert_refused(self.wattsplit("run", "out/spec.json", "--out", "out", status=2), "finished run")
        self.wattsplit("run", "out/spec.json", "--out", "again", "--device", "cpu")
        again = self.json("again/metrics.json")
        self.assertEqual(again["provenance"]["data_sha256"], stored["provenance"]["data_sha256"])
        self.assertEqual(again["zero"], stored["zero"])
        self.assertAlmostEqual(again["results"][0]["mae"] / stored["results"][0]["mae"], 1, delta=0.02)

    def test_a_folder_of_homes_goes_on(self):
        self.copy(SECOND / "homes_results", "results")
        (self.folder / "homes").mkdir()
        for name, seed in (("a", 1), ("b", 2), ("c", 1)):
            self.wattsplit("simulate", "--days", 2, "--step", "1h", "--seed", seed, "--out", f"homes/{name}.csv")
            os.utime(self.folder / f"homes/{name}.csv", (1700000000, 1700000000))
        before = self.text("results/summary.csv")
        model = SECOND / "run/models/default-0.safetensors"
        done = self.wattsplit("predict", model, "--homes", "homes", "--out", "results")
        self.assertIn("1 home(s) done, 2 done before", done.stdout)
        self.assertTrue(self.text("results/summary.csv").startswith(before))
        self.assert_ends_with("results/predictions/c.csv", SECOND / "homes_results/predictions/a.csv")


class StoredSearches(Stored):
    def restore(self, name):
        shutil.copy(STORED / "search.json", self.folder)
        self.copy(STORED / name, "out")

    def tune(self):
        return self.wattsplit("tune", "search.json", "--out", "out", "--device", "cpu", "--jobs", 1)

    def test_a_finished_run_folder_gives_its_results_and_its_best_spec_runs(self):
        self.restore("finished_search")
        stored = self.json("out/metrics.json")["results"][0]["mae"]
        done = self.tune()
        self.assertIn("already finished", done.stderr)
        self.assertIn(f"{stored:.1f}", done.stdout)
        self.wattsplit("run", "out/best.json", "--out", "again", "--device", "cpu")
        self.assertAlmostEqual(self.json("again/metrics.json")["results"][0]["mae"], stored, delta=stored / 100)

    def test_an_unfinished_search_goes_on_from_its_log_and_its_checkpoint(self):
        self.restore("unfinished_search")
        before, started = self.text("out/trials.jsonl"), self.json("out/work/trial-3.started")
        self.assertIn("Resuming", self.tune().stderr)
        self.assertTrue(self.text("out/trials.jsonl").startswith(before))
        trials = [json.loads(line) for line in self.text("out/trials.jsonl").splitlines()]
        self.assertEqual([trial["trial"] for trial in trials], [1, 2, 3, 4])
        self.assertEqual(trials[2]["params"], started["params"])
