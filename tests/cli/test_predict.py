import csv

from workspace import Workspace, read_csv, write_csv

MODEL = "out/models/tiny-0.safetensors"


class Predict(Workspace):
    """The model is trained on a meter in kWh, and weather in another file and another zone."""

    def setUp(self):
        super().setUp()
        for row in self.rows:
            row |= {"local": row["time"][:-1], "kwh": float(row["mains"]) / 1000, "hp": float(row["heat_pump"]) / 1000}
        write_csv(self.folder / "meter.csv", self.rows, {"stamp": "time", "house": "kwh", "hp": "hp"})
        write_csv(self.folder / "weather.csv", self.rows, {"when": "local", "T": "temperature"})
        self.spec["data"] |= {"holidays": "GB-ENG", "exclude": ["2023-02-10"]}
        self.spec["data"]["sources"] = [
            {"file": "meter.csv", "time": "stamp", "unit": "kWh", "columns": {"mains": "house", "heat_pump": "hp"}},
            {"file": "weather.csv", "timezone": "+02:00", "columns": {"temperature": "T"}},
        ]
        self.spec["inputs"] += ["calendar.holiday", "fsr.temperature"]
        self.run_spec()
        self.expected = read_csv(self.folder / "out/predictions/tiny-0.csv")

    def predict(self, *words):
        done = self.wattsplit("predict", MODEL, *words, "--device", "cpu")
        return list(csv.DictReader(done.stdout.splitlines())), done.stderr

    def test_gives_the_runs_own_values_with_no_sub_meter_and_no_option(self):
        write_csv(self.folder / "mine.csv", self.rows, {"stamp": "time", "house": "kwh"})
        rows, notes = self.predict("weather.csv", "mine.csv")
        self.assertEqual(rows[-288:], self.expected)
        self.assertEqual(len(rows), len(self.rows))
        self.assertIn("60 of 60 days have less than the year", notes)
        self.assertNotIn(str(self.folder).encode(), (self.folder / MODEL).read_bytes())

    def test_other_headers_and_monthly_files(self):
        write_csv(self.folder / "a.csv", self.rows[:744], {"Date": "time", "Total": "kwh"})
        write_csv(self.folder / "b.csv", self.rows[744:], {"Date": "time", "Total": "kwh"})
        files = [MODEL, "a.csv", "b.csv", "weather.csv"]
        self.assert_refused(self.wattsplit("predict", *files, status=2), "--unit")
        self.assertEqual(self.predict(*files[1:], "--unit", "kWh")[0][-288:], self.expected)
        self.assert_refused(self.wattsplit("predict", *files, "--column", "mains=Total", status=2), "--unit")
        self.assertEqual(self.predict(*files[1:], "--column", "mains=Total", "--unit", "kWh")[0][-288:], self.expected)

    def test_an_excluded_date_is_kept_in_another_homes_file(self):
        self.rows[40 * 24]["kwh"] += 1
        write_csv(self.folder / "mine.csv", self.rows, {"stamp": "time", "house": "kwh"})
        self.assertEqual(self.predict("meter.csv", "weather.csv")[0][40 * 24]["heat_pump"], "")
        self.assertNotEqual(self.predict("mine.csv", "weather.csv")[0][40 * 24]["heat_pump"], "")

    def test_refusals_leave_every_file_alone(self):
        def refused(*words):
            return self.wattsplit("predict", *words, status=2)

        self.assert_refused(refused(MODEL, "meter.csv", "--out", "p.csv"), '"temperature"')
        self.assert_refused(refused(MODEL, "meter.csv", "weather.csv", "--out", "meter.csv"), "files to read")
        (self.folder / "cut").write_bytes((self.folder / MODEL).read_bytes()[:-5])
        self.assert_refused(refused("cut", "meter.csv", "--out", "p.csv"), "cut", "cut short")
        later = (self.folder / MODEL).read_bytes().replace(b'"format_version":"1"', b'"format_version":"9"')
        (self.folder / "later").write_bytes(later)
        self.assert_refused(refused("later", "meter.csv"), "version 9")
        write_csv(self.folder / "coarse.csv", self.rows[::24], {"stamp": "time", "house": "kwh"})
        self.assert_refused(refused(MODEL, "coarse.csv", "weather.csv"), "1d")
        self.assertEqual(list(self.folder.glob("p.csv*")), [])

    def test_a_temperature_on_another_scale_is_refused(self):
        write_csv(self.folder / "us.csv", self.rows, {"when": "local", "Temp (°F)": "temperature"})
        done = self.wattsplit("predict", MODEL, "meter.csv", "us.csv", "--column", "temperature=Temp (°F)", status=2)
        self.assert_refused(done, "Temp (°F)", "another scale")
