"""Splits one electricity meter's readings into the loads behind it. docs/python.md is the manual."""

from importlib import import_module
from typing import TYPE_CHECKING

from . import _environment  # noqa: F401  (It comes before _core.)

# isort: split
from ._core import InputError, version

__version__ = version


if TYPE_CHECKING:
    from ._fsr import Fsr, fsr
    from ._models import Model, fit, load
    from ._profiles import Profile, profile
    from ._readings import inspect, read, simulate
    from ._report import Report
    from ._runs import Run, run, tune
    from ._search import Search, minimize
    from ._split import Part, Split, split
else:
    # The command needs none of these, and would wait for pandas to load.
    def __getattr__(name: str) -> object:
        if name in __all__:
            for module in ("_fsr", "_models", "_profiles", "_readings", "_report", "_runs", "_search", "_split"):
                names = vars(import_module(f"{__name__}.{module}"))
                globals().update({key: names[key] for key in __all__ if key in names})
            return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Fsr",
    "InputError",
    "Model",
    "Part",
    "Profile",
    "Report",
    "Run",
    "Search",
    "Split",
    "fit",
    "fsr",
    "inspect",
    "load",
    "minimize",
    "profile",
    "read",
    "run",
    "simulate",
    "split",
    "tune",
]
