"""Calling the engine: on a thread of its own, so that this one can print its messages and answer Ctrl-C."""

import contextlib
import datetime
import functools
import json
import os
import queue
import re
import sys
import threading
from collections.abc import Callable, Mapping
from typing import Literal, TypeAlias, TypeVar, TypeVarTuple

import numpy as np

from . import _core
from ._core import InputError

Device: TypeAlias = Literal["auto", "cpu", "cuda"]
FilePath: TypeAlias = str | os.PathLike[str]

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")

_SECONDS_BETWEEN_LOOKS = 0.1
_OPTION = re.compile(
    r"(?<![\w-])--(column|unit|time|timezone|weather-timezone|cumulative|missing|holidays|max-gap|max-watts|"
    r"date-order|decimal|stamps|dataset|house|temperature-unit|out)\b"
)


def call(
    function: Callable[[_core.Task, *_Arguments], _Result], *arguments: *_Arguments, patience: float = 1
) -> _Result:
    """On Ctrl-C, the task is told to stop and has `patience` seconds to do so. Then it is left to end by itself.

    No thread outlives the task, so the process can still fork.
    """
    task = _core.Task(sys.stderr is sys.__stderr__ and os.isatty(2))
    outcomes: queue.SimpleQueue[tuple[_Result] | BaseException] = queue.SimpleQueue()

    def work() -> None:
        try:
            outcomes.put((function(task, *arguments),))
        except BaseException as error:
            outcomes.put(error)

    def pass_on_messages() -> None:
        if (messages := task.take_messages()) and sys.stderr:
            print(messages.decode(errors="replace"), end="", file=sys.stderr, flush=True)

    thread = threading.Thread(target=work, name="wattsplit")
    outcome = None
    try:
        thread.start()
        while outcome is None:
            with contextlib.suppress(queue.Empty):
                outcome = outcomes.get(timeout=_SECONDS_BETWEEN_LOOKS)
            pass_on_messages()
    except BaseException:
        task.interrupt()
        if thread.is_alive():
            thread.join(patience)
        raise
    if isinstance(outcome, tuple):
        return outcome[0]
    if isinstance(outcome, InputError):
        for option in dict.fromkeys(_OPTION.findall(str(outcome))):
            keyword = 'columns={"NAME": "HEADER"}' if option == "column" else f"{option.replace('-', '_')}="
            outcome.add_note(f"In Python, --{option} is {keyword}")
    raise outcome


@functools.cache  # Choosing a GPU tests it.
def machine(device: Device, threads: int | None, jobs: int | None = 1) -> _core.Machine:
    if device not in ("auto", "cpu", "cuda"):
        raise InputError(f'device: {device!r} is not "auto", "cpu" or "cuda"')
    return call(_core.choose_machine, device, count("threads", threads, 1024), count("jobs", jobs, 1024))


def count(name: str, value: int | None, most: int) -> int:
    """0 for None."""
    if value is not None and not (isinstance(value, int | np.integer) and 1 <= value <= most):
        raise InputError(f"{name}: {value!r} is not a whole number from 1 to {most}")
    return int(value or 0)


def plain(value: object) -> object:
    """The JSON form of what Python users write for numbers, lists, paths, dates and durations."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime.datetime):
        return value.date().isoformat() if value.time() == datetime.time() else value.isoformat()
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds():.15g}s"
    if isinstance(value, range):
        return list(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise InputError(f"a {type(value).__name__} cannot stand in a spec or an option")


def text_of(value: object) -> str | None:
    """Of a date or a duration, as the engine reads it."""
    return value if value is None or isinstance(value, str) else str(plain(value))


def to_json(value: object) -> str:
    try:
        return json.dumps(value, default=plain, allow_nan=False)
    except ValueError as error:
        raise InputError(str(error)) from None
