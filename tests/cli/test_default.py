from workspace import Workspace, read_csv, write_csv


class DefaultModel(Workspace):
    def test_a_spec_without_models_trains_it_and_its_own_spec_repeats_it(self):
        del self.spec["models"]
        self.run_spec("--set", "models.default.members=2")
        metrics = self.json("out/metrics.json")
        self.assertEqual(metrics["results"][0]["model"], "default")
        self.assertLess(metrics["results"][0]["mae"], metrics["zero"][0]["mae"] / 5)
        self.assertIn("calendar.hour", self.json("out/spec.json")["models"]["default"]["extra_inputs"])
        self.wattsplit("run", "out/spec.json", "--out", "again", "--device", "cpu", "--threads", 1)
        self.assertEqual(self.text("again/predictions/default-0.csv"), self.text("out/predictions/default-0.csv"))

    def test_a_home_may_lack_a_target(self):
        full = self.spec["data"]
        full["sources"][0]["columns"]["fridge"] = "fridge"
        bare = {"sources": [{"file": "home.csv", "columns": {"mains": "mains", "heat_pump": "heat_pump"}}]}
        self.spec = {"data": [full, bare], "targets": ["heat_pump", "fridge"]}
        short = ("--set", "models.default.train.steps=5")
        self.assert_refused(self.run_spec(*short, status=2), "data[1]", "fridge")
        bare["unmetered"] = ["fridge"]
        self.run_spec(*short)
        heat_pump, fridge = self.json("out/metrics.json")["results"]
        self.assertEqual(heat_pump["steps"], 2 * fridge["steps"])


class FineTuning(Workspace):
    def test_uk_homes_learns_a_few_labelled_days(self):
        self.wattsplit("simulate", "--days", 5, "--step", "30s", "--out", "fine.csv")
        rows = read_csv(self.folder / "fine.csv")
        write_csv(self.folder / "mine.csv", rows, {name: name for name in ("time", "mains", "heat_pump", "fridge")})
        self.wattsplit("init", "mine.csv")
        done = self.wattsplit(
            "run", "spec.json", "--from", "uk-homes", "--out", "out", "--set", "models.default.train.steps=200"
        )
        self.assertIn("The step is 1min", done.stderr)
        metrics = self.json("out/metrics.json")
        self.assertEqual([result["target"] for result in metrics["results"]], ["heat_pump", "fridge"])
        self.assertLess(metrics["results"][0]["mae"], metrics["zero"][0]["mae"] / 2)
        self.assertIn("start_from", metrics["provenance"]["data_sha256"])

    def test_any_network_starts_where_it_ended(self):
        self.run_spec()
        del self.spec["models"]
        self.spec["start_from"] = "out/models/tiny-0.safetensors"
        self.run_spec("--set", "models.default.train.steps=1", out="tuned")
        before, after = (self.json(f"{run}/metrics.json")["results"][0]["mae"] for run in ("out", "tuned"))
        self.assertAlmostEqual(after, before, delta=before / 4)

    def test_readings_too_coarse_for_the_model_are_refused(self):
        del self.spec["models"]
        self.assert_refused(self.run_spec("--from", "uk-homes", status=2), "1min")
