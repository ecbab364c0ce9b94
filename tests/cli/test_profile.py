"""The oracles are the simulated home's own heat pump, and the same sums done with Python's standard library."""

import json
import math
import statistics
from collections import defaultdict
from datetime import datetime
from zoneinfo import ZoneInfo

from browser import check_report
from workspace import Workspace, read_csv, write_csv


class Profile(Workspace):
    def setUp(self):
        super().setUp()
        self.wattsplit("simulate", "--days", 400, "--step", "1h", "--out", "year.csv")
        self.rows = read_csv(self.folder / "year.csv")
        for row in self.rows:
            row |= {"kwh": float(row["mains"]) / 1000, "f": float(row["temperature"]) * 1.8 + 32}
        self.write("meter.csv", {"Date": "time", "Consumption (kWh)": "kwh"})
        self.write("weather.csv", {"time": "time", "Temp (°C)": "temperature"})

    def write(self, name, columns, rows=None):
        write_csv(self.folder / name, rows or self.rows, columns)

    def profile(self, *words):
        return json.loads(self.wattsplit("profile", *words, "--json").stdout)

    def by_day(self, key):
        return [[float(row[key]) for row in self.rows[n : n + 24]] for n in range(0, len(self.rows), 24)]

    def test_heating_is_the_least_squares_fit_and_near_the_heat_pump(self):
        thermal = self.profile("meter.csv", "weather.csv")["thermal"]
        kwh = [sum(day) for day in self.by_day("kwh")]
        celsius = [statistics.fmean(day) for day in self.by_day("temperature")]

        def degrees_below(balance):
            return [max(0.0, balance - t) for t in celsius]

        balance = max((n / 4 for n in range(20, 72)), key=lambda b: statistics.correlation(degrees_below(b), kwh))
        slope, flat = statistics.linear_regression(degrees_below(balance), kwh)
        self.assertEqual((thermal["verdict"], thermal["heating"]["balance_celsius"]), ("heating", balance))
        self.assertAlmostEqual(thermal["flat_kwh_per_day"], flat, places=3)
        self.assertAlmostEqual(thermal["heating"]["kwh"], slope * sum(degrees_below(balance)), places=1)
        heat_pump = sum(map(sum, self.by_day("heat_pump"))) / 1000
        self.assertAlmostEqual(thermal["heating"]["kwh"] / heat_pump, 1, delta=0.1)

    def test_base_load_and_shapes(self):
        profile = self.profile("meter.csv")
        self.assertAlmostEqual(profile["kwh"], sum(row["kwh"] for row in self.rows), places=2)
        self.assertAlmostEqual(profile["base_load"]["watts"], statistics.median(map(min, self.by_day("mains"))), 2)
        sundays = self.by_day("kwh")[::7]
        self.assertAlmostEqual(profile["weekly_shape_kwh"][6], statistics.fmean(map(sum, sundays)), places=3)
        self.assertIsNone(profile["thermal"])

        hours = defaultdict(list)
        for row in self.rows:
            clock = datetime.fromisoformat(row["time"]).astimezone(ZoneInfo("America/New_York"))
            hours["weekend_watts" if clock.weekday() > 4 else "workday_watts", clock.hour].append(float(row["mains"]))
        shape = self.profile("meter.csv", "--timezone", "America/New_York")["daily_shape"]
        for (days, hour), watts in hours.items():
            self.assertAlmostEqual(shape[days][hour], statistics.fmean(watts), places=2)

    def test_a_pure_wave_shows_as_its_component(self):
        for n, row in enumerate(self.rows):
            row["mains"] = 500 + 200 * math.cos(2 * math.pi * n / 24)
        self.write("wave.csv", {"time": "time", "W": "mains"})
        waves = self.profile("wave.csv")["fsr"]
        self.assertAlmostEqual(waves["daily"]["amplitude_watts"], 200, places=2)
        self.assertAlmostEqual(waves["weekly"]["amplitude_watts"], 0, places=2)
        self.assertEqual(waves["annual"]["days"], 400 - 363)

    def test_any_scale_place_or_step_gives_the_same_heating(self):
        self.write("both.csv", {"time": "time", "Outdoor temp (°F)": "f", "Indoor temp": "mains", "kWh": "kwh"})
        self.write("plain.csv", {"time": "time", "T": "f"})
        days = [
            {"day": row["time"][:10], "kwh": sum(kwh), "c": statistics.fmean(celsius)}
            for row, kwh, celsius in zip(self.rows[::24], self.by_day("kwh"), self.by_day("temperature"), strict=True)
        ]
        self.write("daily.csv", {"date": "day", "kWh": "kwh"}, days)
        self.write("daily_weather.csv", {"date": "day", "temperature": "c"}, days)
        expected = self.profile("meter.csv", "weather.csv")["thermal"]["heating"]["kwh"]
        for words in (
            ["both.csv"],
            ["meter.csv", "plain.csv", "--column", "temperature=T", "--temperature-unit", "F"],
            ["meter.csv", "daily_weather.csv"],
            ["daily.csv", "weather.csv"],
        ):
            with self.subTest(words):
                self.assertAlmostEqual(self.profile(*words)["thermal"]["heating"]["kwh"], expected, places=1)
        self.assertIsNone(self.profile("daily.csv")["base_load"]["watts"])

    def test_weather_in_another_zone(self):
        for row in self.rows:
            row["time"] = row["time"][:-1]
        self.write("naive.csv", {"time": "time", "Temp (°C)": "temperature"})
        zone = ["--timezone", "Europe/Berlin"]
        found = self.profile("meter.csv", "naive.csv", *zone, "--weather-timezone", "UTC")
        self.assertEqual(found["thermal"], self.profile("meter.csv", "weather.csv", *zone)["thermal"])

    def test_the_report(self):
        self.profile("meter.csv", "weather.csv", "--report", "r.html")
        page = check_report(self.folder / "r.html")
        self.assertEqual((len(page["charts"]), page["blank"]), (6, []))
        self.assertIn("Heating", page["text"])

    def test_says_when_daily_readings_cannot_tell(self):
        hours = [self.rows[first : first + 24] for first in range(0, 24 * 80, 24)]
        days = [{"time": day[0]["time"], "kwh": sum(row["kwh"] for row in day)} for day in hours]
        self.write("month.csv", {"time": "time", "kWh": "kwh"}, days[:30])
        self.write("winter.csv", {"time": "time", "kWh": "kwh"}, days)
        self.assertIn("too short", self.wattsplit("profile", "month.csv", "weather.csv").stdout)
        text = self.wattsplit("profile", "winter.csv", "weather.csv").stdout
        self.assertIn("too few temperatures", text)
        self.assertNotIn("\nheating", text)

    def test_refusals(self):
        def refused(*words):
            return self.wattsplit("profile", *words, status=2)

        self.write("unstated.csv", {"time": "time", "temperature": "f"})
        self.assert_refused(refused("meter.csv", "unstated.csv"), "unstated.csv", "--temperature-unit")
        self.write("no_unit.csv", {"time": "time", "use": "kwh"})
        self.assert_refused(refused("no_unit.csv"), "--unit")
        self.assert_refused(refused("meter.csv", "no_unit.csv"), "--column temperature=")
        self.write("monthly.csv", {"time": "time", "kWh": "kwh"}, self.rows[::720])
        self.assert_refused(refused("monthly.csv"), "30d apart")
        self.assert_refused(refused("meter.csv", "--report", "meter.csv"), "files to read")

    def test_a_code_for_no_temperature_is_as_good_as_an_empty_cell(self):
        found = []
        for value in (-999, ""):
            self.rows[99]["temperature"] = value
            self.write("coded.csv", {"time": "time", "Temp (°C)": "temperature"})
            found.append(json.loads(self.wattsplit("profile", "meter.csv", "coded.csv", "--json").stdout))
        self.assertIn("-999", " ".join(found[0]["notes"]))
        self.assertEqual(found[0] | {"notes": 0}, found[1] | {"notes": 0})
