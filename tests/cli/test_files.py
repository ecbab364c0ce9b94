import functools
import gzip
import http.server
import json
import threading

from workspace import Workspace, write_csv


class Files(Workspace):
    def test_inspect_gives_the_energy_whatever_the_unit(self):
        total = 0.0
        for row in self.rows:
            row |= {"kw": float(row["mains"]) / 1000, "counter": round(5000 + total, 4)}
            total += row["kw"]
        self.rows[5]["kettle"] = "unavailable"
        columns = {"time": "time", "Power (kW)": "kw", "Meter kWh": "counter", "kettle": "kettle"}
        write_csv(self.folder / "meter.csv", self.rows, columns)
        report = json.loads(self.wattsplit("inspect", "meter.csv", "--json").stdout)
        self.assertEqual((report["rows"], report["step_seconds"]), (1440, 3600))
        self.assertEqual((report["first"], report["last"]), ("2023-01-01T00:00:00Z", "2023-03-01T23:00:00Z"))
        power, counter, kettle = report["columns"].values()
        self.assertEqual((power["unit"], counter["unit"], kettle["missing"]), ("kW", "kWh", 1))
        self.assertAlmostEqual(power["energy_kwh"], total, places=2)
        self.assertAlmostEqual(counter["energy_kwh"], total - self.rows[-1]["kw"], places=2)
        self.assertIn("Power (kW)", self.wattsplit("inspect", "meter.csv").stdout)

    def test_a_long_packed_file_reads_as_the_plain_one_unless_it_is_cut_short(self):
        self.wattsplit("simulate", "--days", 60, "--step", "1min", "--out", "long.csv")
        packed = gzip.compress((self.folder / "long.csv").read_bytes(), compresslevel=1)
        (self.folder / "long.csv.gz").write_bytes(packed)
        self.assertEqual(self.wattsplit("inspect", "long.csv.gz").stdout, self.wattsplit("inspect", "long.csv").stdout)
        (self.folder / "cut.csv.gz").write_bytes(packed[:-1000])
        self.assert_refused(self.wattsplit("inspect", "cut.csv.gz", status=2), "cut.csv.gz", "cannot read")

    def test_init_then_run_needs_no_editing(self):
        lines = [f"{row['time']};{row['heat_pump']};{row['mains']}".replace(".", ",") for row in self.rows]
        (self.folder / "export.csv").write_text("\n".join(["My export", "", "Time;Heat pump [W];House [W]", *lines]))
        (self.folder / "specs").mkdir()
        self.wattsplit("init", "export.csv", "--out", "specs/mine.json")
        self.assert_refused(self.wattsplit("init", "export.csv", "--out", "specs/mine.json", status=2), "exists")
        self.wattsplit("run", "specs/mine.json", "--out", "out")
        metrics = self.json("out/metrics.json")
        self.assertLess(metrics["results"][0]["mae"], metrics["zero"][0]["mae"] / 2)

    def test_init_does_not_take_the_largest_sub_meter_for_the_mains(self):
        for row in self.rows:
            row["other"] = 4000 if int(row["time"][11:13]) < 12 else 10
        write_csv(self.folder / "parts.csv", self.rows, {"time": "time", "a": "heat_pump", "b": "other"})
        self.assert_refused(self.wattsplit("init", "parts.csv", status=2), "no column is the whole")

    def test_fetch_shows_the_licence_and_writes_the_file(self):
        class Quiet(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *arguments):
                pass

        (self.folder / "site/v1").mkdir(parents=True)
        (self.folder / "site/v1/archive").write_text("time,temperature_2m (°C)\n1704067200,4.5\n")
        with http.server.HTTPServer(
            ("127.0.0.1", 0), functools.partial(Quiet, directory=self.folder / "site")
        ) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            place = ["--latitude", 51.5, "--longitude", -0.1, "--from", "2024-01-01", "--to", "2024-01-01"]
            done = self.wattsplit("fetch", "weather", *place, "--mirror", f"http://127.0.0.1:{server.server_port}")
            server.shutdown()
        self.assertIn("Licence", done.stderr)
        self.assertEqual(self.text(done.stdout.strip()), self.text("site/v1/archive"))
        self.assertIn("ukdale", self.wattsplit("fetch").stdout)
        self.assert_refused(self.wattsplit("fetch", "ukdael", status=2), "ukdale")
