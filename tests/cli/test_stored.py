"""What version 0.1.0 stored, in format version 1, opens whole."""

import json
import shutil
from pathlib import Path

from workspace import Workspace, read_csv

STORED = Path(__file__).parent.parent / "fixtures" / "format_1"


class StoredModels(Workspace):
    def test_every_type_of_format_version_1_still_gives_its_predictions(self):
        models = sorted((STORED / "models").glob("*.safetensors"))
        self.assertEqual(len(models), 10)
        for model in models:
            with self.subTest(model.name):
                self.wattsplit("predict", model, "home.csv", "--out", "p.csv")
                expected = read_csv(STORED / "predictions" / f"{model.stem}.csv")
                for row, wanted in zip(read_csv(self.folder / "p.csv")[-len(expected) :], expected, strict=True):
                    self.assertEqual(row["time"], wanted["time"])
                    self.assertAlmostEqual(float(row["heat_pump"]), float(wanted["heat_pump"]), delta=0.05)


class StoredSearches(Workspace):
    def restore(self, name):
        shutil.copy(STORED / "search.json", self.folder)
        shutil.copytree(STORED / name, self.folder / "out")
        for path in (self.folder / "out").rglob("*"):
            if path.suffix in (".json", ".result"):
                path.write_text(path.read_text().replace("DATA_DIR", str(self.folder.resolve())))

    def tune(self):
        return self.wattsplit("tune", "search.json", "--out", "out", "--device", "cpu", "--jobs", 1)

    def test_a_finished_run_folder_gives_its_results_and_its_best_spec_runs(self):
        self.restore("finished_search")
        stored = self.json("out/metrics.json")["results"][0]["mae"]
        done = self.tune()
        self.assertIn("already finished", done.stderr)
        self.assertIn(f"{stored:.1f}", done.stdout)
        self.wattsplit("run", "out/best.json", "--out", "again", "--device", "cpu")
        self.assertAlmostEqual(self.json("again/metrics.json")["results"][0]["mae"], stored, delta=stored / 2)

    def test_an_unfinished_search_goes_on_from_its_log_and_its_checkpoint(self):
        self.restore("unfinished_search")
        before, started = self.text("out/trials.jsonl"), self.json("out/work/trial-3.started")
        self.assertIn("Resuming", self.tune().stderr)
        self.assertTrue(self.text("out/trials.jsonl").startswith(before))
        trials = [json.loads(line) for line in self.text("out/trials.jsonl").splitlines()]
        self.assertEqual([trial["trial"] for trial in trials], [1, 2, 3, 4])
        self.assertEqual(trials[2]["params"], started["params"])
