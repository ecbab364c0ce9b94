"""The whole program on the PTX runner, which it takes for a GPU."""

import os
from unittest import mock

from workspace import Workspace


class OnAGpu(Workspace):
    def result(self, device):
        self.write_spec()
        done = self.wattsplit("run", "spec.json", "--device", device, "--out", device)
        self.assertNotIn("disagrees", done.stderr)
        metrics = self.json(f"{device}/metrics.json")
        return metrics["results"][0] | metrics["provenance"]

    def assert_like_the_cpu(self):
        on_gpu, on_cpu = self.result("cuda"), self.result("cpu")
        self.assertEqual(on_gpu["device"], "cuda (the PTX runner)")
        self.assertAlmostEqual(on_gpu["mae"] / on_cpu["mae"], 1, delta=1e-3)

    def test_a_network_trains_and_predicts_as_on_the_cpu(self):
        self.spec["models"]["tiny"]["train"] = {"learning_rate": 0.02, "batch": 2, "steps": 4}
        self.assert_like_the_cpu()

    def test_so_does_the_default_model_with_its_epochs_drawn_ahead(self):
        train = {"batch": 2, "steps": 6, "epoch_steps": 2}
        self.spec["models"] = {"small": {"type": "default", "members": 2, "width": 8, "blocks": 2, "train": train}}
        self.assert_like_the_cpu()

    def test_a_driver_that_is_too_old_is_the_reason_for_taking_the_cpu(self):
        self.spec["models"]["tiny"]["train"] = {"steps": 1, "precision": "tf32"}
        self.write_spec()
        with mock.patch.dict(os.environ, WATTSPLIT_PTX_DRIVER="11040"):
            messages = self.wattsplit("run", "spec.json", "--out", "out").stderr
        self.assertRegex(messages, r"its driver is for CUDA 11\.4, but this program was built with CUDA 1\d\.\d")
        self.assertIn("has no tf32, so tiny-0 is trained in float32", messages)
