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


def gated_targets(watts):
    """The power, whether the load is on, and the power while it is."""
    on = watts > 0.5
    return torch.cat([watts * on, on.float(), watts.where(on, torch.nan)], dim=2)


def gated_loss(output, targets, settings):
    estimate, logits, power = output.chunk(3, dim=2)
    watts, on, while_on = (part.repeat(1, 1, settings["members"]) for part in targets.chunk(3, dim=2))
    known = ~while_on.isnan()
    return (
        nn.functional.l1_loss(estimate, watts)
        + settings["gate_weight"] * nn.functional.binary_cross_entropy_with_logits(logits, on)
        + settings["power_weight"] * nn.functional.l1_loss(power[known], while_on[known])
    )


def write_case(folder, settings, network, batch, inputs, targets, rate):
    for name, parameter in network.named_parameters():
        parameter.requires_grad_("bias_hh" not in name)
    x, y = torch.rand(batch, settings["window"], inputs), torch.rand(batch, settings["window"], targets)
    gated = settings["type"] == "default"
    y = gated_targets(y) if gated else y
    arrays = our_arrays(network) | {"x": x, "y": y}
    trained = [p for p in network.parameters() if p.requires_grad]
    adam = torch.optim.AdamW(trained, lr=rate, eps=1e-7, weight_decay=0.05 if gated else 0)
    losses = []
    for _ in range(10):
        adam.zero_grad()
        loss = gated_loss(network(x), y, settings) if gated else nn.functional.mse_loss(network(x), y)
        loss.backward()
        if gated:
            nn.utils.clip_grad_norm_(trained, 1)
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
        {"type": "default", "window": 19, "width": 5, "blocks": 3, "members": 2, "gate_weight": 2, "power_weight": 0.5},
    ):
        write_case(Path("tests/fixtures/parity"), model, build(model, 3, 2), 3, 3, 2, rate=0.01)
