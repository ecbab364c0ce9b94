"""GP-UCB over any function."""

import json
import math
import numbers
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeAlias

import pandas as pd

from . import _core
from ._calls import count, to_json
from ._core import InputError

Method: TypeAlias = Literal["gp_ucb", "kerastuner", "random"]
Space: TypeAlias = Mapping[str, Mapping[str, Any]]


class Search:
    """Ask and tell, to find the lowest score.

    `space` maps names to ranges as a spec has them: {"from": 1e-5, "to": 0.1, "log": True}, {"from": 8, "to": 64,
    "step": 8} or {"choice": [...]}. Whole ends give whole numbers. A choice may be among any objects.
    """

    def __init__(self, space: Space, *, seed: int = 0, method: Method = "gp_ucb", beta: float | None = None) -> None:
        ranges: dict[str, Mapping[str, Any]] = {}
        self._options: dict[str, list[Any]] = {}
        for name, given in space.items():
            if not isinstance(given, Mapping) or "type" in given or not {"from", "to", "choice"} & given.keys():
                raise InputError(f'space.{name}: write it as {{"from": 8, "to": 16}} or {{"choice": [...]}}')
            ranges[name] = given
            options = list(given.get("choice", []))
            if not all(isinstance(option, numbers.Real) and not isinstance(option, bool) for option in options):
                self._options[name] = options  # The engine knows these by their places, as text so as to see no order.
                ranges[name] = {**given, "choice": [str(place) for place in range(len(options))]}
        self._names = list(ranges)
        self._told: list[tuple[dict[str, Any], float]] = []
        tune = {"seed": seed, "method": method} | ({} if beta is None else {"beta": beta})
        self._search = _core.Search(to_json(ranges), to_json(tune))

    def ask(self) -> dict[str, Any] | None:
        """A point that has been neither asked for nor told, or None if there is none left. Several may be pending."""
        if (point := self._search.ask()) is None:
            return None
        values = json.loads(point)
        return {
            name: self._options[name][int(value)] if name in self._options else value for name, value in values.items()
        }

    def tell(self, params: Mapping[str, Any], score: float | None) -> None:
        """A score that is None or not finite is a failure, whose surroundings the search avoids."""
        if params.keys() != set(self._names):
            raise InputError(f"the point has {list(params)}, and the space {self._names}")
        point = dict(params)
        for name, options in self._options.items():
            places = [place for place, option in enumerate(options) if option is params[name]]
            if not places and params[name] not in options:
                raise InputError(f"{name}: {params[name]!r} is not one of its choices")
            point[name] = str(places[0] if places else options.index(params[name]))
        value = float(score) if score is not None and math.isfinite(score) else math.nan
        self._search.tell(to_json(point), value)
        self._told.append((dict(params), value))

    @property
    def best(self) -> dict[str, Any]:
        """The point with the lowest score."""
        return dict(self._lowest()[0])

    @property
    def best_score(self) -> float:
        return self._lowest()[1]

    @property
    def trials(self) -> pd.DataFrame:
        """The points in the order told, each with its `score`."""
        rows = [[*(params[name] for name in self._names), score] for params, score in self._told]
        return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="trial"), [*self._names, "score"])

    def __repr__(self) -> str:
        return f"<wattsplit.Search over {', '.join(self._names)}, with {len(self._told)} trials>"

    def _lowest(self) -> tuple[dict[str, Any], float]:
        if scored := [trial for trial in self._told if not math.isnan(trial[1])]:
            return min(scored, key=lambda trial: trial[1])
        raise RuntimeError("no trial has a score")


def minimize(
    function: Callable[..., float | None],
    space: Space,
    trials: int = 32,
    *,
    seed: int = 0,
    method: Method = "gp_ucb",
    beta: float | None = None,
) -> Search:
    """Calls `function` with a keyword for each range, up to `trials` times. Its exceptions end the search."""
    search = Search(space, seed=seed, method=method, beta=beta)
    for _ in range(count("trials", trials, 1000)):
        if (params := search.ask()) is None:
            break
        search.tell(params, function(**params))
    return search
