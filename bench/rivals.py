"""Checks and times PyTorch and ONNX Runtime on cases that bench_suite exported, and prints a line of JSON for each.

bench/compare.py runs this, in a process of its own for each setting of the allocator.
"""

import argparse
import io
import json
import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from peer_networks import Gated, Normalised, build, load_our_arrays, our_arrays
from safetensors import safe_open
from torch import Tensor, nn

Step = Callable[[], object]
TOLERANCES = {"float32": 1e-4, "tf32": 1e-2, "bfloat16": 1e-1}


@dataclass
class Problem:
    """One exported case: our operands and results, and the same network in PyTorch."""

    task: str
    precision: str
    arrays: dict[str, Tensor]
    network: nn.Module

    @staticmethod
    def read(file: Path, device: str, precision: str) -> "Problem":
        with safe_open(file, "pt") as contents:
            arrays = {name: contents.get_tensor(name).to(device, copy=True) for name in contents.keys()}  # noqa: SIM118
            settings, case = json.loads(contents.metadata()["settings"]), contents.metadata()["case"]
        kind, task = case.split()[:2]
        model = settings | {"type": kind, "window": settings["steps"]}
        network = build(model, settings["inputs"], settings.get("targets", 0)).to(device)
        load_our_arrays(network, arrays)
        return Problem(task, precision, arrays, network.train(task != "infer"))

    def check(self, results: dict[str, Tensor]) -> None:
        """The measure and the tolerances of suite/contest.cpp."""
        forward = TOLERANCES[self.precision]
        for name, values in results.items():
            ours = self.arrays[name].double()
            error = float((values.detach().flatten().double() - ours).norm() / (ours.norm() + 1e-15))
            if not error <= (forward if name == "y" else forward**0.5):
                raise ValueError(f"its {name} differs from ours by {error:.1e}")


def pytorch_inference(problem: Problem) -> Step:
    network, x = problem.network, problem.arrays["x"]
    for module in list(network.modules()):
        if isinstance(module, Normalised):
            module[0] = nn.utils.fuse_conv_bn_eval(module[0], module.pop(1))

    def step() -> Tensor:
        with torch.inference_mode():
            return network(x)

    problem.check({"y": step()})
    return step


def pytorch_training(problem: Problem) -> Step:
    network, given = problem.network, problem.arrays["given"]
    x = problem.arrays["x"].requires_grad_(problem.task == "gradient")
    weights = list(network.parameters())
    loss = network.loss if isinstance(network, Gated) else nn.functional.mse_loss

    def differentiate() -> Tensor:
        for tensor in [x, *weights]:
            tensor.grad = None
        with torch.autocast(x.device.type, torch.bfloat16, problem.precision == "bfloat16", cache_enabled=False):
            y = network(x)
        y = y.float()
        y.backward(given) if problem.task == "gradient" else loss(y, given).backward()
        return y

    for module in network.modules():
        module.training = not isinstance(module, nn.Dropout)
    results = {"y": differentiate().detach()} | ({"dx": x.grad} if x.requires_grad else {})
    results |= {f"d {name}": values for name, values in our_arrays(network, lambda tensor: tensor.grad).items()}
    problem.check(results)
    network.train()
    if problem.task == "gradient":
        return differentiate
    adam = torch.optim.Adam(weights, fused=True, capturable=x.is_cuda)

    def step() -> None:
        differentiate()
        if isinstance(network, Gated):
            nn.utils.clip_grad_norm_(weights, 1, foreach=True)
        adam.step()

    return step


def pytorch(problem: Problem) -> Step:
    return (pytorch_inference if problem.task == "infer" else pytorch_training)(problem)


def compiled(problem: Problem) -> Step:
    """Inductor's code for the network, and for inference with the weights as constants."""
    torch.compiler.reset()
    for module in problem.network.modules():
        if isinstance(module, nn.LSTM):  # Dynamo does not trace these.
            module.forward = torch.compiler.disable(module.forward)
    problem.network.compile(dynamic=False, options={"freezing": problem.task == "infer", "cpp_wrapper": True})
    return pytorch(problem)


def replayed(problem: Problem) -> Step:
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        step = pytorch(problem)
        for _ in range(3):
            step()
    with torch.cuda.graph(graph, stream=stream):
        step()
    return lambda _owner_of_the_memory=step: graph.replay()  # type: ignore[misc]


def onnx_runtime(problem: Problem) -> Step:
    import onnxruntime

    x, model = problem.arrays["x"], io.BytesIO()
    torch.onnx.export(problem.network, (x,), model, input_names=["x"], output_names=["y"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.log_severity_level = 3
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    session = onnxruntime.InferenceSession(model.getvalue(), options, ["CPUExecutionProvider"])
    y = torch.full_like(problem.arrays["given"], torch.nan)
    binding = session.io_binding()
    binding.bind_cpu_input("x", x.numpy())
    binding.bind_ortvalue_output("y", onnxruntime.OrtValue.ortvalue_from_numpy(y.numpy()))
    session.run_with_iobinding(binding)
    problem.check({"y": y})
    return lambda _owner_of_the_memory=y: session.run_with_iobinding(binding)  # type: ignore[misc]


def contenders(task: str, options: argparse.Namespace) -> Iterator[tuple[str, str, Callable[[Problem], Step]]]:
    """Names, precisions and ways to set up."""
    precisions = [p for p in options.precisions if p == "float32" or task != "infer"]
    if options.device == "cuda":
        for precision in precisions:
            torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = precision != "float32"
            yield "PyTorch", precision, pytorch
            yield "PyTorch graph", precision, replayed
        return
    for precision in precisions:
        if precision == "float32" or (precision == "bfloat16" and torch.cpu._is_avx512_bf16_supported()):
            yield "PyTorch tuned" if options.tuned else "PyTorch", precision, pytorch
    if options.tuned:
        if options.compile:
            yield "PyTorch compiled", "float32", compiled
        if task == "infer":
            yield "ONNX Runtime", "float32", onnx_runtime


def measure(step: Step, gpu: bool, seconds: float) -> dict[str, float]:
    """As the suite does: warm, and on a GPU in bursts of twenty."""
    warm_ups, burst, times = 2, (20 if gpu else 1), list[float]()
    while len(times) < warm_ups + 3 or sum(times[warm_ups:]) * burst < seconds:
        start = time.perf_counter()
        for _ in range(burst):
            step()
        if gpu:
            torch.cuda.synchronize()
        times.append((time.perf_counter() - start) / burst)
    low, median, high = statistics.quantiles(times[warm_ups:], method="inclusive")
    return {"median_us": 1e6 * median, "spread": (high - low) / median}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--device", choices=["cpu", "cuda"], required=True)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--precisions", nargs="+", choices=list(TOLERANCES), default=list(TOLERANCES))
    parser.add_argument("--tuned", action="store_true", help="the environment tunes the allocator")
    parser.add_argument("--compile", action="store_true", help="with --tuned, also time torch.compile")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    for file in options.files:
        with safe_open(file, "pt") as contents:
            case = contents.metadata()["case"]
        for name, precision, set_up in contenders(case.split()[1], options):
            row: dict[str, Any] = {"case": case, "contender": name, "role": "rival", "precision": precision}
            try:
                row |= measure(
                    set_up(Problem.read(file, options.device, precision)), options.device == "cuda", options.seconds
                )
            except (ValueError, RuntimeError) as error:
                row["error"] = str(error)
            print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
