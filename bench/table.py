"""The speed targets, and the table and chart that bench/compare.py makes of its timings."""

import math
from collections import defaultdict
from pathlib import Path
from typing import Any

Row = dict[str, Any]  # One contender's timing on one case.
Contest = dict[str, Any]  # One case at one number of threads: its rows, and the verdict on each of its targets.

NETWORKS = ["cnn_bilstm", "dae", "mlstm", "default", "dilated"]
TUNED = ("PyTorch tuned", "PyTorch compiled")
# On a CPU, a target also holds at this share of the limit that binds.
ENOUGH_OF_THE_LIMIT = 0.75


def rows_of(report: dict[str, Any]) -> list[Row]:
    """From bench_suite's JSON. A row without figures has an "error", or the reason that it "declined"."""
    rows = []
    for entry in report["benchmarks"]:
        case, contender = entry["name"].removesuffix("/manual_time").split("/", 1)
        row = {"case": case, "contender": contender, "device": report["context"]["device"]}
        if "error_message" in entry:
            message = entry["error_message"]
            rows.append(row | {"declined" if message.startswith("declined") else "error": message})
        else:
            role, precision = entry["label"].split()
            figures = {key: entry[key] for key in ("median_us", "spread")}
            flops = round(entry["GFLOP/s"] * entry["median_us"] * 1e3)
            rows.append(row | {"role": role, "precision": precision, "flops": flops} | figures)
    return rows


def targets_of(case: str, device: str, precision: str = "float32") -> list[tuple[tuple[str, ...], float]]:
    """Each is a ratio to reach against the fastest of the rivals named; "cuDNN" stands for "cuDNN: standard" too."""
    kind, task, *settings = case.split()
    if device == "cuda":
        if kind == "search":
            return [(("PyTorch",), 20)]
        if kind in NETWORKS:
            return [(("PyTorch graph",), 2 if kind == "dae" else 3)] * (task == "train")
        return [(("cuDNN",), 1.5 if kind == "conv" else 2)] * (
            kind in ("lstm", "conv", "multiscale") and task == "gradient"
        )
    if kind not in NETWORKS or task == "gradient":
        return []
    if task == "train" and precision == "bfloat16":
        return [(("PyTorch", *TUNED), 2)]
    if task == "train":
        return [(("PyTorch",), 2), (TUNED, 1.5)]
    return [(("PyTorch", *TUNED, "ONNX Runtime"), 2 if "batch=1" in settings else 1.3)]


def verdicts(ours: Row, rivals: list[Row], device: str, untuned: bool) -> list[dict[str, Any]]:
    found = []
    wanted = [(("PyTorch", *TUNED), 1.0)] * untuned + targets_of(ours["case"], device, ours["precision"])
    for names, target in wanted:
        like = [r for r in rivals if r["contender"].split(":")[0] in names and r["precision"] == ours["precision"]]
        if like:
            best = min(like, key=lambda row: row["median_us"])
            ratio = best["median_us"] / ours["median_us"]
            limited = device == "cpu" and ours["precision"] == "float32" and target > 1
            at_limit = limited and ours.get("share", 0) >= ENOUGH_OF_THE_LIMIT
            verdict = "holds" if ratio >= target else "holds at the limit" if at_limit else "MISSED"
            pair = {"contender": ours["contender"], "against": best["contender"]}
            found.append(pair | {"ratio": ratio, "target": target, "verdict": verdict})
    return found


def judge(rows: list[Row], device: str, untuned: bool) -> list[Contest]:
    """Adds each row's rate, share of the limit and ratio. At `untuned` shapes we must also not be behind PyTorch."""
    groups = defaultdict(list)
    for row in rows:
        groups[row["case"], row["threads"]].append(row)
    contests = []
    for (case, threads), group in groups.items():
        timed = [row for row in group if "error" not in row]
        ours, rivals, limits = ([r for r in timed if r["role"] == role] for role in ("ours", "rival", "limit"))
        for rival in rivals:  # A rival may leave threads idle, as we do, where that is faster.
            for other in rows:
                same = all(other.get(key) == rival[key] for key in ("case", "contender", "precision"))
                if same and other["threads"] < threads and other.get("median_us", math.inf) < rival["median_us"]:
                    rival |= {key: other[key] for key in ("median_us", "spread")} | {"used": other["threads"]}
        limit = max(limits, key=lambda row: row["median_us"], default=None)
        for row in timed:
            if ours and row["role"] != "limit":
                row["gflops"] = ours[0]["flops"] / row["median_us"] / 1e3
                row["ratio"] = row["median_us"] / ours[0]["median_us"]
                row |= {"share": limit["median_us"] / row["median_us"]} if limit else {}
        contest = {"case": case, "threads": threads, "device": group[0].get("device", device)}
        contest |= {"limit": limit and limit["contender"], "rows": group}
        contests.append(contest | {"targets": [v for row in ours for v in verdicts(row, rivals, device, untuned)]})
    return contests


def format_table(contests: list[Contest]) -> str:
    lines = [f"{'':32}{'precision':>10}{'time, µs':>12}{'spread':>8}{'GFLOP/s':>9}{'of limit':>10}{'÷ ours':>8}"]
    for contest in contests:
        limit = f"; the limit is {contest['limit']}" if contest["limit"] else ""
        lines.append(f"{contest['case']} on {contest['device']}{limit}")
        for row in contest["rows"]:
            if "error" in row:
                lines.append(f"  {row['contender']:30}FAILED: {row['error']}")
            elif "ratio" in row:
                share = f"{row['share']:.0%}" if "share" in row else ""
                figures = f"{row['median_us']:12.1f}{row['spread']:8.0%}{row['gflops']:9.1f}{share:>10}"
                name = row["contender"] + (f", on {row['used']}" if "used" in row else "")
                lines.append(f"  {name:30}{row['precision']:>10}{figures}{row['ratio']:8.2f}")
        for v in contest["targets"]:
            ratio = f"{v['ratio']:.2f} times {v['against']}, target {v['target']:g}"
            lines.append(f"    {v['verdict']}: {v['contender']} is {ratio}")
    found = [v["verdict"] for contest in contests for v in contest["targets"]]
    return "\n".join([*lines, f"{len(found) - found.count('MISSED')} of {len(found)} targets hold."])


def draw_chart(contests: list[Contest], file: Path) -> None:
    """A dot for each rival's time over ours, on a line for each case."""
    from matplotlib.figure import Figure

    dots = defaultdict(list)
    for line, contest in enumerate(contests):
        for row in contest["rows"]:
            if "ratio" in row and row["role"] != "ours":
                dots[f"{row['contender']} ({row['precision']})"].append((row["ratio"], line))
    figure = Figure(figsize=(11, 1.6 + 0.22 * len(contests)), layout="constrained")
    axes = figure.subplots()
    for n, (name, points) in enumerate(dots.items()):
        axes.plot(*zip(*points, strict=True), "osD^vP"[n % 6], label=name, markersize=5)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel("Time, as a multiple of wattsplit's")
    axes.set_yticks(range(len(contests)), [f"{c['case']}, {c['device']}" for c in contests], fontsize=8)
    axes.set_ylim(len(contests) - 0.5, -0.5)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=4, fontsize=8)
    figure.savefig(file)
