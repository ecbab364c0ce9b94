import json
import os
import random
import shutil
import signal
import subprocess
import time
import unittest

from workspace import PROGRAM, Workspace, write_csv

MPIEXEC = shutil.which(os.environ.get("MPIEXEC", ""))


class Tune(Workspace):
    def setUp(self):
        super().setUp()
        model = self.spec["models"]["tiny"]
        model["filters"] = {"from": 2, "to": 6}
        model["dropout"][1] = {"from": 0, "to": 0.3, "step": 0.05}
        model["train"]["learning_rate"] = {"from": 1e-4, "to": 0.1, "log": True}
        self.spec["tune"] = {"trials": 12, "repeats": 2}

    def trials(self, out="out"):
        path = self.folder / out / "trials.jsonl"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def figures(self, out):
        lines = [line for line in self.text(f"{out}/report.html").splitlines() if line.startswith('{"kind":"figure"')]
        return {figure["name"]: figure for figure in (json.loads(line.rstrip(",")) for line in lines)}

    def start(self, *options, command="tune", launcher=()):
        self.write_spec()
        words = [*launcher, PROGRAM, command, "spec.json", "--out", "out", "--device", "cpu", *options]
        process = subprocess.Popen(words, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def wait_until(self, process, condition):
        while process.poll() is None and not condition():
            time.sleep(0.002)

    def assert_whole(self, count):
        trials = self.trials()
        self.assertEqual(sorted(trial["trial"] for trial in trials), list(range(1, count + 1)))
        self.assertEqual(len({json.dumps(trial["params"]) for trial in trials}), count)
        self.assertEqual(self.json("out/metrics.json")["results"][0]["model"], "tiny")
        self.assertLessEqual({"search_tiny", "traces"}, set(self.figures("out")))

    def test_the_best_complete_trial_is_trained_and_tested(self):
        self.run_spec(command="tune")
        self.assert_whole(12)
        trials = self.trials()
        complete = [trial for trial in trials if trial["status"] == "complete"]
        self.assertLess(len(complete), 12)
        best = min(complete, key=lambda trial: trial["score"])
        self.assertAlmostEqual(best["score"], sum(best["scores"]) / 2)
        chosen = self.json("out/best.json")["models"]["tiny"]
        self.assertEqual(
            [chosen["filters"], chosen["dropout"][1], chosen["train"]["learning_rate"]], list(best["params"].values())
        )
        self.wattsplit("run", "out/best.json", "--out", "again", "--device", "cpu")
        self.assertEqual(self.text("again/predictions/tiny-0.csv"), self.text("out/predictions/tiny-0.csv"))

    def test_its_own_spec_repeats_a_search_of_one_job_at_a_time(self):
        self.spec["tune"]["trials"] = 6
        self.run_spec("--jobs", 1, command="tune")
        self.wattsplit("tune", "out/spec.json", "--out", "again", "--device", "cpu", "--jobs", 1, "--threads", 1)
        self.assertEqual(self.json("again/best.json"), self.json("out/best.json"))
        self.assertEqual(self.text("again/predictions/tiny-0.csv"), self.text("out/predictions/tiny-0.csv"))

    def test_the_search_never_sees_the_test_part(self):
        self.spec["tune"] |= {"trials": 5, "stop_early": False}
        self.run_spec("--jobs", 1, command="tune")
        for row in self.rows[-288:]:
            row["heat_pump"] = "1"
        write_csv(self.folder / "home.csv", self.rows)
        self.run_spec("--jobs", 1, command="tune", out="other")
        first, second = ([(trial["params"], trial["scores"]) for trial in self.trials(out)] for out in ("out", "other"))
        self.assertEqual(first, second)
        self.assertEqual({len(scores) for _, scores in first}, {2})

    def test_a_diverging_trial_is_recorded_and_a_small_space_is_exhausted(self):
        self.spec["models"] = {
            "tiny": {
                "type": "lstm",
                "window": 8,
                "train": {"optimizer": "sgd", "steps": 9, "learning_rate": {"choice": [0.1, 1e20]}},
            },
            "knn": {"type": "knn", "neighbours": {"from": 1, "to": 3}},
        }
        self.run_spec(command="tune")
        self.assert_whole(5)
        (failed,) = (trial for trial in self.trials() if trial["status"] == "failed")
        self.assertEqual((failed["params"], failed["score"]), ({"train.learning_rate": 1e20}, None))

    def test_bad_ranges(self):
        for value, word in [
            ('{"from":0,"to":4}', "at least 1"),
            ('{"from":2,"to":4,"stp":1}', '"step"'),
            ('{"choice":[2,"a"]}', '"a"'),
        ]:
            self.assert_refused(
                self.run_spec("--set", f"models.tiny.filters={value}", command="tune", status=2), "filters", word
            )

    def test_kills_at_random_moments_lose_and_repeat_nothing(self):
        self.spec["tune"]["trials"] = 30
        moments, kills = random.Random(0), 0
        while len(kept := self.trials()) < 22:
            process = self.start()
            self.wait_until(process, lambda: len(self.trials()) > len(kept))  # noqa: B023
            time.sleep(moments.uniform(0, 0.03))
            process.kill()
            kills += process.wait() == -signal.SIGKILL
            self.assertEqual(self.trials()[: len(kept)], kept)
        self.assertGreaterEqual(kills, 3)
        with open(self.folder / "out/trials.jsonl", "a") as log:
            log.write('{"trial": 29, "par')  # As a power cut in mid-write might leave it.
        self.assert_refused(self.run_spec("--set", "tune.repeats=3", command="tune", status=2), "tune.repeats")
        self.run_spec(command="tune")
        self.assertEqual(self.trials()[: len(kept)], kept)
        self.assert_whole(30)
        finished = self.text("out/metrics.json")
        self.assertIn("(always zero)", self.run_spec(command="tune").stdout)
        self.assertEqual(self.text("out/metrics.json"), finished)

    def test_ctrl_c_saves_a_training_which_then_ends_as_an_unbroken_one_does(self):
        self.spec["models"]["tiny"] = {
            "type": "lstm",
            "window": 24,
            "hidden": [32],
            "train": {"steps": 8000, "batch": 16},
        }
        process = self.start(command="run")
        self.wait_until(process, (self.folder / "out/spec.json").exists)
        process.send_signal(signal.SIGSTOP)
        self.assert_refused(self.run_spec(status=2), "another process")
        process.send_signal(signal.SIGCONT)
        for delay in (0.1, 0.4, 1.6, 6.4):  # Until the first epoch is over, there is nothing to save.
            time.sleep(delay)
            process.send_signal(signal.SIGINT)
            self.assertIn("interrupted", process.communicate()[1])
            if (self.folder / "out/work/tiny-0.checkpoint").exists():
                break
            process = self.start(command="run")
        self.assertIn("Resuming", self.run_spec().stderr)
        self.run_spec(out="unbroken")
        self.assertEqual(self.text("out/predictions/tiny-0.csv"), self.text("unbroken/predictions/tiny-0.csv"))
        self.assertEqual(self.figures("out"), self.figures("unbroken"))
        self.assertFalse((self.folder / "out/work").exists())

    @unittest.skipUnless(MPIEXEC, "this build has no MPI")
    def test_two_ranks_share_a_search_and_survive_the_loss_of_one(self):
        launcher = [MPIEXEC, "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader", "-n", "2"]
        self.spec["tune"]["trials"] = 30
        self.spec["seeds"] = [0, 1]
        process = self.start("--threads", "1", launcher=launcher)
        self.wait_until(process, lambda: len({trial["rank"] for trial in self.trials()}) == 2)
        subprocess.run(["pkill", "-KILL", "--newest", "--parent", str(process.pid)], check=True)
        self.assertNotEqual(process.wait(), 0)
        kept = self.trials()
        process = self.start("--threads", "1", launcher=launcher)
        messages = process.communicate()[1]
        self.assertEqual(process.returncode, 0, messages)
        self.assertEqual(self.trials()[: len(kept)], kept)
        self.assert_whole(30)
        self.assertEqual({trial["rank"] for trial in self.trials()}, {0, 1})
