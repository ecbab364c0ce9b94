"""A spec's data as its models see it, for training and scoring a model from elsewhere."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from . import _core
from ._calls import FilePath, call
from ._core import InputError
from ._frames import to_frame
from ._runs import scores_frame
from ._specs import Spec, make_spec

_PARTS = ["none", "training", "validation", "test"]  # As in models/model.h.


class Part(NamedTuple):
    inputs: pd.DataFrame
    targets: pd.DataFrame


class Split:
    """Every step, by time, or by home and time if there are several homes. A window may reach across parts."""

    inputs: pd.DataFrame
    """The model's channels, not scaled, with gaps bridged."""
    targets: pd.DataFrame
    """Watts; NaN where there is no reading."""
    part: "pd.Series[Any]"
    """In which a step's targets count: "training", "validation", "test" or "none"."""

    def __init__(self, experiment: _core.Experiment) -> None:
        self._experiment = experiment
        names, *tables = zip(*call(_core.split, experiment), strict=True)
        zone = None if len({readings.zone for readings in tables[0]}) == 1 else "UTC"
        frames = ([to_frame(readings, zone=zone) for readings in homes] for homes in tables)
        self.inputs, self.targets, parts = (
            pd.concat(homes, keys=list(names), names=["home"]) if len(homes) > 1 else homes[0] for homes in frames
        )
        codes = parts["part"].to_numpy(np.int8)
        self.part = pd.Series(pd.Categorical.from_codes(codes, pd.Index(_PARTS)), parts.index, name="part")
        # The score's own copy, whatever is done to the frames above.
        self._truth = self.targets[codes == _PARTS.index("test")].copy()

    @property
    def training(self) -> Part:
        return self._steps_in("training")

    @property
    def validation(self) -> Part:
        return self._steps_in("validation")

    @property
    def test(self) -> Part:
        return self._steps_in("test")

    def score(self, predictions: "pd.DataFrame | pd.Series[Any] | ArrayLike") -> pd.DataFrame:
        """The metrics that a run gives, a row for each target.

        `predictions` are watts: a frame with the targets' names that covers the test steps, or an array in the order
        of `test.targets`. Every test step with a reading needs one, since leaving out hard steps would flatter a model.
        """
        truth = self._truth
        if isinstance(predictions, pd.Series):
            predictions = predictions.to_frame(truth.columns[0] if truth.shape[1] == 1 else predictions.name)
        if isinstance(predictions, pd.DataFrame):
            predictions = self._aligned(predictions)
        watts = np.asarray(predictions, dtype=np.float32)
        watts = watts[:, np.newaxis] if watts.ndim == 1 else watts
        if watts.shape != truth.shape:
            raise InputError(f"the predictions have the shape {watts.shape}, and the test targets {truth.shape}")
        rows, columns = np.nonzero(truth.notna().to_numpy() & ~np.isfinite(watts))
        if len(rows):
            raise InputError(
                f"{len(rows)} test reading(s) have no finite prediction; the first is of "
                f'"{truth.columns[columns[0]]}" at {truth.index[rows[0]]}'
            )
        return scores_frame(json.loads(call(_core.score, self._experiment, np.ascontiguousarray(watts))), ["target"])

    def __repr__(self) -> str:
        steps = ", ".join(f"{(self.part == name).sum()} {name}" for name in _PARTS[1:])
        return f"<wattsplit.Split of {steps} steps, for {', '.join(self.targets.columns)}>"

    def _steps_in(self, part: str) -> Part:
        chosen = (self.part == part).to_numpy()
        return Part(self.inputs[chosen], self.targets[chosen])

    def _aligned(self, predictions: pd.DataFrame) -> pd.DataFrame:
        truth, index = self._truth, predictions.index
        if lacking := [name for name in truth if name not in predictions]:
            raise InputError(f'the predictions have no column "{lacking[0]}"')
        if getattr(index.get_level_values(-1), "tz", None) is None or index.nlevels > truth.index.nlevels:
            raise InputError(
                "the predictions need an index like that of the targets, with a time zone; or give an array"
            )
        if not index.is_unique:
            raise InputError(f"there are several predictions for {index[index.duplicated()][0]}")
        steps = truth.index
        if index.nlevels < steps.nlevels:
            if len(truth.index.unique("home")) > 1:
                raise InputError("several homes are tested, so the predictions need an index of home and time")
            steps = steps.get_level_values("time")
        return predictions.reindex(index=steps, columns=truth.columns)


def split(
    spec: Spec, model: str | None = None, *, data: FilePath | None = None, set: Mapping[str, Any] | None = None
) -> Split:
    """Reads and splits a spec's data as run() does. The inputs are those of `model`, by default the spec's first."""
    return Split(call(_core.prepare, make_spec(spec, data, set, model or ())))
