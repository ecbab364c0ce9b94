import json
import os
import re
import shutil
import statistics
from pathlib import Path

import browser
import native_layouts
from workspace import Workspace, read_csv

SPECS = Path(__file__).parents[2] / "experiments/papers"
TABLES = {1: range(1, 11), 2: (1, 2), 3: (1, 2, 3, 4)}
FIGURES = {1: (3, 4, 5, 6, 7, 8, 11, 12), 2: (2, 3, 4), 3: (7, 8, 9, 10)}


def shrink(value):
    """The quick budget, cut down to a few steps of training."""
    if not isinstance(value, dict):
        return value
    smaller = {"steps": 4, "epochs": 1, "trials": 1, "seeds": [0, 1], "max_samples": 200}
    return {key: smaller[key] if key in smaller else shrink(item) for key, item in value.items()}


class Reproduce(Workspace):
    def reproduce(self, paper, status=0):
        options = ("--data", "data", "--out", "out", "--specs", "specs", "--device", "cpu")
        return self.wattsplit("reproduce", paper, *options, status=status)

    def setUp(self):
        super().setUp()
        self.data = self.folder / "data"
        self.data.mkdir()
        shutil.copytree(SPECS, self.folder / "specs")
        for path in (self.folder / "specs").glob("*/*.json"):
            experiment = json.loads(re.sub(r"(?m)^//.*", "", path.read_text()))
            if "quick" in experiment:
                path.write_text(json.dumps(experiment | {"quick": shrink(experiment["quick"])}))

    def simulate(self):
        self.wattsplit("simulate", "--days", 28, "--step", "1min", "--out", "minutes.csv")
        return native_layouts.Simulated(self.folder / "minutes.csv", 60)

    def table(self, paper, name):
        return read_csv(self.folder / f"out/paper_{paper}/{name}.csv")

    def test_the_papers_own_data_fills_every_table_and_figure(self):
        home = self.simulate()
        for name in ("ampds2", "ukdale", "dataport", "substation"):
            getattr(native_layouts, "write_" + name)(self.data, home)
        first = self.reproduce("all")
        self.assertLess(first.stderr.index("Estimate"), first.stderr.index("trained in"))
        self.assertNotIn("tand-in", first.stdout)
        for paper, numbers in TABLES.items():
            for number in numbers:
                rows = self.table(paper, f"table_{number}")
                self.assertEqual({row["stand_in"] for row in rows}, {"no"})
                self.assertTrue(all(int(row["seeds"]) > 0 for row in rows), (paper, number))
                self.assertIn(r"\toprule", self.text(f"out/paper_{paper}/table_{number}.tex"))
                self.assertIn("| published |", self.text(f"out/paper_{paper}/table_{number}.md"))
            for number in FIGURES[paper]:
                self.assertGreater(len(self.table(paper, f"figure_{number}")), 40)
            browser.check_report(self.folder / f"out/paper_{paper}/report.html")

        # A cell, and a verdict's mean, from the run's own files.
        def errors(run, model):
            results = self.json(f"out/paper_1/runs/{run}.ampds2.quick/metrics.json")["results"]
            return [result["mae"] for result in results if result["model"] == model]

        cell = next(row for row in self.table(1, "table_9") if row["Model"] == "Network with FSR")
        ours = errors("heating", "with_fsr")
        self.assertEqual(float(cell["published"]), 133.853)
        self.assertAlmostEqual(float(cell["ours"]), statistics.mean(ours), delta=1e-3)
        self.assertAlmostEqual(float(cell["sd"]), statistics.stdev(ours), delta=1e-3)
        self.assertAlmostEqual(float(cell["difference"]), statistics.mean(ours) - 133.853, delta=1e-3)
        case = next(row for row in self.table(1, "verdicts") if row["Claim"] == "Frequency inputs help")
        gain = statistics.mean(errors("heating_paired", "with_fsr")) - statistics.mean(
            errors("heating_paired", "without_fsr")
        )
        self.assertAlmostEqual(float(case["Mean"]), gain, delta=0.01 * abs(gain) + 1e-3)

        # The paired networks differ in their inputs alone.
        models = self.json("out/paper_1/runs/lighting_paired.ukdale.quick/spec.json")["models"]
        self.assertEqual(models["with_fsr"] | {"extra_inputs": []}, models["without_fsr"])

        before = self.table(3, "table_3")
        self.assertNotIn("trained in", self.reproduce(3).stderr)
        self.assertEqual(self.table(3, "table_3"), before)

    def test_without_data_each_table_says_how_to_get_it(self):
        self.wattsplit("reproduce", "all", "--data", "data", "--out", "out", "--budget", "paper")
        self.assertIn("wattsplit fetch ampds2", self.text("out/paper_1/table_1.md"))
        self.assertIn("Dataport", self.text("out/paper_3/table_2.md"))
        for paper, numbers in TABLES.items():
            self.assertEqual({row["Verdict"] for row in self.table(paper, "verdicts")}, {"cannot tell"})
            for number in numbers:
                self.assertEqual({row["ours"] for row in self.table(paper, f"table_{number}")}, {""})

    def test_a_stand_in_is_named_and_cannot_tell_about_a_load_that_it_lacks(self):
        home = self.simulate()
        for name in ("ukdale", "london_weather"):
            (self.data / name).mkdir()
        rows = [(f"{native_layouts.utc(t):%Y-%m-%d %H:%M:%S}", r) for t, r in home.over("2013-07-05", "2013-07-20", 30)]
        native_layouts.write(
            self.data / "ukdale/house_2_30s.csv.gz",
            "Time,Aggregate,Kettle,Dishwasher",
            (f"{time},{row['mains']},{row['kettle']},{row['dishwasher']}" for time, row in rows),
        )
        native_layouts.write(
            self.data / "london_weather/weather_hourly_darksky.csv.gz",
            "time,temperature,windSpeed",
            (f"{time},{row['temperature']},{row['lighting']}" for time, row in rows[::120]),
        )
        done = self.reproduce(2)
        self.assertIn("not metered", done.stdout)
        self.assertNotRegex(self.text("out/paper_2/table_2.md"), r"\| ours")
        self.assertEqual({row["stand_in"] for row in self.table(2, "table_2")}, {"yes"})
        fan = self.table(2, "verdicts")[0]
        self.assertEqual((fan["Case"], fan["Verdict"]), ("Fan", "cannot tell"))

    def test_faulty_data_is_reported_after_the_rest_is_done(self):
        (self.data / "dataport.csv").write_text("nothing,here\n1,2\n")
        self.assertIn("dataport.csv", self.reproduce(3, status=2).stderr)
        self.assertIn("could not be used", self.text("out/paper_3/table_1.md"))
        self.assertIn("fetch ukdale", self.text("out/paper_3/table_3.md"))

    def test_a_folder_with_other_files_is_left_alone(self):
        (self.folder / "out/paper_2").mkdir(parents=True)
        (self.folder / "out/paper_2/table_1.csv").write_text("mine")
        self.assert_refused(self.reproduce(2, status=2), "holds something else")
        self.assertEqual(os.listdir(self.folder / "out/paper_2"), ["table_1.csv"])
