"""Our layers and networks in PyTorch: the rival that the benchmarks time, and the oracle behind the parity tests.

Each takes the settings of a spec's model or of a benchmark's case, and maps [batch, time, inputs] to
[batch, time, outputs]. A module that has weights carries the name that they have in our files.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

Settings = dict[str, Any]


def named(name: str, module: nn.Module) -> nn.Module:
    """Modules of one name are the groups of one of our layers. In an LSTM's name, {} stands for the depth."""
    module.our_name = name
    return module


class ChannelsLast(nn.Sequential):
    """Applies layers that want [batch, channels, time] to [batch, time, channels]."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.transpose(1, 2)).transpose(1, 2)


class Recurrent(nn.LSTM):
    """An LSTM that returns its outputs alone, and so can stand in a Sequential."""

    def __init__(self, name: str, inputs: int, hidden: int, depth: int = 1, both_ways: bool = False) -> None:
        super().__init__(inputs, hidden, depth, batch_first=True, bidirectional=both_ways)
        self.our_name = name
        for key, parameter in self.named_parameters():
            if "bias_hh" in key:  # We keep one bias where PyTorch has two.
                nn.init.zeros_(parameter)

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x)[0]


def convolution(name: str, inputs: int, outputs: int, taps: int, dilation: int = 1, **options: int) -> nn.Module:
    padding = dilation * (taps // 2) if taps % 2 else "same"
    return named(name, nn.Conv1d(inputs, outputs, taps, padding=padding, dilation=dilation, **options))


def norm(name: str, channels: int) -> nn.Module:
    return named(name, nn.BatchNorm1d(channels, eps=1e-3))


class Normalised(nn.Sequential):
    def __init__(self, name: str, inputs: int, outputs: int, taps: int, dilation: int = 1, groups: int = 1) -> None:
        super().__init__(
            convolution(name, inputs, outputs, taps, dilation, bias=False, groups=groups), norm(name, outputs)
        )


def cnn_bilstm(settings: Settings, inputs: int, targets: int) -> nn.Module:
    filters, (first, second), rates = settings["filters"], settings["hidden"], settings["dropout"]
    return nn.Sequential(
        ChannelsLast(convolution("conv", inputs, filters, settings["kernel"]), nn.ReLU()),
        nn.Dropout(rates[0]),
        Recurrent("first", filters, first, both_ways=True),
        nn.Dropout(rates[1]),
        Recurrent("second", 2 * first, second, both_ways=True),
        nn.Dropout(rates[2]),
        named("head", nn.Linear(2 * second, targets)),
    )


def dae(settings: Settings, inputs: int, targets: int) -> nn.Module:
    window, filters, code = settings["window"], settings["filters"], settings["code"]
    wide = window * filters
    sizes = {"mix": (wide, wide), "encode": (wide, code), "decode": (code, wide)}
    dense = [layer for name, size in sizes.items() for layer in (named(name, nn.Linear(*size)), nn.ReLU())]
    return nn.Sequential(
        ChannelsLast(convolution("conv_in", inputs, filters, 4)),
        nn.Flatten(),
        *dense,
        nn.Unflatten(1, (window, filters)),
        ChannelsLast(convolution("conv_out", filters, targets, 4)),
    )


class Multiscale(nn.Module):
    def __init__(self, name: str, width: int) -> None:
        super().__init__()
        self.width = width
        sizes = {"split": (1, 3, 1), "near": (1, 1, 3), "far": (1, 1, 5), "fuse": (3, 1, 1)}
        self.stages = nn.ModuleList(
            Normalised(f"{name}.{stage}", a * width, b * width, taps) for stage, (a, b, taps) in sizes.items()
        )

    def forward(self, x: Tensor) -> Tensor:
        groups = list(torch.relu_(self.stages[0](x)).split(self.width, dim=1))
        groups[1] = torch.relu_(self.stages[1](groups[1]))
        groups[2] = torch.relu_(self.stages[2](groups[2] + groups[1]))
        return torch.relu_(self.stages[3](torch.cat(groups, dim=1)).add_(x))


class MultiTask(nn.Module):
    def __init__(self, settings: Settings, inputs: int, targets: int) -> None:
        super().__init__()
        width = settings["width"]
        modules = [Multiscale(f"block{n}", width) for n in range(3)]
        self.trunk = nn.Sequential(
            ChannelsLast(Normalised("stem", inputs, width, 3), nn.ReLU(), *modules),
            named("project", nn.Linear(width, width)),
        )
        self.memory = Recurrent("shared", width, width)
        self.tasks = nn.ModuleList(
            nn.Sequential(Recurrent("branches{}", width, width, depth=2), named("heads", nn.Linear(width, 1)))
            for _ in range(targets)
        )

    def forward(self, x: Tensor) -> Tensor:
        features = self.trunk(x)
        features = features + self.memory(features)
        return torch.cat([task(features) for task in self.tasks], dim=-1)


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(super().forward(x).add_(x))


def dilated(settings: Settings, inputs: int, targets: int) -> nn.Module:
    groups, width = settings["groups"], settings["groups"] * settings["width"]
    blocks = [
        Residual(Normalised(f"block{n}", width, width, 3, 2 ** (n % 12), groups)) for n in range(settings["blocks"])
    ]
    return nn.Sequential(
        ChannelsLast(Normalised("stem", inputs, width, 3), nn.ReLU(), *blocks), named("head", nn.Linear(width, targets))
    )


class Gated(nn.Module):
    """The default model's network. It answers with the estimates, the gates' logits and the powers."""

    def __init__(self, settings: Settings, inputs: int, targets: int) -> None:
        super().__init__()
        members, channels = settings["members"], settings["members"] * settings["width"]
        blocks = [
            Residual(Normalised(f"block{n}", channels, channels, 3, 2**n, members)) for n in range(settings["blocks"])
        ]
        self.trunk = nn.Sequential(Normalised("stem", inputs, channels, 3), nn.ReLU(), *blocks)
        self.power = convolution("power", channels, members * targets, 1, groups=members)
        self.gate = convolution("gate", channels, members * targets, 1, groups=members)
        self.register_buffer("loss_weights", torch.tensor([1, 0.2, 0.05]), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        features = self.trunk(x.transpose(1, 2))
        logits, power = self.gate(features), nn.functional.softplus(self.power(features))
        return torch.cat([power * torch.sigmoid(logits), logits, power], dim=1).transpose(1, 2)

    def loss(self, output: Tensor, targets: Tensor) -> Tensor:
        """Three means over the targets that are not NaN, as GatedNetwork::loss has them by the minute."""
        members = output.shape[-1] // targets.shape[-1]
        parts = output.unflatten(-1, (3, members, -1))
        wanted = targets.unflatten(-1, (3, 1, -1))
        known, wanted = ~wanted.isnan(), wanted.nan_to_num()
        estimate, logits, power = parts.unbind(2)
        gate = nn.functional.binary_cross_entropy_with_logits(
            logits, wanted[:, :, 1].expand_as(logits), reduction="none"
        )
        terms = torch.stack([(estimate - wanted[:, :, 0]).abs(), gate, (power - wanted[:, :, 2]).abs()], dim=2)
        means = (terms * known).sum((0, 1, 3, 4)) / (members * known.sum((0, 1, 3, 4)))
        return (means * self.loss_weights).sum()


KINDS: dict[str, Callable[[Settings, int, int], nn.Module]] = {
    "cnn_bilstm": cnn_bilstm,
    "dae": dae,
    "mlstm": MultiTask,
    "default": Gated,
    "dilated": dilated,
    "dense": lambda s, inputs, _: named("layer", nn.Linear(inputs, s["outputs"], bias=False)),
    "conv": lambda s, inputs, _: ChannelsLast(
        convolution("layer", inputs, s["outputs"], s["taps"], s["dilation"]), nn.ReLU()
    ),
    "lstm": lambda s, inputs, _: Recurrent("layer", inputs, s["hidden"], both_ways=s["directions"] == 2),
    "batch_norm": lambda _, inputs, __: ChannelsLast(norm("layer", inputs), nn.ReLU()),
    "multiscale": lambda _, inputs, __: ChannelsLast(Multiscale("layer", inputs)),
    "tanh": lambda *_: nn.Tanh(),
    "dropout": lambda *_: nn.Dropout(0.25),
}


def build(settings: Settings, inputs: int, targets: int) -> nn.Module:
    return KINDS[settings["type"]](settings, inputs, targets)


def our_views(network: nn.Module, of: Callable[[Tensor], Tensor | None]) -> dict[str, tuple[int, list[Tensor]]]:
    """For each of our arrays, the views of of(PyTorch's tensors) that make it, and the axis along which they join."""
    views: dict[str, tuple[int, list[Tensor]]] = {}

    def add(name: str, tensor: Tensor | None, axis: int, groups: int = 1) -> None:
        if tensor is not None and (values := of(tensor)) is not None:
            # Reversing the axes takes [out, in, taps] to [taps, in, out].
            view = values[(..., *[None] * (3 - values.dim()))].permute(2, 1, 0)
            views.setdefault(name, (axis, []))[1].extend(view.chunk(groups, 2))

    for module in network.modules():
        name = getattr(module, "our_name", "")
        if isinstance(module, nn.LSTM):
            for depth in range(module.num_layers):
                for suffix in [f"_l{depth}", f"_l{depth}_reverse"][: 1 + module.bidirectional]:
                    for ours, theirs in [("input", "weight_ih"), ("recurrent", "weight_hh"), ("bias", "bias_ih")]:
                        add(f"{name.format(depth)}.{ours}", getattr(module, theirs + suffix), int(ours == "bias"))
        elif isinstance(module, nn.BatchNorm1d):
            tensors = [module.weight, module.bias, module.running_mean, module.running_var]
            for ours, tensor in zip(["scale", "shift", "running_mean", "running_variance"], tensors, strict=True):
                add(f"{name}.{ours}", tensor, 2)
        elif name:
            add(f"{name}.weights", module.weight, 0, getattr(module, "groups", 1))
            add(f"{name}.bias", module.bias, 2)
    return views


def our_arrays(network: nn.Module, of: Callable[[Tensor], Tensor | None] = Tensor.detach) -> dict[str, Tensor]:
    """The weights, or with `of` their gradients, as we name and lay them out."""
    return {name: torch.cat(parts, axis).contiguous() for name, (axis, parts) in our_views(network, of).items()}


def load_our_arrays(network: nn.Module, arrays: dict[str, Tensor]) -> None:
    for name, (axis, parts) in our_views(network, Tensor.detach).items():
        for part, values in zip(parts, arrays[name].chunk(len(parts), axis), strict=True):
            part.copy_(values)
