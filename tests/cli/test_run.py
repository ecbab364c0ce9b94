import json
import os
import pty
import subprocess

from workspace import PROGRAM, Workspace, read_csv, write_csv


class Run(Workspace):
    def test_scores_are_those_of_the_written_predictions(self):
        self.rows[-30]["mains"] = self.rows[-40]["heat_pump"] = ""
        write_csv(self.folder / "home.csv", self.rows)
        done = self.run_spec("--set", "seeds=[0,1]")
        predictions = read_csv(self.folder / "out/predictions/tiny-1.csv")
        truth = self.rows[-288:]
        self.assertEqual([row["time"] for row in predictions], [row["time"] for row in truth])
        self.assertEqual([n for n, row in enumerate(predictions) if not row["heat_pump"]], [288 - 30])
        pairs = [(p["heat_pump"], t["heat_pump"]) for p, t in zip(predictions, truth, strict=True)]
        pairs = [(float(p), float(t)) for p, t in pairs if p and t]
        metrics = self.json("out/metrics.json")
        result, zero = metrics["results"][1], metrics["zero"][0]
        self.assertEqual(
            (result["model"], result["seed"], result["steps"], result["missing_steps"]), ("tiny", 1, 286, 2)
        )
        self.assertAlmostEqual(result["mae"], sum(abs(p - t) for p, t in pairs) / 286, places=2)
        self.assertAlmostEqual(zero["mae"], sum(t for _, t in pairs) / 286, places=2)
        self.assertLess(result["mae"], zero["mae"] / 2)
        self.assertIn("(always zero)", done.stdout)
        self.assertIn("±", done.stdout)

    def test_its_own_spec_repeats_it_on_any_number_of_threads(self):
        self.run_spec("--threads", 1)
        self.wattsplit("run", "out/spec.json", "--out", "again", "--threads", 3, "--device", "cpu")
        self.assertEqual(self.text("again/predictions/tiny-0.csv"), self.text("out/predictions/tiny-0.csv"))
        self.assertEqual(self.json("again/spec.json"), self.json("out/spec.json"))

    def test_the_test_part_teaches_nothing(self):
        self.spec["models"]["forest"] = {"type": "random_forest", "trees": 3}
        self.run_spec()
        for row in self.rows[-288:]:
            row["heat_pump"] = "777"
        write_csv(self.folder / "home.csv", self.rows)
        self.run_spec(out="other")
        for name in ("predictions/tiny-0.csv", "predictions/forest-0.csv"):
            self.assertEqual(self.text(f"other/{name}"), self.text(f"out/{name}"))

    def test_never_overwrites(self):
        self.run_spec()
        before = self.text("out/metrics.json")
        self.assert_refused(self.run_spec(status=2), "already holds")
        self.assert_refused(self.run_spec(out=".", status=2), "not empty")
        self.assertEqual(self.text("out/metrics.json"), before)
        for _ in range(2):
            self.wattsplit("run", "spec.json")
        self.assertEqual(sorted(path.name for path in (self.folder / "runs").iterdir()), ["spec", "spec-2"])

    def test_a_diverging_training_ends_clearly_and_spares_the_others(self):
        self.spec["models"]["tiny"]["train"] |= {"optimizer": "sgd", "learning_rate": 1e20}
        self.assert_refused(self.run_spec(status=1), "tiny-0", "NaN", "learning rate")
        self.assertEqual(list((self.folder / "out").iterdir()), [])
        self.spec["models"]["knn"] = {"type": "knn"}
        self.run_spec(status=1)
        metrics = self.json("out/metrics.json")
        self.assertEqual(
            [[row["model"] for row in metrics[key]] for key in ("results", "failures")], [["knn"], ["tiny"]]
        )

    def test_holds_out_whole_homes_and_derives_columns(self):
        self.wattsplit("simulate", "--days", 9, "--step", "1h", "--seed", 5, "--out", "other.csv")
        columns = {name: name for name in ("heat_pump", "fridge", "temperature")} | {"apparent": "mains"}
        derived = {"mains": {"sum": ["heat_pump", "fridge"]}, "reactive": {"apparent": "apparent", "active": "mains"}}
        self.spec["data"] = [
            {"name": name, "timezone": "UTC", "sources": [{"file": file, "columns": columns}], "derived": derived}
            for name, file in [("a", "home.csv"), ("=b,", "other.csv"), ("c", "other.csv")]
        ]
        self.spec |= {"inputs": ["mains", "reactive"], "split": {"test": {"homes": ["=b,", "c"]}}}
        self.run_spec()
        predictions = read_csv(self.folder / "out/predictions/tiny-0.csv")
        self.assertEqual([row["home"] for row in predictions], ["'=b,"] * 216 + ["c"] * 216)
        coverage = self.json("out/metrics.json")["data"]
        self.assertEqual(
            [(home["training_steps"], home["test_steps"]) for home in coverage], [(1296, 0), (0, 216), (0, 216)]
        )

    def test_a_terminal_gets_a_bar_and_a_pipe_plain_lines(self):
        self.spec["models"]["tiny"]["train"]["steps"] = 6000
        self.assertNotIn("\x1b", self.run_spec().stderr)
        terminal, other_end = pty.openpty()
        shown = b""
        with subprocess.Popen(
            [PROGRAM, "run", "spec.json"], cwd=self.folder, stdout=subprocess.DEVNULL, stderr=other_end
        ):
            while b"results are in" not in shown and b"error" not in shown:
                shown += os.read(terminal, 4096)
        os.close(terminal)
        os.close(other_end)
        self.assertRegex(shown.decode(), r"\[#+ *\] tiny-0: \d+%, .* left")

    def test_fsr_of_one_day(self):
        self.write_spec()
        report = json.loads(self.wattsplit("fsr", "spec.json", "--day", "2023-02-15", "--json").stdout)
        correlations, mains = report["correlations"]["temperature"], report["components"]["mains"]
        self.assertEqual(
            list(correlations), ["half_daily", "daily", "day_type", "weekly", "monthly", "seasonal", "annual"]
        )
        self.assertEqual(
            report["selected"]["temperature"], [name for name, rho in correlations.items() if rho and rho < 0]
        )
        self.assertIsNone(correlations["annual"])
        self.assertTrue(mains["annual"]["lacks_history"])
        self.assertGreater(mains["daily"]["amplitude"], 0)
        self.assertIn("days selected", self.wattsplit("fsr", "spec.json").stdout)
        self.assert_refused(self.wattsplit("fsr", "spec.json", "--day", "2024-01-01", status=2), "2023-03-01")
