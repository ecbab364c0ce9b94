"""A scratch folder with a simulated home in it, and the program to run there."""

import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = os.environ["WATTSPLIT"]
os.environ["OMP_NUM_THREADS"] = "2"  # So that a search unfolds alike on every machine.
TINY = {
    "type": "cnn_bilstm",
    "filters": 4,
    "hidden": [6, 5],
    "dropout": [0, 0.1, 0],
    "train": {"learning_rate": 0.02, "batch": 8, "epochs": 30, "patience": 6},
}


def read_csv(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows, columns=None):
    """`columns` maps the new file's headers to the keys of `rows`."""
    columns = columns or {key: key for key in rows[0]}
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([list(columns)] + [[row[key] for key in columns.values()] for row in rows])


class Workspace(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.wattsplit("simulate", "--days", 60, "--step", "1h", "--out", "home.csv")
        self.rows = read_csv(self.folder / "home.csv")
        columns = {name: name for name in ("mains", "heat_pump", "temperature")}
        self.spec = {
            "data": {"timezone": "UTC", "sources": [{"file": "home.csv", "columns": columns}]},
            "inputs": ["mains", "temperature"],
            "targets": ["heat_pump"],
            "models": {"tiny": json.loads(json.dumps(TINY))},
        }

    def wattsplit(self, *words, status=0):
        done = subprocess.run([PROGRAM, *map(str, words)], cwd=self.folder, capture_output=True, text=True, timeout=600)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def write_spec(self):
        (self.folder / "spec.json").write_text(json.dumps(self.spec))

    def run_spec(self, *options, out="out", command="run", status=0):
        self.write_spec()
        return self.wattsplit(command, "spec.json", "--device", "cpu", "--out", out, *options, status=status)

    def assert_refused(self, done, *words):
        for word in words:
            self.assertIn(word, done.stderr)
        self.assertEqual(done.stdout, "")

    def text(self, name):
        return (self.folder / name).read_text()

    def json(self, name):
        return json.loads(self.text(name))
