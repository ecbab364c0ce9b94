#!/usr/bin/env python3
"""Runs the benchmark suite beside PyTorch and ONNX Runtime, prints the table, and writes it as JSON and as a chart.

All get the same inputs and weights, and their results are checked before they are timed. The exit status is 1 if any
check failed; a missed target only shows in the table. Needs the packages in bench/requirements.txt, and on a
CPU jemalloc.
"""

import argparse
import ctypes.util
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from command_line import time_training_run
from table import Row, draw_chart, format_table, judge, rows_of

HERE = Path(__file__).resolve().parent
# jemalloc keeps what PyTorch frees, in huge pages, where glibc hands it back and faults it in again at each step.
TUNED_ALLOCATOR = {
    "LD_PRELOAD": "libjemalloc.so.2",
    "MALLOC_CONF": "oversize_threshold:0,thp:always,metadata_thp:auto,dirty_decay_ms:-1,muzzy_decay_ms:-1",
}
AVX2_ONLY = {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}


def random_cases(count: int, seed: int) -> list[str]:
    """Networks at shapes that nothing was tuned for, with sizes drawn evenly on a log scale."""
    draw = random.Random(seed)

    def size(low: int, high: int) -> int:
        return round(float(low * (high / low) ** draw.random()))

    cases: list[str] = []
    while len(cases) < count:
        batch, steps, first, second = size(1, 200), size(16, 2000), size(8, 512), size(8, 512)
        filters, targets = size(2, 16), size(1, 6)
        # Each kind's settings, and roughly its multiply-adds for one step of one window.
        kinds = {
            "cnn_bilstm": (f"filters={filters} hidden=[{first},{second}]", 8 * (first + second) ** 2),
            "dae": (f"filters={filters} code={first}", steps * filters**2 * max(1, 100 // batch)),
            "mlstm": (f"width={first}", (50 + 16 * targets) * first**2),
            "dilated": (f"width={first}", 24 * first**2),
        }
        kind, task = list(kinds)[len(cases) % 4], ["train", "infer"][len(cases) // 4 % 2]
        settings, work = kinds[kind]
        if batch > (task == "train") and batch * steps * work < 3e9:
            shape = f"batch={batch} steps={steps} inputs={size(1, 30)} targets={targets}"
            cases.append(f"{kind} {task} {shape} {settings}")
    return cases


def output_of(command: list[Any], environment: dict[str, str] | None = None, allowed: int = 0) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, env=os.environ | (environment or {}), stdout=subprocess.PIPE, text=True)
    if done.returncode not in (0, allowed) or not done.stdout:
        sys.exit(done.returncode or 1)
    return done.stdout


def run_suite(cases: list[str], threads: int, folder: Path, options: argparse.Namespace) -> list[Row]:
    command = [options.programs / "bench_suite", *cases, "--device", options.device, "--threads", threads]
    # The rivals are held to our results, and are a quicker oracle than the reference back end.
    command += ["--oracle", "cpu", "--export", folder, "--benchmark_format=json"]
    command += [f"--benchmark_min_time={options.seconds}", *["--avx2"] * options.avx2]
    report = json.loads(output_of(command, AVX2_ONLY if options.avx2 else {}, allowed=1))
    return [row for row in rows_of(report) if "declined" not in row]


def run_rivals(files: list[Path], threads: int, options: argparse.Namespace) -> list[Row]:
    command = [sys.executable, "-B", HERE / "rivals.py", *files, "--device", options.device, "--threads", threads]
    command += ["--seconds", options.seconds]
    environment = AVX2_ONLY if options.avx2 else {}
    text = output_of(command, environment)
    if options.device == "cpu":
        text += output_of([*command, "--tuned", *["--compile"] * options.compile], environment | TUNED_ALLOCATOR)
    rows = [json.loads(line) for line in text.splitlines()]
    # Nothing makes ONNX Runtime do without AVX-512.
    return [row for row in rows if not (options.avx2 and row["contender"] == "ONNX Runtime")]


def run_round(cases: list[str], threads: int, options: argparse.Namespace) -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        files = [Path(name) / f"{n}.safetensors" for n in range(len(cases))]
        rows = run_suite(cases, threads, Path(name), options) + run_rivals(files, threads, options)
        ours = {row["case"]: row for row in rows if row["contender"] == "wattsplit" and "role" in row}
        for case, file in zip(cases, files, strict=True):
            if options.command_line and case in ours:
                rows += time_training_run(options.programs, ours[case], file, threads)
    return [row | {"threads": threads} for row in rows]


def merge_rounds(rows: list[Row]) -> list[Row]:
    """The median of each row's rounds. Its spread is the larger of that within a round and that between them."""
    rounds = defaultdict(list)
    for row in rows:
        rounds[row["case"], row["threads"], row["contender"], row.get("precision"), row.get("error")].append(row)
    merged = []
    for same in rounds.values():
        merged.append(same[0])
        if "error" not in same[0]:
            times = [row["median_us"] for row in same]
            median = statistics.median(times)
            spread = max(statistics.median(row["spread"] for row in same), (max(times) - min(times)) / median)
            merged[-1] = same[0] | {"median_us": median, "spread": spread}
    return merged


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="as `bench_suite --help` describes; by default the papers' shapes")
    parser.add_argument("--only", default="", help="only the cases whose text holds this")
    parser.add_argument("--random", type=int, metavar="N", help="N networks at shapes drawn at random")
    parser.add_argument("--seed", type=int, default=0, help="for --random")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--avx2", action="store_true", help="we and PyTorch do without AVX-512")
    parser.add_argument("--command-line", action="store_true", help="also time training steps through `wattsplit run`")
    parser.add_argument("--compile", action="store_true", help="also time torch.compile on a CPU, which takes minutes")
    parser.add_argument("--rounds", type=int, default=3, help="all take turns this many times, and the median counts")
    parser.add_argument("--seconds", type=float, default=0.2, help="for each timing")
    parser.add_argument("--programs", type=Path, default=HERE.parent / "build" / "bin", help="as `./run test` builds")
    parser.add_argument("--out", type=Path, default=HERE.parent / "build" / "compare", help="write OUT.json, OUT.svg")
    options = parser.parse_args()
    if not (options.programs / "bench_suite").exists():
        sys.exit(f"{options.programs} holds no bench_suite; build it with ./run test")
    if options.device == "cpu" and ctypes.util.find_library("jemalloc") is None:
        sys.exit("PyTorch's tuned allocator is missing; install libjemalloc2")
    if options.command_line and (options.avx2 or options.device != "cpu"):
        parser.error("--command-line goes with neither --avx2 nor --device cuda")

    cases = options.cases + (random_cases(options.random, options.seed) if options.random else [])
    listed = output_of([options.programs / "bench_suite", "--list", *cases]).splitlines()
    cases = [case for case in dict.fromkeys(listed) if options.only in case]
    if not cases:
        parser.error(f"no case holds '{options.only}'")
    rows = []
    for number in range(options.rounds):
        for threads in options.threads if options.device == "cpu" else [1]:
            print(f"Round {number + 1} of {options.rounds}, {threads} thread(s)", file=sys.stderr)
            rows += run_round(cases, threads, options)

    contests = judge(merge_rounds(rows), options.device, untuned=bool(options.random))
    print(format_table(contests))
    options.out.parent.mkdir(parents=True, exist_ok=True)
    Path(f"{options.out}.json").write_text(json.dumps(contests, indent=1) + "\n")
    draw_chart(contests, Path(f"{options.out}.svg"))
    print(f"Wrote {options.out}.json and {options.out}.svg", file=sys.stderr)
    return int(any("error" in row for row in rows))


if __name__ == "__main__":
    sys.exit(main())
