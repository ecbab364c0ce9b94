"""Runs the parts of bench/gpu_check, each in a process of its own, so that a crash or a hang loses only that part."""

import json
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from table import Row, rows_of

HERE = Path(__file__).resolve().parent


@dataclass
class Stages:
    programs: Path
    device: str
    folder: Path  # For the files that stages pass on.
    deadline: float  # By time.monotonic()
    log: list[dict[str, Any]] = field(default_factory=list)

    def record(self, name: str, status: str, output: str, seconds: float = 0) -> None:
        self.log.append({"stage": name, "status": status, "seconds": seconds, "output": output})
        detail = "" if status == "passed" else "\n" + output[-4000:].rstrip()
        print(f"{name}: {status} in {seconds:.1f} s{detail}", file=sys.stderr, flush=True)

    def fail(self, reason: str) -> None:
        """For the last stage, whose program exited with 0 although something was wrong."""
        self.log[-1] |= {"status": "failed", "output": reason}
        print(f"{self.log[-1]['stage']}: failed after all: {reason}", file=sys.stderr, flush=True)

    def passed(self) -> bool:
        return bool(self.log[-1]["status"] == "passed")

    def run(self, name: str, command: list[Any], limit: float, kept: int | None = 4000) -> str:
        """Returns the command's standard output, as far as it got. The log gets its last `kept` characters."""
        words = [str(word) for word in command]
        start = time.monotonic()
        limit = min(limit, self.deadline - start)
        if limit < 1 or shutil.which(words[0]) is None:
            self.record(name, "skipped", "The time is up." if limit < 1 else f"{words[0]} is missing.")
            return ""
        limited = ["timeout", "--foreground", "--kill-after=5", f"{limit:.0f}", *words]
        done = subprocess.run(limited, capture_output=True, text=True, errors="replace")
        status = {0: "passed", 124: "timed out"}.get(done.returncode, "failed")
        messages = "".join(line for line in done.stdout.splitlines(keepends=True) if not line.startswith('{"'))
        self.record(name, status, (messages + done.stderr)[-(kept or 0) :], time.monotonic() - start)
        return done.stdout

    def test(self, name: str, command: list[Any], limit: float, only: str = "*") -> None:
        """The engine's tests pass where there is no GPU, by skipping."""
        back_end = "cuda" if self.device == "cuda" else "fibers"
        output = self.run(name, [*command, f"--gtest_filter={only}/{back_end}", "--gtest_brief=1"], limit)
        if self.passed() and ("SKIPPED" in output or " 0 tests" in output):
            self.fail("it found no GPU to test")

    def suite(self, name: str, cases: list[str], only: str, limit: float, export: Path | None = None) -> list[Row]:
        """Times the contenders that the regular expression `only` matches; a leading - means all others."""
        report = self.folder / f"{len(self.log)}.json"
        command = [self.programs / "bench_suite", *cases, "--device", self.device, "--oracle", "cpu"]
        command += [f"--benchmark_filter={only}", "--benchmark_min_time=0.01", f"--benchmark_out={report}"]
        if export is not None:
            export.mkdir()
            command += ["--export", export]
        self.run(name, command, limit)
        return [row | {"threads": 1} for row in rows_of(read_report(report))]

    def pytorch(self, name: str, export: Path, limit: float, precisions: list[str]) -> list[Row]:
        """Eager and graph-replayed, on the cases that a suite exported."""
        command = [sys.executable, "-B", HERE / "rivals.py", *sorted(export.iterdir()), "--device", self.device]
        output = self.run(name, [*command, "--threads", 1, "--seconds", 0.05, "--precisions", *precisions], limit)
        lines = [line for line in output.splitlines() if line.startswith('{"') and line.endswith("}")]
        rows: list[Row] = [json.loads(line) | {"threads": 1} for line in lines]
        errors = [f"{row['case']}, {row['contender']}: {row['error']}" for row in rows if "error" in row]
        if errors and self.passed():
            self.fail("\n".join(errors))
        return rows


def read_report(file: Path) -> dict[str, Any]:
    """Google Benchmark's report, or the entries that it had finished if it was cut short."""
    text = file.read_text(errors="replace") if file.exists() else ""
    for whole in (text, text[: text.rfind("\n    }")] + "}]}"):
        try:
            return dict(json.loads(whole))
        except json.JSONDecodeError:
            continue
    return {"benchmarks": []}
