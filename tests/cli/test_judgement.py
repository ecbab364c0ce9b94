"""Every command finds the same mains, and comes to the same judgement of it. The oracles are sums in Python."""

import csv
import itertools
import json
import os
import re
import subprocess
import sys
import unittest
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from faulty_homes import DAY, changed, homes, kwh_of, stamp
from workspace import PROGRAM, Workspace, read_csv, write_csv

MODEL = "out/models/tiny-0.safetensors"

# Run by an interpreter that has the module. It reads each file with pandas, so that the engine is given a frame.
IN_PYTHON = """
import contextlib, io, json, sys
import pandas as pd
import wattsplit as ws
answers = {}
for name in sys.argv[1:]:
    frame = pd.read_csv(name, index_col=0, parse_dates=True)
    with contextlib.redirect_stderr(io.StringIO()) as said:
        try:
            answers[name] = [ws.load("uk-homes").report(frame).data["imported_kwh"], said.getvalue()]
        except ws.InputError as error:
            answers[name] = [None, str(error)]
print(json.dumps(answers))
"""


def blank_rows(text):
    return [n for n, row in enumerate(csv.reader(text.splitlines()[1:])) if not row[1]]


class Minutes(Workspace):
    def setUp(self):
        super().setUp()
        self.wattsplit("simulate", "--days", 6, "--step", "1min", "--out", "minutes.csv")
        self.minutes = read_csv(self.folder / "minutes.csv")
        for row in self.minutes:
            row["mains"] = float(row["mains"])

    def write(self, rows, columns=None, name="mine.csv"):
        write_csv(self.folder / name, rows, columns)
        return name

    def attempt(self, *words, text=None):
        return subprocess.run([PROGRAM, *map(str, words)], cwd=self.folder, input=text, capture_output=True, text=True)

    def ask(self, *words):
        return json.loads(self.wattsplit(*words, "--json").stdout)

    def follow(self, name):
        return self.attempt("predict", "uk-homes", "-", "--follow", text=self.text(name))


class OneJudgement(Minutes):
    def answers(self, name, home):
        """For each command, what it said and what it made of the home."""
        source = {"file": name, "columns": {"mains": home.mains, "fridge": "fridge"}}
        spec = {"data": {"sources": [source]}, "targets": ["fridge"], "models": {"co": {"type": "co"}}}
        (self.folder / f"{name}.json").write_text(json.dumps(spec))
        return {
            "inspect": self.attempt("inspect", name, "--json"),
            "init": self.attempt("init", name, "--out", "-"),
            "run": self.attempt("run", f"{name}.json", "--out", f"{name}.run"),
            "predict": self.attempt("predict", "uk-homes", name, "--json", "--out", f"{name}.loads"),
            "follow": self.follow(name),
            "profile": self.attempt("profile", name, "--json"),
        }

    def assert_all_refuse(self, answers, words):
        self.assertIn(words, json.loads(answers.pop("inspect").stdout)["refusal"])
        for command, done in answers.items():
            self.assertEqual((command, done.returncode, done.stdout), (command, 2, ""), done.stderr)
            self.assertIn(words, done.stderr.splitlines()[-1])
            self.assertNotRegex(done.stderr, "--(unit|column)" if command == "run" else '"(unit|columns)"')

    def assert_all_agree(self, answers, name, home):
        for command, done in answers.items():
            self.assertEqual((command, done.returncode), (command, 0), done.stderr)
            self.assertIn(home.note, done.stderr, command)
            if len(home.blank) > 1:
                self.assertIn(f"{stamp(home.blank.start)} to {stamp(home.blank.stop)}", done.stderr, command)
            else:
                self.assertNotIn("taken as missing", done.stderr, command)
        inspection, loads, profile = (json.loads(answers[key].stdout) for key in ("inspect", "predict", "profile"))
        self.assertEqual((inspection["mains"], inspection["refusal"]), (home.mains, None))
        net = sum(inspection["columns"][header]["energy_kwh"] for header in home.mains)
        for kwh in (net + profile["exported_kwh"], loads["mains"]["kwh"], profile["imported_kwh"]):
            self.assertAlmostEqual(kwh, home.kwh, places=2)
        spec = json.loads(answers["init"].stdout)
        self.assertIn(spec["data"]["sources"][0]["columns"]["mains"], (home.mains, *home.mains[: 2 - len(home.mains)]))
        self.assertEqual(spec["targets"], ["fridge"])
        self.assertEqual(self.json(f"{name}.run/metrics.json")["data"][0]["missing_steps"], len(home.blank))
        self.assertEqual(blank_rows(self.text(f"{name}.loads")), list(home.blank))
        self.assertEqual(answers["follow"].stdout, self.text(f"{name}.loads"))
        self.assertAlmostEqual(60 * profile["metered_hours"], 6 * DAY - len(home.blank))

    def in_python(self, names):
        """Nothing in a build without the module."""
        if not os.environ.get("MODULE_PYTHON"):
            print("The Python module is not built, so its frames are left out.", file=sys.stderr)
            return {}
        command = [os.environ["MODULE_PYTHON"], "-B", "-c", IN_PYTHON, *names]
        return json.loads(subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE, check=True).stdout)

    def test_of_faulty_homes_and_of_sound_ones_that_look_odd(self):
        cases = {f"{name.replace(' ', '_')}.csv": home for name, home in homes(self.minutes).items()}
        for name, home in cases.items():
            with self.subTest(name):
                answers = self.answers(self.write(home.rows, name=name), home)
                self.assert_all_refuse(answers, home.refusal) if home.refusal else self.assert_all_agree(
                    answers, name, home
                )
        for name, (kwh, said) in self.in_python(cases).items():
            with self.subTest(name, command="Python"):
                self.assertIn(cases[name].refusal or cases[name].note, said)
                self.assertAlmostEqual(kwh, None if cases[name].refusal else cases[name].kwh, places=2)


class FindingTheMains(Minutes):
    def test_no_other_column_stands_in_for_it(self):
        for row in self.minutes:
            row |= {"empty": "", "id": "sensor.solar_power"}
        for words, columns in (
            ('"mains" would be the mains', {"time": "time", "mains": "empty", "fridge": "fridge"}),
            ("made or exported", {"entity_id": "id", "state": "mains", "last_changed": "time"}),
            ("made or exported", {"time": "time", "PV power": "mains", "Inverter (W)": "mains"}),
            ("no column is the whole", {"time": "time", "heat_pump": "heat_pump", "fridge": "fridge"}),
            ("no column is the whole", {"time": "time", "fridge": "fridge"}),
        ):
            name = self.write(self.minutes, columns)
            for command in (["init"], ["profile"], ["predict", "uk-homes"]):
                with self.subTest(words, command=command):
                    self.assert_refused(self.wattsplit(*command, name, status=2), words, "--column mains=")
            self.assertIn(words, self.follow(name).stderr)
        self.assertGreater(self.ask("profile", name, "--column", "mains=fridge")["kwh"], 4)

    def test_a_total_beside_its_phases(self):
        for total, phase in (
            ("sensor.power", "sensor.power_l{}"),
            ("sensor.pro3em_total_active_power", "sensor.pro3em_phase_{}_active_power"),
            ("sensor.p1_meter_power", "sensor.p1_meter_power_phase_{}"),
            ("sensor.em", "sensor.em_channel_{}"),
        ):
            shares = {phase.format(1): 0.5, total: 1, phase.format(2): 0.3, phase.format(3): 0.2}
            rows = [
                {"entity_id": name, "state": row["mains"] * share, "last_changed": row["time"]}
                for name, share in shares.items()
                for row in self.minutes
            ]
            with self.subTest(total):
                self.assertEqual(self.ask("inspect", self.write(rows))["mains"], [total])
                self.assertAlmostEqual(
                    self.ask("predict", "uk-homes", "mine.csv")["mains"]["kwh"], kwh_of(self.minutes), 2
                )

    def test_two_meters_are_not_averaged_but_two_exports_of_one_may_overlap(self):
        self.wattsplit("simulate", "--days", 6, "--step", "1min", "--seed", 1, "--out", "other.csv")
        self.assert_refused(
            self.wattsplit("predict", "uk-homes", "minutes.csv", "other.csv", status=2), "not of one meter"
        )
        self.write(self.minutes[:5000], name="a1.csv")
        self.write(self.minutes[4000:], name="a2.csv")
        for files in (["a1.csv", "a2.csv"], ["a?.csv"]):
            self.assertAlmostEqual(self.ask("predict", "uk-homes", *files)["mains"]["kwh"], kwh_of(self.minutes), 2)
        self.write(read_csv(self.folder / "other.csv")[4700:5000], name="a3.csv")
        self.assert_refused(self.wattsplit("profile", "a?.csv", status=2), "different readings")


class Pace(Minutes):
    def filled(self, minutes):
        def mean(n, _):
            return round(sum(row["mains"] for row in self.minutes[n - n % 30 :][:30]) / 30, 1)

        return self.write(changed(self.minutes, minutes, mains=mean))

    def test_half_hours_that_were_filled_forward_are_known_for_coarse(self):
        name = self.filled(range(6 * DAY))
        for done in (self.attempt("predict", "uk-homes", name), self.follow(name)):
            self.assertEqual(done.returncode, 2)
            self.assert_refused(done, "30min apart", "only repeat", "wattsplit profile")
        profile = self.ask("profile", name)
        self.assertEqual((profile["step_seconds"], self.ask("inspect", name)["step_seconds"]), (1800, 1800))
        self.assertAlmostEqual(profile["kwh"], kwh_of(self.minutes), places=1)

    def test_one_such_day_among_fine_ones_is_left_blank(self):
        name = self.filled(range(2 * DAY, 3 * DAY))
        loads = self.wattsplit("predict", "uk-homes", name).stdout
        self.assertEqual(blank_rows(loads), list(range(2 * DAY, 3 * DAY)))
        self.assertEqual(self.follow(name).stdout, loads)

    def test_a_meter_that_reports_only_changes_is_sound(self):
        changes = [next(same) for _, same in itertools.groupby(self.minutes[:-1], lambda row: row["mains"])]
        whole = self.ask("predict", "uk-homes", "minutes.csv")
        for row in self.minutes:
            row["id"] = "sensor.power"
        for columns in (
            {"time": "time", "power": "mains"},
            {"entity_id": "id", "state": "mains", "last_changed": "time"},
        ):
            found = self.ask("predict", "uk-homes", self.write([*changes, self.minutes[-1]], columns))
            self.assertEqual(found["blank_steps"], 0)
            self.assertAlmostEqual(found["mains"]["kwh"], whole["mains"]["kwh"], delta=0.1)
            self.assertAlmostEqual(found["loads"]["fridge"]["kwh"], whole["loads"]["fridge"]["kwh"], delta=0.05)


class Reading(Minutes):
    @unittest.skipUnless(os.path.exists("/proc/self/io"), "needs the kernel's count of bytes read")
    def test_a_plain_file_is_read_once_but_for_its_head(self):
        def bytes_read(*words):
            # A process inherits the counts of its children once they have ended.
            before = int(Path("/proc/self/io").read_text().split()[1])
            self.wattsplit(*words)
            return int(Path("/proc/self/io").read_text().split()[1]) - before

        self.wattsplit("simulate", "--days", 90, "--step", "1min", "--out", "long.csv")
        more = (self.folder / "long.csv").stat().st_size - (self.folder / "minutes.csv").stat().st_size
        for words in (["predict", "uk-homes", "--json"], ["profile"]):
            self.assertLess(bytes_read(*words, "long.csv") - bytes_read(*words, "minutes.csv"), 1.1 * more)


class Units(Minutes):
    def test_energy_is_refused_until_its_unit_is_given(self):
        kwh = sum(float(row["mains"]) for row in self.rows) / 1000
        halves = [
            {"time": stamp(60 * n + m), "v": float(row["mains"]) / 2}
            for n, row in enumerate(self.rows)
            for m in (0, 30)
        ]
        hours = [{"time": row["time"], "v": float(row["mains"]) / 1000} for row in self.rows]
        days = [{"time": hours[n]["time"], "v": sum(row["v"] for row in hours[n : n + 24])} for n in range(0, 1440, 24)]
        for header, unit, rows in (
            ("Energy consumption", "Wh", halves),
            ("value", "kWh", hours),
            ("value", "kWh", days),
        ):
            with self.subTest(header, rows=len(rows)):
                name = self.write(rows, {"time": "time", header: "v"})
                self.assert_refused(self.wattsplit("profile", name, status=2), header, "give --unit")
                self.assertIsNone(self.ask("inspect", name)["columns"][header]["energy_kwh"])
                self.assertAlmostEqual(self.ask("profile", name, "--unit", unit)["kwh"], kwh, places=1)

    def test_a_sub_meter_or_a_derived_mains_in_unlabelled_kilowatts(self):
        rows = [row | {key: float(row[key]) / 1000 for key in ("mains", "heat_pump", "fridge")} for row in self.rows]
        self.write(rows, {"time": "time", "Mains (kW)": "mains", "hp": "heat_pump", "fridge": "fridge"}, "kw.csv")
        self.spec["inputs"] = ["mains"]
        source = self.spec["data"]["sources"][0] = {
            "file": "kw.csv",
            "columns": {"mains": "Mains (kW)", "heat_pump": "hp"},
        }
        self.assert_refused(self.run_spec(status=2), '"hp" states no unit', 'set "unit"')
        source["columns"] = {"heat_pump": "hp", "fridge": "fridge"}
        self.spec["data"]["derived"] = {"mains": {"sum": ["heat_pump", "fridge"]}}
        self.assert_refused(self.run_spec(status=2), "derived mains", 'set "unit"')


class Weather(Minutes):
    def test_codes_for_no_reading_are_missing(self):
        hours = (100, 700, 1300)
        self.write(changed(self.rows, hours, temperature=""), name="home.csv")
        self.run_spec()
        for code in (-9999, 999.9, 85):
            self.write(changed(self.rows, hours, temperature=code), name="home.csv")
            self.assertIn(
                "2023-01-05T04:00:00Z to 2023-01-05T05:00:00Z", self.run_spec(out=f"{code}_out".strip("-")).stderr
            )
            self.assertEqual(
                self.text(f"{code}_out/predictions/tiny-0.csv".strip("-")), self.text("out/predictions/tiny-0.csv")
            )

    def test_another_scale_is_refused_until_it_is_given(self):
        self.run_spec()
        name = self.write(
            changed(self.rows, range(1440), temperature=lambda _, row: float(row["temperature"]) * 1.8 + 32)
        )
        stored = os.path.join(
            os.path.dirname(os.path.abspath(__file__)), "../fixtures/format_1/models/dae-0.safetensors"
        )
        for model in (MODEL, stored):
            self.assert_refused(self.wattsplit("predict", model, name, status=2), '"temperature"', "--temperature-unit")
            live = self.attempt("predict", model, "-", "--follow", text=self.text(name))
            self.assertEqual((live.returncode, live.stdout), (2, ""), live.stderr)
            converted = self.ask("predict", model, name, "--temperature-unit", "F")["loads"]["heat_pump"]["kwh"]
            self.assertAlmostEqual(converted, self.ask("predict", model, "home.csv")["loads"]["heat_pump"]["kwh"], 1)

        self.spec["data"]["sources"][0]["file"] = name
        self.run_spec(out="in_f")
        self.wattsplit("predict", "in_f/models/tiny-0.safetensors", name)
        self.assert_refused(self.wattsplit("predict", "in_f/models/tiny-0.safetensors", "home.csv", status=2), "°F")

    def test_nothing_is_estimated_or_scored_without_it(self):
        self.run_spec()
        name = self.write(changed(self.rows, range(14, 1440), temperature=""))
        self.assert_refused(self.wattsplit("predict", MODEL, name, status=2), "only 14 of the 1440", "give the weather")
        name = self.write(changed(self.rows, {*range(500, 700), *range(900, 910)}, temperature=""))
        self.assertEqual(blank_rows(self.wattsplit("predict", MODEL, name).stdout), list(range(500, 700)))
        self.assertEqual(self.ask("predict", MODEL, name)["mains"], self.ask("predict", MODEL, "home.csv")["mains"])
        self.spec["data"]["sources"][0]["file"] = name
        self.run_spec(out="gap")
        self.assertEqual(self.json("gap/metrics.json")["data"][0]["missing_steps"], 200)


class Time(Minutes):
    def test_a_split_counts_the_steps_with_readings(self):
        self.write(
            self.rows[:1000] + [row | {"time": row["time"].replace("2023", "2024")} for row in self.rows[1000:1400]],
            name="home.csv",
        )
        self.run_spec()
        parts = self.json("out/metrics.json")["data"][0]
        self.assertEqual((parts["test_steps"], parts["training_steps"] + parts["validation_steps"]), (280, 1120))

    def test_a_row_with_the_wrong_year_is_named_wherever_it_stands(self):
        for minute, year in itertools.product((0, 1, 4000, 6 * DAY - 1), ("1970", "2022", "2024")):
            rows = changed(self.minutes, [minute], time=year + stamp(minute)[4:])
            for order, line in ((1, minute + 2), (-1, 6 * DAY + 1 - minute)):
                found = self.ask("profile", self.write(rows[::order], {"time": "time", "mains": "mains"}))
                self.assertEqual((found["from"], found["to"]), ("2023-01-01", "2023-01-06"))
                self.assertIn(f"line {line}: {year}", " ".join(found["notes"]))

    def test_offsets_on_the_stamps_are_the_homes_clock(self):
        self.wattsplit("simulate", "--days", 365, "--step", "1h", "--out", "year.csv")
        rows = read_csv(self.folder / "year.csv")
        for zone in ("Europe/London", "America/Denver"):
            local = [
                row | {"time": datetime.fromisoformat(row["time"]).astimezone(ZoneInfo(zone)).isoformat()}
                for row in rows
            ]
            found, named = self.ask("profile", self.write(local)), self.ask("profile", "year.csv", "--timezone", zone)
            for key in ("daily_shape", "weekly_shape_kwh", "from", "to"):
                self.assertEqual(found[key], named[key])
        self.assertEqual(found["timezone"], "-07:00/-06:00")

    def test_dates_are_those_of_the_local_clock(self):
        rows = [row | {"time": row["time"][:-1].replace("2023-01-01", "2024-07-03")} for row in self.rows[:24]]
        found = self.ask("profile", self.write(rows), "--timezone", "Europe/London")
        self.assertEqual((found["from"], found["to"]), ("2024-07-03", "2024-07-03"))


class Money(Minutes):
    def test_what_a_counter_gains_across_a_gap_is_counted_as_unexplained(self):
        totals = itertools.accumulate((row["mains"] / 60000 for row in self.minutes), initial=9000)
        dial = [{"time": stamp(n), "Import (kWh)": round(kwh, 6)} for n, kwh in enumerate(totals)]
        stalled = changed(dial, range(3001, 4000), **{"Import (kWh)": dial[3000]["Import (kWh)"]})
        self.write(dial[:3001], name="jan.csv")
        self.write(dial[4000:], name="feb.csv")
        kwh = kwh_of(self.minutes)
        for files in (
            [self.write(dial[:3001] + dial[4000:])],
            [self.write(stalled, name="stalled.csv")],
            ["feb.csv", "jan.csv"],
        ):
            with self.subTest(files):
                found = self.ask("predict", "uk-homes", *files, "--price", 0.5)
                self.assertEqual(found["blank_steps"], 1000)
                self.assertAlmostEqual(found["mains"]["cost"], kwh / 2, places=2)
                self.assertAlmostEqual(
                    found["unexplained"]["kwh"] + sum(one["kwh"] for one in found["loads"].values()), kwh, 2
                )
        self.assertRegex(self.follow("mine.csv").stderr, rf"\nmains +{re.escape(f'{kwh:.2f}')}")
        profile = self.ask("profile", "mine.csv")
        self.assertAlmostEqual(profile["kwh"], kwh, places=2)
        self.assertAlmostEqual(profile["imported_kwh"], kwh, places=2)

    def test_only_imports_cost_money(self):
        for row in self.minutes:
            net = row["mains"] - (solar := 25 * float(row["irradiance"]))
            row |= {"net": net, "solar": solar, "in": max(net, 0), "out": max(-net, 0)}
        imported, exported = (sum(row[key] for row in self.minutes) / 60000 for key in ("in", "out"))
        self.assertGreater(exported, 1)
        self.write(
            self.minutes,
            {"time": "time", "grid": "net", "solar": "solar", "roof": "solar", "Import": "in", "Export": "out"},
        )
        for headers in (["grid", "solar"], ["grid", "roof"], ["Import", "-Export", "solar"]):
            with self.subTest(headers):
                found = self.ask(
                    "predict", "uk-homes", "mine.csv", "--price", 0.3, *(f"--column=mains={h}" for h in headers)
                )
                self.assertAlmostEqual(found["mains"]["kwh"], kwh_of(self.minutes), places=2)
                self.assertAlmostEqual(found["mains"]["cost"], 0.3 * imported, places=2)
                self.assertAlmostEqual(found["exported_kwh"], exported, places=2)
                costs = [part["cost"] for part in (*found["loads"].values(), found["unexplained"])]
                self.assertAlmostEqual(sum(costs), 0.3 * imported, places=2)
                self.assertLess(found["loads"]["fridge"]["cost"], 0.95 * 0.3 * found["loads"]["fridge"]["kwh"])
