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
from peer_networks import build, our_arrays  # noqa: E402


def write_case(folder, settings, network, batch, inputs, targets, rate):
    for name, parameter in network.named_parameters():
        parameter.requires_grad_("bias_hh" not in name)
    x, y = torch.rand(batch, settings["window"], inputs), torch.rand(batch, settings["window"], targets)
    arrays = our_arrays(network) | {"x": x, "y": y}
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
