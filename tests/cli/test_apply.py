"""`predict` on files that the model has never seen the like of: one, a stream, and a folder of them."""

import csv
import itertools
import json
import os
import shutil
import signal
import subprocess
import unittest

from browser import check_report
from workspace import PROGRAM, Workspace, read_csv, write_csv

MODEL = "out/models/tiny-0.safetensors"
MPIEXEC = shutil.which(os.environ.get("MPIEXEC", ""))


class MinuteModel(Workspace):
    def setUp(self):
        super().setUp()
        self.wattsplit("simulate", "--days", 3, "--step", "1min", "--out", "minutes.csv")
        self.rows = read_csv(self.folder / "minutes.csv")
        for row in self.rows:
            row["mains"] = round(float(row["mains"]) / 6) * 6  # Whole tenths of a watt-hour.
        columns = {"mains": "aggregate", "kettle": "kettle", "fridge": "fridge"}
        self.write("train.csv", {"time": "time", "aggregate": "mains", "kettle": "kettle", "fridge": "fridge"})
        self.spec |= {"inputs": ["mains"], "targets": ["kettle", "fridge"]}
        self.spec["data"]["sources"] = [{"file": "train.csv", "columns": columns}]
        self.spec["models"]["tiny"] |= {"window": 16, "train": {"steps": 30, "learning_rate": 0.02}}
        self.run_spec()
        self.write("meter.csv", {"time": "time", "Power (W)": "mains"})
        self.expected = self.predict("train.csv").stdout

    def write(self, name, columns, rows=None):
        write_csv(self.folder / name, rows or self.rows, columns)

    def predict(self, *words, status=0):
        return self.wattsplit("predict", MODEL, *words, "--device", "cpu", status=status)

    def assert_same_watts(self, text):
        rows, expected = (list(csv.DictReader(table.splitlines())) for table in (text, self.expected))
        self.assertEqual([row["time"] for row in rows], [row["time"] for row in expected])
        worst = max(abs(float(a["fridge"]) - float(b["fridge"])) for a, b in zip(rows, expected, strict=True))
        self.assertLess(worst, 0.01)


class BareFiles(MinuteModel):
    def test_the_mains_is_found_in_any_form(self):
        total = itertools.accumulate((row["mains"] / 60000 for row in self.rows), initial=5000)
        dial = [{"time": 1672531200 + 60 * n, "kwh": f"{kwh:.4f}"} for n, kwh in enumerate(total)]
        fine = [{"time": 1672531200 + 10 * n, "w": self.rows[n // 6]["mains"]} for n in range(6 * len(self.rows))]
        for row in self.rows:
            row |= {"kw": row["mains"] / 1000, "third": row["mains"] / 3, "wh": row["mains"] / 60, "id": "sensor.p1"}
        for taken, columns, rows in (
            ('"Power (kW)"', {"Date": "time", "Power (kW)": "kw", "Voltage": "mains", "Kettle": "kettle"}, None),
            ('"L1" + "L2" + "L3"', {"time": "time", "L1": "third", "L2": "third", "L3": "third"}, None),
            ('"clamp W"', {"time": "time", "clamp Wh": "wh", "clamp W": "mains"}, None),
            ('"sensor.p1"', {"entity_id": "id", "state": "mains", "last_changed": "time"}, None),
            ('"Import kWh"', {"time": "time", "Import kWh": "kwh", "Export kWh": "kwh"}, dial),
            ('"w"', {"time": "time", "w": "w"}, fine),
        ):
            with self.subTest(taken):
                self.write("mine.csv", columns, rows)
                done = self.predict("mine.csv")
                self.assertIn(f"took {taken} for the mains", done.stderr)
                self.assert_same_watts(done.stdout)

    def test_what_would_be_a_guess_is_refused_with_its_cause(self):
        total = 0
        for row in self.rows:
            before, total = total, total + row["mains"] / 60000
            row |= {"wh": row["mains"] / 60, "minus": -row["mains"], "id": "sensor.power"}
            row["dial"] = 5000 + total
            row["jumps"] = (int(10 * total) - int(10 * before)) / 10
        home_assistant = {"entity_id": "id", "state": "mains", "last_changed": "time"}
        for causes, columns, rows in (
            (['"oven", "garage"', "--column mains="], {"time": "time", "oven": "mains", "garage": "fridge"}, None),
            (['"Solar"'], {"time": "time", "Solar": "mains"}, None),
            (["--unit"], {"time": "time", "use": "wh"}, None),
            (['"p1", "tv"'], {"time": "time", "p1": "dial", "tv": "fridge"}, None),
            (["running total", "--unit kWh"], {"time": "time", "import": "dial", "tv": "fridge"}, None),
            (["mains=-HEADER"], {"time": "time", "power": "minus"}, None),
            (["too coarsely", "wattsplit profile"], {"time": "time", "kWh": "jumps"}, None),
            (["30min apart", "wattsplit profile"], {"time": "time", "power": "mains"}, self.rows[::30]),
            (["1h apart", "wattsplit profile"], {"time": "time", "aggregate": "mains"}, self.rows[::60]),
            (["5min apart", "wattsplit profile"], home_assistant, self.rows[::5]),
        ):
            with self.subTest(causes):
                self.write("mine.csv", columns, rows)
                self.assert_refused(self.predict("mine.csv", status=2), *causes)
        self.assert_refused(
            self.wattsplit("predict", "no-such", "meter.csv", status=2), "the shipped model is uk-homes"
        )

    def test_a_coarse_stretch_is_left_blank(self):
        self.write(
            "mine.csv", {"time": "time", "power": "mains"}, self.rows[:99] + self.rows[99:1539:60] + self.rows[1539:]
        )
        done = self.predict("mine.csv")
        blank = [n for n, row in enumerate(csv.DictReader(done.stdout.splitlines())) if not row["fridge"]]
        self.assertEqual(blank, list(range(99, 1539)))
        self.assertIn("24.0 hours", done.stderr)

    def test_an_outage_that_is_written_as_zeros(self):
        for row in self.rows[1000:1500]:
            row["mains"] = 0
        self.write("mine.csv", {"time": "time", "power": "mains"})
        self.assertIn("--missing 0", self.predict("mine.csv").stderr)
        self.assertEqual(json.loads(self.predict("mine.csv", "--missing", 0, "--json").stdout)["blank_steps"], 500)
        profile = json.loads(self.wattsplit("profile", "mine.csv", "--missing", 0, "--json").stdout)
        self.assertAlmostEqual(profile["metered_hours"], 72 - 500 / 60)

    def test_the_report(self):
        name = "<img src=x>.csv"
        self.wattsplit("simulate", "--days", 5, "--step", "1min", "--out", name)
        total = self.predict(name, "--price", 0.3, "--report", "r.html", "--out", "p.csv").stdout.split()[-1]
        page = check_report(self.folder / "r.html")
        self.assertEqual((len(page["charts"]), page["blank"]), (3, []))
        self.assertIn(name, page["text"])
        self.assertIn(total, page["text"])

    def test_the_summary_adds_up_with_gaps_and_export(self):
        self.rows[700]["mains"], self.rows[900]["mains"] = "", -1200
        self.write("mine.csv", {"time": "time", "power": "mains"})
        summary = json.loads(self.predict("mine.csv", "--json", "--price", 0.3, "--out", "p.csv").stdout)
        rows = read_csv(self.folder / "p.csv")
        loads = {name: sum(float(row[name] or 0) for row in rows) / 60000 for name in ("kettle", "fridge")}
        mains = sum(max(0, row["mains"] or 0) for row in self.rows) / 60000
        self.assertAlmostEqual(summary["loads"]["fridge"]["share"], loads["fridge"] / mains)
        self.assertAlmostEqual(summary["unexplained"]["cost"], 0.3 * (mains - sum(loads.values())), places=5)
        self.assertAlmostEqual(summary["exported_kwh"], 0.02)
        self.assertEqual(summary["blank_steps"], 1)
        self.assertIn("below 0 at 1 of", " ".join(summary["notes"]))

        self.assertRegex(self.predict("mine.csv", "--out", "p.csv").stdout, rf"\nmains +{mains:.2f} +100.0%")
        for words in ([], ["--out", "/dev/stdout"]):
            done = self.predict("mine.csv", *words)
            self.assertEqual(done.stdout, self.text("p.csv"))
            self.assertIn("unexplained", done.stderr)
        self.assert_refused(self.predict("mine.csv", "--price", "nan", status=2), "--price")
        self.assert_refused(self.predict("m*.csv", "--report", "mine.csv", status=2), "files to read")


class ShippedModel(Workspace):
    def test_works_by_name_and_knows_nothing_of_its_training_files(self):
        self.wattsplit("simulate", "--days", 2, "--step", "1min", "--out", "minutes.csv")
        rows = read_csv(self.folder / "minutes.csv")
        rows[500]["mains"] = 0  # No reading, in the training files.
        for row in rows:
            row["summer"] = row["time"][:-1].replace("-01-", "-07-")
        write_csv(self.folder / "meter.csv", rows, {"timestamp": "summer", "aggregate": "mains"})
        done = self.wattsplit("predict", "uk-homes", "meter.csv", "--device", "cpu")
        self.assertIn('took "aggregate" for the mains', done.stderr)
        loads = list(csv.DictReader(done.stdout.splitlines()))
        self.assertEqual(list(loads[0]), ["time", "kettle", "fridge", "microwave", "washer", "dishwasher"])
        for row, watts in zip(rows, loads, strict=True):
            self.assertEqual(watts.pop("time"), row["summer"] + "Z")
            self.assertLessEqual(sum(map(float, watts.values())), float(row["mains"]) + 0.01)

        command = [PROGRAM, "predict", "uk-homes", "-", "--follow", "--device", "cpu"]
        live = subprocess.run(command, input=self.text("meter.csv"), capture_output=True, text=True, timeout=120)
        self.assertEqual(live.stdout, done.stdout)
        self.assert_refused(self.wattsplit("predict", "uk-homes", "home.csv", status=2), "1h", "wattsplit profile")
        self.assert_refused(self.wattsplit("predict", "uk", "meter.csv", status=2), "uk-homes")


class Follow(MinuteModel):
    def test_estimates_come_while_the_pipe_is_open_and_the_rest_at_a_signal(self):
        lines = [f"{1672531200 + 60 * n}.000000001 {row['mains']}\n" for n, row in enumerate(self.rows)]
        expected = self.expected.splitlines(keepends=True)
        command = [PROGRAM, "predict", MODEL, "-", "--follow", "--device", "cpu"]
        pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
        with subprocess.Popen(command, cwd=self.folder, text=True, **pipes) as child:
            child.stdin.writelines(lines[:200])
            child.stdin.flush()
            early = 1 + 200 - 15 - 13
            self.assertEqual([child.stdout.readline() for _ in range(early)], expected[:early])
            child.send_signal(signal.SIGINT)
            self.assertEqual(len(child.stdout.readlines()), 15 + 13)
            self.assertRegex(child.stderr.read(), "(?s)15min more.* 13 readings.*unexplained")
        self.assertEqual(child.returncode, 0)
        whole = subprocess.run(command, cwd=self.folder, input="".join(lines), capture_output=True, text=True)
        self.assertEqual(whole.stdout, self.expected)


class Homes(MinuteModel):
    def setUp(self):
        super().setUp()
        (self.folder / "homes/split").mkdir(parents=True)
        for name in ("a.csv", "=b.csv", "summary.csv"):
            shutil.copy(self.folder / "meter.csv", self.folder / "homes" / name)
        self.write("homes/split/1.csv", {"time": "time", "W": "mains"}, self.rows[:2000])
        self.write("homes/split/2.csv", {"time": "time", "W": "mains"}, self.rows[2000:])
        (self.folder / "homes/bad.csv").write_text("time,power\n2024-01-01 00:00,5\n2024-01-01 00:01,6\n2024-13-01,x\n")

    def homes(self, *words, status):
        return self.predict("--homes", "homes", "--out", "results", *words, status=status)

    def assert_all_but_the_bad_one_done(self):
        summary = {row["home"]: row for row in read_csv(self.folder / "results/summary.csv")}
        self.assertEqual(list(summary), ["'=b", "a", "bad", "split", "summary"])
        self.assertEqual(summary["bad"]["status"], "failed")
        self.assertIn("bad.csv, line 4", summary["bad"]["notes"])
        self.assertAlmostEqual(float(summary["a"]["mains_kwh"]), sum(row["mains"] for row in self.rows) / 60000, 2)
        self.assertIn("for the mains", summary["a"]["notes"])
        for name in ("a", "=b", "split", "summary"):
            self.assertEqual(self.text(f"results/predictions/{name}.csv"), self.expected)

    def test_a_bad_file_stops_no_other_and_the_same_command_goes_on(self):
        self.assertIn("4 home(s) done, 0 done before, 1 failed", self.homes(status=2).stdout)
        self.assert_all_but_the_bad_one_done()
        log = self.folder / "results/homes.jsonl"
        done = [line for line in log.read_text().splitlines(keepends=True) if '"error":""' in line]
        log.write_text("".join(done)[:-9])  # As after a kill.
        self.assertIn("1 home(s) done, 3 done before", self.homes("--price", 0.25, status=2).stdout)
        self.assert_all_but_the_bad_one_done()

        shutil.copy(self.folder / "meter.csv", self.folder / "homes/bad.csv")
        self.write("homes/a.csv", {"time": "time", "W": "mains"}, self.rows[:100])
        again = self.homes(status=0)
        self.assertIn("2 home(s) done, 3 done before, 0 failed", again.stdout)
        self.assertIn("a has changed", again.stderr)

    def test_nothing_else_is_overwritten(self):
        self.assert_refused(self.predict("--homes", "homes", "--out", "out", status=2), "not empty")
        self.assert_refused(self.predict("--homes", "homes", "--out", "homes/x", status=2), "within --homes")
        shutil.copy(self.folder / "meter.csv", self.folder / "homes/a.txt")
        self.assertIn("a.csv and a.txt would share", self.homes("--summary-only", status=2).stderr)
        self.assertEqual(list((self.folder / "results/predictions").iterdir()), [])
        self.assert_refused(self.homes("--summary-only", "--unit", "kW", status=2), "reading options")

    @unittest.skipUnless(MPIEXEC, "this build has no MPI")
    def test_ranks_share_the_homes(self):
        launcher = [MPIEXEC, "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader", "-n", "3"]
        words = ["predict", MODEL, "--homes", "homes", "--out", "results", "--threads", "1", "--device", "cpu"]
        done = subprocess.run(
            [*launcher, PROGRAM, *words], cwd=self.folder, capture_output=True, text=True, timeout=120
        )
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertEqual(done.stdout.count("4 home(s) done"), 1)
        self.assert_all_but_the_bad_one_done()
