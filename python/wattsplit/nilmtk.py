"""wattsplit's models in NILMTK's experiments. NILMTK itself is not imported."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from ._calls import FilePath
from ._core import InputError
from ._frames import index_of
from ._models import Model, fit, load

Appliances: TypeAlias = Sequence[tuple[str, Sequence[pd.DataFrame]]]

_FILE = "wattsplit.safetensors"


class Disaggregator:
    """Has the methods and attributes that nilmtk.api.API uses of a nilmtk.disaggregate.Disaggregator.

    `params` are the keywords of wattsplit.fit(), such as "model", "step" and "seed", and these:
      save_model_path  a folder to save in after each training
      load_model_path  such a folder, a model's file or a shipped model's name; NILMTK then trains nothing
      appliances       maps the experiment's appliances to the model's targets, where those are others or more
    """

    file_prefix = None
    chunk_wise_training = False

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        self._options = dict(params or {})
        self.save_model_path: FilePath | None = self._options.pop("save_model_path", None)
        self.load_model_path: FilePath | None = self._options.pop("load_model_path", None)
        self._appliances: Mapping[str, str] | None = self._options.pop("appliances", None)
        self._homes: list[dict[str, pd.Series[Any]]] = []
        self.MODEL_NAME = "wattsplit"
        self.model: Model | None = None
        if self.load_model_path:
            self.load_model(self.load_model_path)

    def partial_fit(
        self, train_mains: Sequence[pd.DataFrame], train_appliances: Appliances, **load_kwargs: object
    ) -> None:
        """Each list has a frame for each building. A further call adds its frames, and trains afresh on all."""
        homes = [{"mains": _power(mains)} for mains in train_mains]
        for name, frames in train_appliances:
            if len(frames) != len(homes):
                raise InputError(f'"{name}" has {len(frames)} frames, and the mains {len(homes)}')
            for home, frame in zip(homes, frames, strict=True):
                if not frame.empty:
                    home[name] = _power(frame)
        homes = self._homes + homes
        targets = list(dict.fromkeys(name for home in homes for name in home if name != "mains"))
        entries = [
            {
                "sources": [{"file": series.rename(name), "unit": "W"} for name, series in home.items()],
                "unmetered": [name for name in targets if name not in home],
            }
            for home in homes
        ]
        self.model, self._homes = fit(entries, targets, **self._options), homes
        if self.save_model_path:
            self.save_model(self.save_model_path)

    def disaggregate_chunk(self, test_mains: Sequence[pd.DataFrame]) -> list[pd.DataFrame]:
        """For each frame, one with the same index and a column for each appliance, as NILMTK pairs rows by position."""
        model = self._trained()
        appliances = self._appliances or {name: name for name in model.targets}
        if unknown := [name for name in appliances.values() if name not in model.targets]:
            raise InputError(f'appliances: the model has no "{unknown[0]}", but {", ".join(model.targets)}')
        machine = {key: self._options[key] for key in ("device", "threads") if key in self._options}
        estimates = []
        for frame in test_mains:
            mains = _power(frame).rename("mains")
            loads = model.predict(mains, unit="W", columns={"mains": "mains"}, **machine)[list(appliances.values())]
            # A row takes the step that holds it or, if that had too few readings for an estimate, the nearest.
            loads = loads[~loads.index.duplicated()].dropna().sort_index()
            middles = index_of(loads) + (model.step / 2 - pd.Timedelta(milliseconds=1))
            watts = loads.to_numpy()[middles.get_indexer(mains.index, method="nearest")]
            watts[mains.isna().to_numpy()] = float("nan")
            estimates.append(pd.DataFrame(watts, frame.index, list(appliances)))
        return estimates

    def call_preprocessing(
        self, train_mains: Sequence[pd.DataFrame], train_appliances: Appliances
    ) -> tuple[Sequence[pd.DataFrame], Appliances]:
        """There is none to do: a model scales and cuts its own windows."""
        return train_mains, train_appliances

    def save_model(self, folder_name: FilePath) -> None:
        """Writes wattsplit.safetensors there, which the command reads too."""
        model = self._trained()
        Path(folder_name).mkdir(parents=True, exist_ok=True)
        model.save(Path(folder_name) / _FILE)

    def load_model(self, folder_name: FilePath) -> None:
        self.model = load(Path(folder_name) / _FILE if Path(folder_name).is_dir() else folder_name)

    def clear_model_checkpoints(self) -> None:
        """There are none."""

    def _trained(self) -> Model:
        if self.model is None:
            raise RuntimeError("there is no model yet; call partial_fit or load_model")
        return self.model


def _power(frame: pd.DataFrame) -> "pd.Series[Any]":
    """The first column, as in NILMTK's own models."""
    return frame.iloc[:, 0]
