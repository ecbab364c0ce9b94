"""`profile` of many homes gives each what it would get alone."""

import json
import os
import random
import shutil
import subprocess
import unittest

from households import Household
from workspace import PROGRAM, Workspace, read_csv, write_csv

MPIEXEC = shutil.which(os.environ.get("MPIEXEC", ""))
LONDON = ("--timezone", "Europe/London")
METER = {"time": "time", "mains (W)": "mains (W)"}


class Fleets(Workspace):
    def setUp(self):
        super().setUp()
        homes = {
            name: Household(21, seed=n, first_day=100).always_on(150).people()
            for n, name in enumerate(("7", "007", "12"))
        }
        homes["007"].car()
        homes["12"].panels()
        self.homes = {name: home.rows() for name, home in homes.items()}
        self.table = [
            {"meter": name} | {key: row[key] for key in METER} for name, rows in self.homes.items() for row in rows
        ]
        write_csv(self.folder / "all.csv", self.table)

    def summary(self, *words, out="out", status=0):
        self.done = self.wattsplit("profile", *words, *LONDON, "--out", out, status=status)
        return {row["home"]: row for row in read_csv(self.folder / out / "summary.csv")}

    def test_a_table_a_folder_and_each_home_alone_agree(self):
        (self.folder / "homes").mkdir()
        for name, rows in self.homes.items():
            write_csv(self.folder / f"homes/{name}.csv", rows, METER)
        table = self.summary("all.csv", "--id", "meter", "--price", 0.3, "--with-steps")
        folder = self.summary("--homes", "homes", "--price", 0.3, out="other")
        for name in self.homes:
            self.assertEqual(table[name] | {"notes": ""}, folder[name] | {"notes": ""})
            words = ("profile", f"homes/{name}.csv", *LONDON, "--price", 0.3, "--json", "--out", "steps.csv")
            alone = json.loads(self.wattsplit(*words).stdout)
            for load, figures in alone["loads"].items():
                for key, value in figures.items():
                    self.assertAlmostEqual(float(table[name][f"{load}_{key}"]), value, places=2)
            self.assertEqual(self.text(f"out/predictions/{name}.csv"), self.text("steps.csv"))
        for load, owner in (("ev", "007"), ("solar", "12")):
            self.assertEqual([name for name, row in table.items() if float(row[f"{load}_present"]) > 0.5], [owner])
        self.assertEqual(table["7"]["kettle_kwh"], "")
        self.assertFalse((self.folder / "out/rows.tmp").exists())

    def test_any_order_and_any_way_of_saving(self):
        expected = self.summary("all.csv", "--id", "meter")
        random.Random(0).shuffle(self.table)
        lines = [f'{row["time"]};"{row["meter"]}";{row["mains (W)"]}'.replace(".", ",") for row in self.table]
        text = "\r\n".join(["Export of all meters", "", "time;Meter;mains (W)", *lines[:50], ";;", *lines[50:]])
        (self.folder / "all.csv").write_bytes(text.encode("utf-16"))
        self.assertEqual(self.summary("all.csv", "--id", "METER", out="again"), expected)

    def test_a_row_for_each_home_and_day(self):
        clocks = [row["time"][11:16] for row in self.homes["7"][:48]]
        days = [
            {"meter": name, "date": rows[n]["time"][:10]}
            | {clock: rows[n + k]["mains (W)"] for k, clock in enumerate(clocks)}
            for name, rows in self.homes.items()
            for n in range(0, len(rows), 48)
        ]
        write_csv(self.folder / "wide.csv", days)
        wide, long = (
            self.summary("wide.csv", "--id", "meter", "--unit", "W", out="wide"),
            self.summary("all.csv", "--id", "meter"),
        )
        self.assertEqual([row["imported_kwh"] for row in wide.values()], [row["imported_kwh"] for row in long.values()])

    def test_a_bad_home_is_named_with_its_line_and_the_rest_are_kept(self):
        self.table[1500]["mains (W)"] = "1.2.3"
        write_csv(self.folder / "all.csv", self.table)
        rows = self.summary("all.csv", "--id", "meter", status=2)
        self.assertEqual(
            {name: row["status"] for name, row in rows.items()}, {"7": "done", "007": "failed", "12": "done"}
        )
        self.assertIn("all.csv, line 1502", rows["007"]["notes"])

        self.table[1500]["mains (W)"] = 300
        self.table[-1]["mains (W)"] = 999
        write_csv(self.folder / "all.csv", self.table[::-1])
        self.summary("all.csv", "--id", "meter")
        self.assertIn("2 home(s) done, 1 done before, 0 failed", self.done.stdout)

    def test_an_id_is_only_text(self):
        (self.folder / "victim.csv").write_text("keep")
        names = {"7": "../../victim", "007": "=1+1", "12": ""}
        write_csv(self.folder / "all.csv", [row | {"meter": names[row["meter"]]} for row in self.table])
        rows = self.summary("all.csv", "--id", "meter", "--with-steps", status=2)
        self.assertEqual(
            {name: row["status"] for name, row in rows.items()}, {"../../victim": "done", "'=1+1": "done", "": "failed"}
        )
        self.assertEqual(self.text("victim.csv"), "keep")

    def test_one_weather_file_serves_all_and_a_home_may_have_its_own(self):
        weather = {"time": "time", "temperature (°C)": "temperature (°C)"}
        write_csv(self.folder / "w.csv", self.homes["7"], weather)
        (self.folder / "homes/7").mkdir(parents=True)
        write_csv(self.folder / "homes/7/a.csv", self.homes["7"], weather)
        write_csv(self.folder / "homes/7/b.csv", self.homes["7"], METER)
        shared, own = (
            self.summary("all.csv", "w.csv", "--id", "meter")["7"],
            self.summary("--homes", "homes", out="own")["7"],
        )
        self.assertIn("outdoor temperature", shared["notes"])
        self.assertEqual(shared | {"notes": ""}, own | {"notes": ""})

    def test_refusals(self):
        def refused(*words):
            return self.wattsplit("profile", *words, status=2)

        self.assert_refused(refused("all.csv", "--id", "metre", "--out", "out"), '"meter"?')
        self.assert_refused(refused("all.csv", "--id", "meter"), "--out")
        self.summary("all.csv", "--id", "meter")
        self.assert_refused(refused("all.csv", "--id", "meter", "--out", "out", *LONDON, "--without", "ev"), "without")

    @unittest.skipUnless(MPIEXEC, "this build has no MPI")
    def test_two_ranks_give_the_same(self):
        launcher = [MPIEXEC, "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader", "-n", "2"]
        words = ["profile", "all.csv", "--id", "meter", *LONDON, "--out", "ranks"]
        subprocess.run([*launcher, PROGRAM, *words], cwd=self.folder, check=True, capture_output=True, timeout=600)
        self.summary("all.csv", "--id", "meter")
        self.assertEqual(self.text("ranks/summary.csv"), self.text("out/summary.csv"))
