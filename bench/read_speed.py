"""Compares the table reader with pandas and pyarrow: read_speed.py PROGRAM FILE STEP

PROGRAM is the built read_speed. FILE is a CSV with its times in the first column. Each figure is the least CPU time of
five runs. Ours is the whole way to a frame on the grid; the others only parse.
"""

import subprocess
import sys
import time
from collections.abc import Callable

import pandas as pd
import pyarrow.csv

RUNS = 5


def cpu_seconds(read: Callable[[], object]) -> float:
    start = time.process_time()
    read()
    return time.process_time() - start


def main() -> None:
    program, file, step = sys.argv[1:]
    headers = list(pd.read_csv(file, nrows=1).columns[1:])
    for wanted in (headers[:1], headers):
        lines = [subprocess.check_output([program, file, step, *wanted], text=True) for _ in range(RUNS)]
        print(f"wattsplit, {len(wanted)} column(s): {min(float(line.split()[0]) for line in lines):.3f} s of CPU")
    rivals: dict[str, Callable[[], object]] = {
        "pandas, dates left as text": lambda: pd.read_csv(file),
        "pandas, dates parsed": lambda: pd.read_csv(file, parse_dates=[0]),
        "pyarrow": lambda: pyarrow.csv.read_csv(file),
    }
    for name, read in rivals.items():
        print(f"{name}: {min(cpu_seconds(read) for _ in range(RUNS)):.3f} s of CPU")


if __name__ == "__main__":
    main()
