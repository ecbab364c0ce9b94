"""How the module lives with the interpreter: the GIL, Ctrl-C, forks, the environment, and the command."""

import ast
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import wattsplit as ws
from wattsplit import _core


def python(*words):
    return subprocess.run([sys.executable, "-B", *words], capture_output=True, text=True, timeout=120)


def interrupt(work, when):
    """Python code has to run beside `work` for it ever to end. Returns once the engine has stopped too."""

    def press_ctrl_c():
        while not when():
            threading.Event().wait(0.02)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=press_ctrl_c, daemon=True).start()
        work()
    signal.signal(signal.SIGINT, previous)
    for thread in threading.enumerate():
        if thread.name == "wattsplit":
            thread.join(60)
            assert not thread.is_alive()


def test_ctrl_c_ends_a_fit_that_would_take_hours(home, tiny, capsys):
    home.iloc[500:600, home.columns.get_loc("temperature")] = None  # Its note tells that the engine is at work.
    endless = tiny | {"train": {"steps": 100_000_000}}
    interrupt(
        lambda: ws.fit(home, "heat_pump", ["mains", "temperature"], endless),
        when=lambda: "note: " in sys.stderr.getvalue(),
    )
    assert '"temperature" is missing' in capsys.readouterr().err


def test_a_run_goes_on_after_ctrl_c(spec, capsys):
    spec |= {"seeds": [0, 1], "models": {"quick": {"type": "co"}, "slow": spec["models"]["tiny"]}}
    spec["models"]["slow"]["train"] = {"steps": 10_000, "batch": 8}
    interrupt(lambda: ws.run(spec, out="run", jobs=1), when=Path("run/work/quick-1.result").exists)
    assert not Path("run/metrics.json").exists()
    assert len(ws.run(spec, out="run").results) == 8
    assert "Resuming" in capsys.readouterr().err


def test_the_process_can_fork_after_a_training():
    script = """
import multiprocessing, wattsplit as ws
def work(_):
    return len(ws.fit(ws.simulate(20, "1h"), "heat_pump", model="random_forest", threads=2, device="cpu").targets)
work(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(work, range(2)))
"""
    assert python("-c", script).stdout == "[1, 1]\n"


def test_importing_leaves_pandas_alone():
    assert python("-c", "import sys, wattsplit; print('pandas' in sys.modules)").stdout == "False\n"


def test_the_command_is_the_program(program):
    assert python("-m", "wattsplit", "--version").stdout == program("--version") == f"wattsplit {ws.__version__}\n"
    assert python("-m", "wattsplit", "simulate", "--days", "2").stdout == program("simulate", "--days", "2")
    refused = python("-m", "wattsplit", "inspect", os.fsdecode(b"\xc3\xa4.csv"))
    assert refused.returncode == 2 and "ä.csv" in refused.stderr


def test_the_stub_lists_what_the_module_has():
    stub = ast.parse((Path(ws.__file__).parent / "_core.pyi").read_text())
    declared = {node.name: node for node in stub.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    assert declared.keys() | {"version"} == {name for name in dir(_core) if not name.startswith("_")}
    for name, node in declared.items():
        if isinstance(node, ast.FunctionDef):
            assert len(re.findall(r"\barg\d*: ", getattr(_core, name).__doc__)) == len(node.args.posonlyargs), name
        else:
            assert all(hasattr(getattr(_core, name), item.name) for item in node.body if hasattr(item, "name"))
    assert all(getattr(ws, name) for name in ws.__all__)
