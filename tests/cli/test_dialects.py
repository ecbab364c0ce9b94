"""Each row of data/dialects.json has a sample with made-up readings, and a line in the manual."""

import json
from pathlib import Path

from layouts import Exports

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "tests/fixtures/dialects"
DIALECTS = json.loads((ROOT / "data/dialects.json").read_text(encoding="utf-8"))
MANUAL = (ROOT / "docs/exports.md").read_text(encoding="utf-8")


class Dialects(Exports):
    def test_each_reads_its_sample(self):
        expected = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))
        self.assertEqual(set(expected), {dialect["name"] for dialect in DIALECTS})
        for name, right in expected.items():
            with self.subTest(name):
                words = SAMPLES / right["file"], *right.get("options", [])
                found = self.ask("inspect", *words)
                self.assertEqual((found["dialect"], found["first"]), (name, right["first"]))
                self.assertAlmostEqual(self.ask("profile", *words)["imported_kwh"], right["imported_kwh"], places=4)

    def test_each_is_in_the_manual_and_has_no_unknown_key(self):
        for dialect in DIALECTS:
            self.assertIn(f"| {dialect['name']} |", MANUAL)
            for key in dialect:
                self.assertIn(f"`{key}`", MANUAL)

    def test_the_homes_zone_outweighs_the_providers_usual_one(self):
        found = self.ask("inspect", SAMPLES / "spain.csv", "--timezone", "Atlantic/Canary")
        self.assertEqual(found["first"], "2024-02-03T00:00:00Z")

    def test_a_homewizard_counter_that_stands_still_has_no_use(self):
        rows = "".join(f"2024-02-03 10:{minute},8350.2,3095.1\n" for minute in (15, 30, 45))
        found = self.ask("inspect", self.write("time,Import T1 kWh,Export T1 kWh\n" + rows))
        self.assertEqual(found["columns"]["Import T1 kWh"]["energy_kwh"], 0)

    def test_home_assistants_statistics_join_its_exact_readings(self):
        states = {"08:00:00": 100, "09:00:00": 101, "10:00:00": 102, "10:40:10": 101.7, "11:10:10": 102.2}
        rows = "".join(f"sensor.energy,{state},2024-02-03T{time}.000Z\n" for time, state in states.items())
        found = self.ask(
            "inspect", self.write("entity_id,state,last_changed\n" + rows), "--unit", "kWh", "--cumulative"
        )
        self.assertEqual(found["first"], "2024-02-03T09:00:00Z")
        self.assertAlmostEqual(found["columns"]["sensor.energy"]["energy_kwh"], 2.2)
