"""The papers' networks in PyTorch: the peer that the benchmarks time, and the oracle behind the parity tests.

Each takes the settings of a spec's model, and maps [batch, time, inputs] to [batch, time, targets].
"""

from typing import Any

import torch
from torch import Tensor, nn

Settings = dict[str, Any]


class ChannelsLast(nn.Sequential):
    """Applies layers that want [batch, channels, time] to [batch, time, channels]."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.mT).mT


class Recurrent(nn.LSTM):
    """An LSTM that returns its outputs alone, and so can stand in a Sequential."""

    def __init__(self, inputs: int, hidden: int, depth: int = 1, both_ways: bool = False) -> None:
        super().__init__(inputs, hidden, depth, batch_first=True, bidirectional=both_ways)

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x)[0]


def cnn_bilstm(settings: Settings, inputs: int, targets: int) -> nn.Module:
    filters, (first, second), rates = settings["filters"], settings["hidden"], settings["dropout"]
    return nn.Sequential(
        ChannelsLast(nn.Conv1d(inputs, filters, settings["kernel"], padding="same"), nn.ReLU()),
        nn.Dropout(rates[0]),
        Recurrent(filters, first, both_ways=True),
        nn.Dropout(rates[1]),
        Recurrent(2 * first, second, both_ways=True),
        nn.Dropout(rates[2]),
        nn.Linear(2 * second, targets),
    )


def dae(settings: Settings, inputs: int, targets: int) -> nn.Module:
    window, filters, code = settings["window"], settings["filters"], settings["code"]
    sizes = [window * filters, window * filters, code, window * filters]
    dense = [layer for n in range(3) for layer in (nn.Linear(sizes[n], sizes[n + 1]), nn.ReLU())]
    return nn.Sequential(
        ChannelsLast(nn.Conv1d(inputs, filters, 4, padding="same")),
        nn.Flatten(),
        *dense,
        nn.Unflatten(1, (window, filters)),
        ChannelsLast(nn.Conv1d(filters, targets, 4, padding="same")),
    )


def normalised(inputs: int, outputs: int, taps: int) -> nn.Module:
    convolution = nn.Conv1d(inputs, outputs, taps, padding=taps // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm1d(outputs, eps=1e-3))


class Multiscale(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        sizes = [(1, 3, 1), (1, 1, 3), (1, 1, 5), (3, 1, 1)]
        self.stages = nn.ModuleList(normalised(a * width, b * width, taps) for a, b, taps in sizes)

    def forward(self, x: Tensor) -> Tensor:
        groups = list(torch.relu(self.stages[0](x)).split(x.shape[1], dim=1))
        groups[1] = torch.relu(self.stages[1](groups[1]))
        groups[2] = torch.relu(self.stages[2](groups[2] + groups[1]))
        return torch.relu(self.stages[3](torch.cat(groups, dim=1)) + x)


class MultiTask(nn.Module):
    def __init__(self, settings: Settings, inputs: int, targets: int) -> None:
        super().__init__()
        width = settings["width"]
        modules = [Multiscale(width) for _ in range(3)]
        self.trunk = nn.Sequential(
            ChannelsLast(normalised(inputs, width, 3), nn.ReLU(), *modules), nn.Linear(width, width)
        )
        self.memory = Recurrent(width, width)
        self.tasks = nn.ModuleList(
            nn.Sequential(Recurrent(width, width, depth=2), nn.Linear(width, 1)) for _ in range(targets)
        )

    def forward(self, x: Tensor) -> Tensor:
        features = self.trunk(x)
        features = features + self.memory(features)
        return torch.cat([task(features) for task in self.tasks], dim=-1)


def build(settings: Settings, inputs: int, targets: int) -> nn.Module:
    if settings["type"] == "mlstm":
        return MultiTask(settings, inputs, targets)
    return {"cnn_bilstm": cnn_bilstm, "dae": dae}[settings["type"]](settings, inputs, targets)
