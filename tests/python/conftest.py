"""The oracle of most of these tests is the built program, given the same readings as a file."""

import os
import subprocess

import pandas as pd
import pytest

import wattsplit as ws


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def program():
    def run(*words):
        done = subprocess.run([os.environ["WATTSPLIT"], *map(str, words)], capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def read_loads():
    def read(file):
        table = pd.read_csv(file)
        return table.set_index(pd.to_datetime(table.pop("time"), utc=True)).astype("float32")

    return read


@pytest.fixture
def home():
    """Whole numbers, so that a CSV file holds them exactly. The clocks go forward on 26 March."""
    return ws.simulate(100, "1h").round().astype(float).tz_convert("Europe/London")


@pytest.fixture
def tiny():
    train = {"learning_rate": 0.02, "batch": 8, "epochs": 20, "patience": 6}
    return {"type": "cnn_bilstm", "filters": 4, "hidden": [6, 5], "dropout": [0, 0.1, 0], "train": train}


@pytest.fixture
def spec(home, tiny):
    home.to_csv("home.csv")
    columns = {name: name for name in ("mains", "heat_pump", "lighting", "temperature")}
    return {
        "data": {"timezone": "Europe/London", "sources": [{"file": "home.csv", "columns": columns}]},
        "inputs": ["mains", "temperature", "calendar.hour"],
        "targets": ["heat_pump", "lighting"],
        "models": {"tiny": tiny},
    }
