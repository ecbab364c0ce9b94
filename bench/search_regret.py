"""Compares wattsplit's searches with Optuna's, and prints the median regrets and the cost of a proposal.

A run's regret is the noiseless value, less the minimum, of the trial with the lowest score: the one a user would pick.
"""

import argparse
import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

import optuna

BUDGETS = (32, 64)
OUR_METHODS = ("gp_ucb", "kerastuner", "random")
OPTUNA_SAMPLERS = {"Optuna TPE": optuna.samplers.TPESampler, "Optuna GP": optuna.samplers.GPSampler}
TIMED_SIZES = ((8, 32), (8, 100), (8, 256), (8, 10000), (64, 256))  # dimensions, observations

Run = list[list[float]]  # [score, regret] of each trial, in order


class Program:
    """The C++ half, which holds the test functions and our searches."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def ask(self, task: str, **arguments: object) -> Any:  # noqa: ANN401 (any JSON)
        assert self.process.stdin and self.process.stdout
        print(json.dumps({"do": task, **arguments}), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


def suggest(trial: optuna.Trial, name: str, low: float, high: float, levels: int | None = None) -> float:
    """A stepped dimension is a whole number to Optuna, so that it knows the levels' order as we do."""
    if levels is None:
        return float(trial.suggest_float(name, low, high))
    return low + (high - low) * int(trial.suggest_int(name, 0, levels - 1)) / (levels - 1)


def run_optuna(program: Program, problem: str, sampler: str, seed: int) -> Run:
    dimensions = program.ask("describe")[problem]
    study = optuna.create_study(sampler=OPTUNA_SAMPLERS[sampler](seed=seed))
    run: Run = []
    for number in range(max(BUDGETS)):
        trial = study.ask()
        point = [suggest(trial, name, **extent) for name, extent in dimensions.items()]
        run.append(program.ask("score", problem=problem, seed=seed, trial=number, point=point))
        study.tell(trial, run[-1][0])
    return run


def run_search(program: Program, problem: str, method: str, seed: int, cache: Path | None) -> Run:
    if method in OUR_METHODS:
        return list(program.ask("search", problem=problem, seed=seed, method=method, trials=max(BUDGETS)))
    if cache is None:
        return run_optuna(program, problem, method, seed)
    file = cache / f"{method} {optuna.__version__} {problem} {seed}.json"
    if not file.exists():
        cache.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(run_optuna(program, problem, method, seed)))
    return list(json.loads(file.read_text()))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))


def print_regrets(program: Program, seeds: range, cache: Path | None) -> None:
    methods = (*OUR_METHODS, *OPTUNA_SAMPLERS)
    print_header("Function", "Trials", *methods)
    for problem in program.ask("describe"):
        runs = [[run_search(program, problem, method, seed, cache) for seed in seeds] for method in methods]
        for budget in BUDGETS:
            medians = [statistics.median(min(run[:budget])[1] for run in method_runs) for method_runs in runs]
            print_row(problem, budget, *(f"{median:.3g}" for median in medians))


def print_costs(program: Program) -> None:
    print_header("Dimensions", "Observations", "Median CPU ms", "Slowest of 5")
    for dimensions, observations in TIMED_SIZES:
        times = [program.ask("time", dimensions=dimensions, observations=observations, seed=seed) for seed in range(5)]
        print_row(dimensions, observations, round(1000 * statistics.median(times)), round(1000 * max(times)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the program built from search_regret.cpp")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--cache", type=Path, help="a folder that keeps Optuna's runs, which take minutes")
    parser.add_argument("--costs", action="store_true", help="time one proposal at several sizes instead")
    options = parser.parse_args()

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    command = [options.program.resolve()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        if options.costs:
            print_costs(Program(process))
        else:
            print_regrets(Program(process), range(options.seeds), options.cache)


if __name__ == "__main__":
    main()
