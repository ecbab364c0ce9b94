#!/usr/bin/env python3
"""Times training steps beside PyTorch's, turn about in one run, and prints a table of ratios.

On a CPU our step is timed as users meet it: through `wattsplit run` on a simulated home, with its batching and
validation, as train_seconds / train_steps. On a GPU it is the replayed step, beside PyTorch eager and graph-replayed.
A step is forward, MSE, backward and Adam in float32. Needs torch.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from peer_networks import Settings, build

LOADS = ["heat_pump", "kettle", "fridge", "dishwasher", "lighting"]
WEATHER = ["mains", "temperature", "irradiance"]
CALENDAR = ["calendar.month", "calendar.weekday", "calendar.dst", "calendar.weekend"]


@dataclass
class Work:
    name: str
    model: Settings
    batch: int
    inputs: list[str]
    channels: int
    targets: int
    steps: int  # Of a timed training on a CPU.


def paper_1(filters: int, first: int, second: int) -> Work:
    model = {"type": "cnn_bilstm", "window": 48, "filters": filters, "kernel": 5, "hidden": [first, second]}
    inputs = WEATHER + CALENDAR + ["fsr.temperature", "fsr.irradiance"]
    return Work(f"CNN-BiLSTM {first}, {second}", model | {"dropout": [0.15, 0.45, 0.2]}, 32, inputs, 28, 1, 100)


WORKS = [
    paper_1(8, 48, 48),  # The ends of paper 1's search space, and the four winners of its Table 6.
    paper_1(13, 88, 64),
    paper_1(12, 56, 120),
    paper_1(8, 120, 80),
    paper_1(9, 80, 128),
    paper_1(16, 128, 128),
    Work("DAE", {"type": "dae", "window": 128, "filters": 8, "code": 128}, 64, [*WEATHER, "calendar.dst"], 4, 1, 500),
    Work("M-LSTM", {"type": "mlstm", "window": 128, "width": 40}, 64, ["mains"], 1, 5, 40),
]


def median_ms(step: Callable[[], object], gpu: bool, seconds: float) -> float:
    burst, times = (20 if gpu else 1), list[float]()
    end = time.perf_counter() + seconds
    while len(times) < 8 or time.perf_counter() < end:
        start = time.perf_counter()
        for _ in range(burst):
            step()
        if gpu:
            torch.cuda.synchronize()
        times.append((time.perf_counter() - start) * 1000 / burst)
    return statistics.median(times[3:])


def time_pytorch(work: Work, device: str, seconds: float) -> dict[str, float]:
    gpu = device == "cuda"
    network = build(work.model, work.channels, work.targets).to(device)
    adam = torch.optim.Adam(network.parameters(), fused=True, capturable=gpu)
    x, y = (torch.rand(work.batch, work.model["window"], n, device=device) for n in (work.channels, work.targets))

    def step() -> None:
        adam.zero_grad()
        torch.nn.functional.mse_loss(network(x), y).backward()
        adam.step()

    if not gpu:
        return {"eager": median_ms(step, gpu, seconds)}
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        eager = median_ms(step, gpu, seconds)
    with torch.cuda.graph(graph, stream=stream):
        step()
    return {"eager": eager, "graph": median_ms(graph.replay, gpu, seconds)}


def output_of(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout


def time_run(programs: Path, work: Work, threads: int) -> float:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        output_of(programs / "wattsplit", "simulate", "--days", 730, "--out", folder / "home.csv")
        source = {"file": "home.csv", "columns": {column: column for column in WEATHER + LOADS}}
        spec = {
            "data": {"timezone": "UTC", "sources": [source]},
            "inputs": work.inputs,
            "targets": LOADS[: work.targets],
            "models": {"timed": work.model | {"train": {"batch": work.batch, "steps": work.steps}}},
        }
        (folder / "spec.json").write_text(json.dumps(spec))
        options = ["--out", folder / "run", "--device", "cpu", "--threads", threads]
        output_of(programs / "wattsplit", "run", folder / "spec.json", *options)
        result = json.loads((folder / "run" / "metrics.json").read_text())["results"][0]
        return float(1000 * result["train_seconds"] / result["train_steps"])


def time_step(programs: Path, work: Work, seconds: float) -> float:
    shape = {"batch": work.batch, "steps": work.model["window"], "inputs": work.channels, "targets": work.targets}
    text = output_of(programs / "bench_step_time", "cuda", 1, seconds, json.dumps({"model": work.model} | shape))
    return float(json.loads(text)["train_us"] / 1000)


def compare(work: Work, threads: int, options: argparse.Namespace) -> dict[str, Any]:
    torch.set_num_threads(threads)
    rounds = []
    for _ in range(options.rounds):
        if options.device == "cuda":
            ours = time_step(options.programs, work, options.seconds)
        else:
            ours = time_run(options.programs, work, threads)
        rounds.append({"ours": ours} | time_pytorch(work, options.device, options.seconds))
    ms = {key: statistics.median(times[key] for times in rounds) for key in rounds[0]}
    peer = min(value for key, value in ms.items() if key != "ours")
    return {"work": work.name, "threads": threads, "ms": ms, "ratio": peer / ms["ours"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path(__file__).parent.parent / "build" / "bin")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--only", default="", help="only the rows whose name holds this")
    parser.add_argument("--rounds", type=int, default=3, help="each figure is the median of this many")
    parser.add_argument("--seconds", type=float, default=1.0, help="for each of PyTorch's timings")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each row")
    options = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    for work in (work for work in WORKS if options.only in work.name):
        for threads in options.threads if options.device == "cpu" else [1]:
            row = compare(work, threads, options)
            times = "  ".join(f"{key} {value:8.3f} ms" for key, value in row["ms"].items())
            line = f"{work.name:22} {threads} thread(s)  {times}  ratio {row['ratio']:.2f}"
            print(json.dumps(row) if options.json else line, flush=True)


if __name__ == "__main__":
    main()
