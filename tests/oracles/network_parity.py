"""Writes tests/fixtures/parity/: small networks' first weights, a batch, and PyTorch's losses over ten Adam steps.

Run it from the project's root, with torch and safetensors installed.
"""

import json
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn

sys.path.insert(0, "bench")
from peer_networks import build  # noqa: E402


def lstm_arrays(name, parts):
    """`parts` are (module, suffix) pairs, one for each of our groups."""

    def stacked(kind):
        return torch.stack([getattr(module, kind + suffix) for module, suffix in parts])

    return {
        f"{name}.input": stacked("weight_ih").mT,
        f"{name}.recurrent": stacked("weight_hh").mT,
        f"{name}.bias": stacked("bias_ih")[None],
    }


def dense_arrays(name, modules):
    weights = [m.weight.permute(2, 1, 0) if m.weight.dim() == 3 else m.weight.mT[None] for m in modules]
    return {f"{name}.weights": torch.cat(weights), f"{name}.bias": torch.cat([m.bias for m in modules])[None, None]}


def in_our_layout(kind, network):
    convs, norms, lstms, linears = (
        [m for m in network.modules() if isinstance(m, wanted)]
        for wanted in (nn.Conv1d, nn.BatchNorm1d, nn.LSTM, nn.Linear)
    )
    arrays = {}
    if kind == "cnn_bilstm":
        arrays |= dense_arrays("conv", convs) | dense_arrays("head", linears)
        for name, lstm in zip(["first", "second"], lstms, strict=True):
            arrays |= lstm_arrays(name, [(lstm, "_l0"), (lstm, "_l0_reverse")])
    elif kind == "dae":
        for name, module in zip(["conv_in", "conv_out", "mix", "encode", "decode"], convs + linears, strict=True):
            arrays |= dense_arrays(name, [module])
    else:
        names = ["stem"] + [f"block{n}.{stage}" for n in range(3) for stage in ("split", "near", "far", "fuse")]
        for name, conv, norm in zip(names, convs, norms, strict=True):
            arrays[f"{name}.weights"] = conv.weight.permute(2, 1, 0)
            ours = ("scale", "shift", "running_mean", "running_variance")
            for key, values in zip(ours, (norm.weight, norm.bias, norm.running_mean, norm.running_var), strict=True):
                arrays[f"{name}.{key}"] = values[None, None]
        arrays |= dense_arrays("project", linears[:1]) | dense_arrays("heads", linears[1:])
        arrays |= lstm_arrays("shared", [(lstms[0], "_l0")])
        for depth in range(2):
            arrays |= lstm_arrays(f"branches{depth}", [(lstm, f"_l{depth}") for lstm in lstms[1:]])
    return {name: values.detach().clone(memory_format=torch.contiguous_format) for name, values in arrays.items()}


def write_case(folder, settings, network, batch, inputs, targets, rate):
    for name, parameter in network.named_parameters():
        if "bias_hh" in name:  # We keep one bias where PyTorch has two.
            parameter.requires_grad_(False).zero_()
    x, y = torch.rand(batch, settings["window"], inputs), torch.rand(batch, settings["window"], targets)
    arrays = in_our_layout(settings["type"], network) | {"x": x, "y": y}
    adam = torch.optim.Adam([p for p in network.parameters() if p.requires_grad], lr=rate, eps=1e-7)
    losses = []
    for _ in range(10):
        adam.zero_grad()
        loss = nn.functional.mse_loss(network(x), y)
        loss.backward()
        adam.step()
        losses.append(loss.detach())
    arrays |= {"losses": torch.stack(losses), "prediction": network.eval()(x).detach().contiguous()}
    folder.mkdir(exist_ok=True)
    model = json.dumps(settings | {"train": {"learning_rate": rate, "schedule": "constant"}})
    save_file(arrays, folder / f"{settings['type']}.safetensors", {"model": model})


if __name__ == "__main__":
    torch.manual_seed(0)
    for model in (
        {"type": "cnn_bilstm", "window": 9, "filters": 5, "kernel": 5, "hidden": [11, 7], "dropout": [0, 0, 0]},
        {"type": "dae", "window": 13, "filters": 3, "code": 7},
        {"type": "mlstm", "window": 9, "width": 5},
    ):
        write_case(Path("tests/fixtures/parity"), model, build(model, 3, 2), 3, 3, 2, rate=0.01)
