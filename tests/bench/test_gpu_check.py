"""bench/gpu_check where things go wrong: with no GPU, with a stage that hangs, and with timings missing."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from gpu_search import case_of, scaled
from gpu_stages import HERE, Stages, read_report
from table import judge

PROGRAMS = Path(os.environ["PROGRAMS"])


def trial(filters, steps):
    shape = {"kernel": 3, "hidden[0]": 48, "hidden[1]": 56, "dropout[0]": 0.1, "dropout[1]": 0.2, "dropout[2]": 0.3}
    return {"params": {"filters": filters} | shape, "train_steps": steps}


class GpuCheck(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.stages = Stages(PROGRAMS, "cpu", self.folder, time.monotonic() + 600)

    def test_without_a_gpu_every_target_is_listed_as_not_measured(self):
        out = self.folder / "result.json"
        command = [sys.executable, "-B", HERE / "gpu_check", "--programs", PROGRAMS, "--out", out]
        done = subprocess.run(command, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, capture_output=True, text=True)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertEqual(done.stdout.count("  not measured"), 30)
        statuses = {stage["stage"]: stage["status"] for stage in json.loads(out.read_text())["stages"]}
        self.assertEqual(statuses["test_nn"], "failed")
        self.assertIn("racecheck", statuses)
        self.assertNotIn("this script", statuses)

    def test_parts_that_are_run_one_by_one_end_up_in_one_file(self):
        out = self.folder / "result.json"
        command = [sys.executable, "-B", HERE / "gpu_check", "--programs", PROGRAMS, "--out", out, "--only"]
        for part in ["products", "sanitizers", "products"]:
            subprocess.run([*command, part], env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, capture_output=True)
        stages = [stage["stage"] for stage in json.loads(out.read_text())["stages"]]
        self.assertEqual(stages, ["memcheck", "synccheck", "racecheck", "products"])

    def test_the_steps_keep_to_their_budgets_of_launches(self):
        for kind, most in [("default", 30), ("mlstm", 60), ("cnn_bilstm", 20)]:
            command = [PROGRAMS / "bench_suite", "--launches", f"{kind} train"]
            text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
            launches, useful = re.search(r"(\d+) launches on the main chain.* ([\d.]+)% of", text).groups()
            self.assertLessEqual(int(launches), most, text)
            self.assertGreaterEqual(float(useful), 90, text)

    def test_a_stage_that_hangs_keeps_its_output_and_the_next_one_runs(self):
        self.assertEqual(self.stages.run("hangs", ["sh", "-c", "echo begun; exec sleep 100"], 1), "begun\n")
        self.stages.run("next", ["true"], 10)
        self.stages.deadline = 0
        self.stages.run("late", ["true"], 10)
        self.assertEqual([stage["status"] for stage in self.stages.log], ["timed out", "passed", "skipped"])

    def test_a_report_that_was_cut_short_keeps_its_finished_rows(self):
        rows = self.stages.suite("tiny", [case_of(trial(8, 0)) + " batch=1 steps=2"], "-bfloat16", 60)
        self.assertEqual([row["contender"] for row in rows], ["wattsplit", "FMA peak", "bandwidth"])
        report = self.folder / "0.json"
        text = report.read_text()
        for end, finished in [(text.rindex("median_us"), 2), (text.index("median_us"), 0), (0, 0)]:
            report.write_text(text[:end])
            self.assertEqual(len(read_report(report)["benchmarks"]), finished)

    def test_a_rivals_search_is_its_steps_summed_and_needs_every_trial(self):
        trials = [trial(8, 100), trial(9, 10), trial(8, 1)]
        timings = [("PyTorch", 0, 2), ("PyTorch", 1, 5), ("PyTorch graph", 0, 1)]
        steps = [
            {"case": case_of(trials[n]), "contender": name, "precision": "float32", "median_us": us, "spread": 0}
            for name, n, us in timings
        ]
        self.assertEqual([(row["contender"], row["median_us"]) for row in scaled(trials, steps)], [("PyTorch", 252)])

    def test_a_rival_that_failed_is_listed_and_the_others_decide(self):
        row = {"case": "lstm gradient", "threads": 1, "role": "rival", "precision": "float32", "flops": 1}
        rows = [
            row | {"contender": "wattsplit", "role": "ours", "median_us": 2},
            row | {"contender": "cuDNN: standard", "median_us": 5},
            row | {"contender": "cuDNN: persist_static", "error": "it crashed"},
        ]
        [contest] = judge(rows, "cuda", untuned=False)
        self.assertEqual(len(contest["rows"]), 3)
        self.assertEqual([(v["ratio"], v["verdict"]) for v in contest["targets"]], [(2.5, "holds")])
