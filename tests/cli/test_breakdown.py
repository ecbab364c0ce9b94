"""`profile`'s breakdown, on homes whose loads are known."""

import json

from browser import check_report
from households import Household
from workspace import Workspace, read_csv, write_csv

LONDON = ("--timezone", "Europe/London")
LARGE = ["always_on", "heating", "cooling", "water_heating", "ev"]
APPLIANCES = ["kettle", "fridge", "microwave", "washer", "dishwasher", "dryer", "shower"]


def plain(days, minutes=30, **options):
    return Household(days, minutes, **options).always_on(140).people().fridge()


class Breakdowns(Workspace):
    def profile(self, rows, *words):
        """The JSON and the steps, once it is sure that they add up."""
        write_csv(self.folder / "meter.csv", rows)
        result = json.loads(self.wattsplit("profile", "meter.csv", *LONDON, "--json", "--out", "o.csv", *words).stdout)
        steps = read_csv(self.folder / "o.csv")
        self.assertEqual(list(steps[0]), ["time", *result["loads"], "solar"])
        self.assertAlmostEqual(sum(load["kwh"] for load in result["loads"].values()), result["consumed_kwh"], places=6)
        hours = result["step_seconds"] / 3600
        for name, load in (result["loads"] | ({"solar": result["solar"]} if result["solar"] else {})).items():
            watts = [float(step[name]) for step in steps if step[name]]
            self.assertGreaterEqual(min(watts), 0, name)
            self.assertAlmostEqual(sum(watts) * hours / 1000, load["kwh"], delta=1e-5 * load["kwh"], msg=name)
            self.assertTrue(0 <= load["low"] <= load["kwh"] <= load["high"] and 0 <= load["present"] <= 1, (name, load))
        return result, steps

    def error(self, home, steps, load):
        """As a share of predicting zero's."""
        pairs = zip(steps, home.loads[load], strict=True)
        return sum(abs(float(step[load]) - watts) for step, watts in pairs) / sum(home.loads[load])

    def assert_lacks(self, result, *loads):
        for load in loads:
            total = result["solar"] or {"kwh": 0} if load == "solar" else result["loads"][load]
            self.assertLessEqual(total["kwh"], 0.02 * result["consumed_kwh"], load)

    def assert_steps_sum_to_the_meter(self, rows, result, steps):
        for row, step in zip(rows, steps, strict=True):
            use = sum(float(step[load]) for load in result["loads"])
            self.assertAlmostEqual(use - float(step["solar"]), row["mains (W)"], delta=0.01, msg=row["time"])


class LargeLoads(Breakdowns):
    def test_a_heat_pump_and_a_car_are_found_at_every_step(self):
        for minutes in (5, 15, 20, 30, 60):
            with self.subTest(minutes):
                home = plain(60, minutes).heat_pump().car()
                result, steps = self.profile(home.rows())
                self.assertEqual(list(result["loads"]), [*LARGE, "other"])
                self.assertLess(self.error(home, steps, "heating"), 0.35)
                self.assertLess(self.error(home, steps, "ev"), 0.25)
                self.assert_lacks(result, "cooling", "solar")
                self.assert_steps_sum_to_the_meter(home.rows(), result, steps)

    def test_a_plain_home_gets_no_large_load(self):
        result, _ = self.profile(plain(365).rows())
        self.assert_lacks(result, *LARGE[1:], "solar")
        self.assertIsNone(result["solar"])

    def test_panels_on_a_net_meter_are_not_taken_for_heating(self):
        home = plain(365).panels()
        result, steps = self.profile(home.rows())
        self.assert_lacks(result, "heating")
        self.assertLess(self.error(home, steps, "solar"), 0.15)
        self.assertAlmostEqual(result["consumed_kwh"] / home.use_kwh(), 1, delta=0.12)
        self.assertLess((result["thermal"]["heating"] or {"kwh": 0})["kwh"], 0.2 * home.use_kwh())
        self.assert_steps_sum_to_the_meter(home.rows(), result, steps)

    def test_panels_behind_a_meter_of_imports_are_not_taken_for_an_outage(self):
        home = plain(365).panels()
        result, _ = self.profile(home.rows(least=0))
        self.assertGreater(result["solar"]["present"], 0.9)
        self.assertAlmostEqual(result["consumed_kwh"] / home.use_kwh(), 1, delta=0.15)
        self.assertNotIn("down", " ".join(result["notes"]))

    def test_a_column_of_production_is_taken_as_it_is(self):
        home = plain(30, first_day=150).panels()
        rows = [
            {"time": row["time"], "import (W)": max(row["mains (W)"], 0), "export (W)": max(-row["mains (W)"], 0)}
            | {"production (W)": round(watts, 1)}
            for row, watts in zip(home.rows(), home.loads["solar"], strict=True)
        ]
        result, _ = self.profile(rows)
        self.assertEqual((result["solar"]["present"], result["solar"]["low"]), (1, result["solar"]["high"]))
        self.assertAlmostEqual(result["solar"]["kwh"], home.kwh("solar"), delta=0.1)
        self.assertAlmostEqual(result["consumed_kwh"], home.use_kwh(), delta=0.1)

    def test_imports_and_exports_in_two_columns_are_one_net_meter(self):
        home = plain(30, first_day=150).panels()
        net, _ = self.profile(home.rows())
        rows = [
            {"time": row["time"], "import (W)": max(row["mains (W)"], 0), "export (W)": max(-row["mains (W)"], 0)}
            | {key: value for key, value in row.items() if "temp" in key}
            for row in home.rows()
        ]
        result, _ = self.profile(rows)
        for key in ("imported_kwh", "exported_kwh", "kwh", "consumed_kwh"):
            self.assertAlmostEqual(result[key], net[key], delta=0.01, msg=key)
        self.assertAlmostEqual(result["solar"]["kwh"], net["solar"]["kwh"], delta=0.01)

    def test_a_steady_load_and_a_heat_pump_sum_to_the_whole(self):
        home = Household(365, 60).always_on(300)
        home.loads["heating"] = [max(0, 110 * (16 - celsius)) for celsius in home.celsius]
        result, _ = self.profile(home.rows())
        self.assertAlmostEqual(result["consumed_kwh"], home.use_kwh(), delta=1)
        self.assertAlmostEqual(result["loads"]["heating"]["kwh"] / home.kwh("heating"), 1, delta=0.25)

    def test_heating_is_told_in_a_mild_climate_and_without_weather(self):
        home = plain(365, mild=True).heat_pump()
        without = [{"time": row["time"], "mains (W)": row["mains (W)"]} for row in home.rows()]
        for rows in (home.rows(), without):
            heating = self.profile(rows)[0]["loads"]["heating"]
            self.assertAlmostEqual(heating["kwh"] / home.kwh("heating"), 1, delta=0.2)

    def test_a_car_that_came_in_the_third_year_is_not_seen_before(self):
        home = plain(3 * 365, 60).car(from_day=800)
        _, steps = self.profile(home.rows())
        self.assertLess(self.error(home, steps, "ev"), 0.2)

    def test_gaps_stay_blank_and_short_records_work(self):
        rows = plain(40).heat_pump().rows()
        _, steps = self.profile(rows[:500] + rows[900:])
        self.assertEqual([n for n, step in enumerate(steps) if not step["heating"]], list(range(500, 900)))
        for count in (3, 48, 100):
            result, steps = self.profile(rows[20 : 20 + count])
            self.assert_steps_sum_to_the_meter(rows[20 : 20 + count], result, steps)

    def test_daily_readings_have_no_breakdown(self):
        home = plain(90, 1440).heat_pump()
        result, _ = self.profile([row | {"time": row["time"][:10]} for row in home.rows()])
        self.assertEqual((list(result["loads"]), result["solar"]), (["other"], None))


class Appliances(Breakdowns):
    def test_those_that_it_has_and_no_others(self):
        home = plain(14, 1).kettle().dishwasher()
        result, steps = self.profile(home.rows())
        self.assertLessEqual(set(result["loads"]), {*LARGE, *APPLIANCES, "other"})
        for load in ("kettle", "fridge", "dishwasher"):
            self.assertLess(self.error(home, steps, load), 0.35, load)
        self.assert_lacks(result, "washer", "dryer", "shower", "heating", "ev")
        self.assertAlmostEqual(result["loads"]["always_on"]["kwh"] / home.kwh("always_on"), 1, delta=0.15)
        self.assert_steps_sum_to_the_meter(home.rows(), result, steps)

    def test_no_washer_or_dishwasher_is_made_up_even_beside_a_cycling_heater(self):
        for home in (plain(14, 1).kettle(), plain(14, 1).kettle().cycling_heater()):
            loads = self.profile(home.rows())[0]["loads"]
            self.assertEqual((loads["washer"]["kwh"], loads["dishwasher"]["kwh"]), (0, 0))

    def test_a_dishwasher_beside_a_cycling_heater(self):
        home = plain(14, 1).dishwasher().cycling_heater()
        _, steps = self.profile(home.rows())
        self.assertLess(self.error(home, steps, "dishwasher"), 0.9)
        self.assertLess(self.error(home, steps, "heating"), 0.3)

    def test_a_counter_in_large_units_shows_no_appliance(self):
        rows, total = [], 1000.0
        for row in plain(5, 1).kettle().rows():
            total += row["mains (W)"] / 60_000
            rows.append({"time": row["time"], "kWh": f"{total // 0.1 / 10:.1f}"})
        result, _ = self.profile(rows)
        self.assertNotIn("kettle", result["loads"])
        self.assertIn("large units", " ".join(result["notes"]))


class Options(Breakdowns):
    def test_without(self):
        rows = plain(30).heat_pump().car().rows()
        loads = self.profile(rows, "--without", "EV", "--without", "water-heating,dishwasher")[0]["loads"]
        self.assertEqual(loads["ev"], {"kwh": 0, "low": 0, "high": 0, "present": 0, "cost": None})
        self.assertGreater(loads["heating"]["kwh"], 0)
        self.assert_refused(self.wattsplit("profile", "meter.csv", "--without", "dishwaser", status=2), "dishwasher?")

    def test_the_loads_costs_are_those_of_the_imports(self):
        rows = plain(60, first_day=120).panels().car().rows()
        result, _ = self.profile(rows, "--price", 0.3)
        self.assertAlmostEqual(result["cost"], 0.3 * sum(max(row["mains (W)"], 0) for row in rows) / 2000, places=3)
        self.assertAlmostEqual(sum(load["cost"] for load in result["loads"].values()), result["cost"], places=6)
        always_on = result["loads"]["always_on"]
        self.assertLess(always_on["cost"], 0.3 * 0.7 * always_on["kwh"])

    def test_several_files_and_the_weather_in_any_order(self):
        rows = plain(40).heat_pump().rows()
        whole, _ = self.profile(rows)
        meter = {"time": "time", "mains (W)": "mains (W)"}
        write_csv(self.folder / "a.csv", rows[:1000], meter)
        write_csv(self.folder / "b.csv", rows[1000:], meter)
        write_csv(self.folder / "w.csv", rows, {"time": "time", "temperature (°C)": "temperature (°C)"})
        write_csv(self.folder / "c.csv", rows[:1000])
        write_csv(self.folder / "d.csv", rows[1000:])
        for files in (["a.csv", "b.csv", "w.csv"], ["w.csv", "b.csv", "a.csv"], ["c.csv", "d.csv"]):
            found = json.loads(self.wattsplit("profile", *files, *LONDON, "--json").stdout)
            self.assertEqual(found["loads"], whole["loads"], files)

    def test_the_text_and_the_page_lead_with_the_finding_in_round_figures(self):
        result, _ = self.profile(plain(120).heat_pump().panels().rows(), "--report", "r.html")
        text = self.wattsplit("profile", "meter.csv", *LONDON).stdout
        self.assertRegex(text, r"^Of the .* about \d+% went to heating.* solar panels made about \d+0 kWh\.\n")
        heating = result["loads"]["heating"]
        shown = float(next(line for line in text.splitlines() if line.startswith("Heating")).split()[1])
        self.assertEqual(shown % 10, 0)
        self.assertLess(abs(shown - heating["kwh"]), (heating["high"] - heating["low"]) / 10)
        page = check_report(self.folder / "r.html")
        self.assertEqual(page["blank"], [])
        order = [
            "went to heating",
            "80% interval",
            "Month by month",
            "A typical day",
            "The whole record",
            "FSR component",
        ]
        self.assertEqual(sorted(order, key=page["text"].index), order)

    def test_out_does_not_replace_a_meter_s_file(self):
        self.profile(plain(3).rows())
        for out, words in (("meter.csv", "files to read"), ("home.csv", "--force")):
            self.assert_refused(self.wattsplit("profile", "meter.csv", "--out", out, status=2), words)
