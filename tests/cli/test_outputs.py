"""No slip, signal or damage costs a file, or passes for a result."""

import json
import os
import resource
import shutil
import signal
import struct
import subprocess
import time
from pathlib import Path

from workspace import PROGRAM, Workspace, read_csv, write_csv

MODEL = "out/models/tiny-0.safetensors"
STORED = Path(__file__).parent.parent / "fixtures"


def header_of(content):
    (size,) = struct.unpack("<Q", content[:8])
    return json.loads(content[8 : 8 + size]), content[8 + size :]


class Replacing(Workspace):
    def setUp(self):
        super().setUp()
        for name in ("jan.csv", "feb.csv"):
            self.wattsplit("simulate", "--days", 1, "--step", "1min", "--out", name)
        self.write_spec()

    def test_a_file_of_the_users_takes_force_in_every_command(self):
        rows = read_csv(self.folder / "jan.csv")
        like_ours = {"time": "time", "kettle": "kettle", "fridge": "fridge", "microwave": "kettle", "washer": "kettle"}
        for words in (
            ["predict", "uk-homes", "feb.csv", "--report", "mine.html"],
            ["predict", "uk-homes", "feb.csv", "--out", "mine.html"],
            ["profile", "feb.csv", "--report", "mine.html"],
            ["fsr", "spec.json", "--out", "mine.html"],
            ["init", "feb.csv", "--out", "mine.html"],
            ["simulate", "--out", "mine.html"],
        ):
            for columns in ({"time": "time", "mains": "mains"}, like_ours | {"dishwasher": "dishwasher"}):
                with self.subTest(words, columns=len(columns)):
                    write_csv(self.folder / "mine.html", rows, columns)
                    (self.folder / "mine.html").write_text(before := self.text("mine.html"))
                    self.assert_refused(self.wattsplit(*words, status=2), "mine.html", "--force")
                    self.assertEqual(self.text("mine.html"), before)
                    self.wattsplit(*words, "--force")
                    self.assertNotEqual(self.text("mine.html"), before)

    def test_a_forgotten_name_costs_nothing(self):
        before = self.text("jan.csv")
        for option in ("--report", "--out"):
            self.assert_refused(
                self.wattsplit("predict", "uk-homes", option, "jan.csv", "feb.csv", status=2), "--force"
            )
        self.assert_refused(
            self.wattsplit("predict", "uk-homes", "jan.csv", "--out", "jan.csv", "--force", status=2), "files to read"
        )
        self.assertEqual(self.text("jan.csv"), before)

    def test_our_own_output_and_its_copies_are_replaced_unless_they_are_read_only(self):
        def predict(out, report, status=0):
            return self.wattsplit("predict", "uk-homes", "jan.csv", "--out", out, "--report", report, status=status)

        predict("p.csv", "p.html")
        for name in ("csv", "html"):
            shutil.copyfile(self.folder / f"p.{name}", self.folder / f"copy.{name}")
        predict("p.csv", "p.html")
        predict("copy.csv", "copy.html")
        self.assert_refused(predict("p.html", "p.csv", status=2), "of this kind")
        (self.folder / "p.csv").chmod(0o444)
        self.assert_refused(predict("p.csv", "p.html", status=2), "read-only")


class Endings(Workspace):
    def setUp(self):
        super().setUp()
        self.wattsplit("simulate", "--days", 200, "--step", "1min", "--out", "long.csv")
        self.command = [PROGRAM, "predict", "uk-homes", "long.csv", "--report", "r.html"]

    def partial(self):
        return list(self.folder.glob("*.partial"))

    def test_notes_do_not_land_in_the_output_when_standard_error_is_closed(self):
        subprocess.run(
            [*self.command, "--out", "p.csv"],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            preexec_fn=lambda: os.close(2),
            check=True,
        )
        self.assertTrue(self.text("p.csv").startswith("time,kettle"))
        self.assertTrue(self.text("r.html").startswith("<!DOCTYPE"))

    def test_a_signal_or_a_closed_pipe_leaves_no_partial_file(self):
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            restore = lambda: [signal.signal(one, signal.SIG_DFL) for one in (signal.SIGINT, signal.SIGHUP)]  # noqa: E731
            with (
                self.subTest(ending),
                subprocess.Popen(self.command, cwd=self.folder, preexec_fn=restore, **pipes) as child,
            ):
                child.stdout.readline()  # It now waits for the pipe to drain.
                self.assertEqual(len(self.partial()), 1)
                child.stdout.close() if ending == signal.SIGPIPE else child.send_signal(ending)
                self.assertEqual((child.wait(), self.partial()), (-ending, []))

    def test_a_limit_on_size_leaves_none_either(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

        done = subprocess.run(
            [*self.command, "--out", "p.csv"], cwd=self.folder, capture_output=True, text=True, preexec_fn=limit
        )
        self.assertEqual((done.returncode, self.partial(), (self.folder / "p.csv").exists()), (1, [], False))
        self.assertIn("File too large", done.stderr)


class Damage(Workspace):
    def test_a_flipped_bit_in_a_model_is_found(self):
        self.run_spec()
        content = (self.folder / MODEL).read_bytes()
        for at in (len(content) - 4, len(content) - 1000, content.index(b"mean_watts") + 13):
            (self.folder / "flipped").write_bytes(content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :])
            self.assert_refused(self.wattsplit("predict", "flipped", "home.csv", status=2), "flipped", "checksum")

    def test_a_damaged_checkpoint_is_trained_again(self):
        self.spec["models"]["tiny"] = {
            "type": "lstm",
            "window": 24,
            "hidden": [32],
            "train": {"steps": 6000, "batch": 16},
        }
        self.run_spec(out="unbroken")
        checkpoint = self.folder / "out/work/tiny-0.checkpoint"
        for delay in (0.1, 0.2, 0.4, 0.8, 1.6, 3.2):  # Until the first epoch is over, there is nothing to save.
            with subprocess.Popen(
                [PROGRAM, "run", "spec.json", "--out", "out", "--device", "cpu"],
                cwd=self.folder,
                stderr=subprocess.PIPE,
            ) as child:
                child.stderr.readline()
                time.sleep(delay)
                child.send_signal(signal.SIGINT)
                child.communicate()
            if checkpoint.exists():
                break
        checkpoint.write_bytes(checkpoint.read_bytes()[:-4096] + bytes(4096))
        self.assertIn("is damaged, so tiny-0 is trained again", self.run_spec().stderr)
        self.assertEqual(self.text("out/predictions/tiny-0.csv"), self.text("unbroken/predictions/tiny-0.csv"))

    def test_a_doubled_trial_is_found(self):
        shutil.copy(STORED / "format_1/search.json", self.folder)
        shutil.copytree(STORED / "format_1/unfinished_search", self.folder / "out")
        record, log = self.folder / "out/work/run.json", self.folder / "out/trials.jsonl"
        record.write_text(record.read_text().replace("DATA_DIR", str(self.folder.resolve())))
        log.write_text(log.read_text() + log.read_text().splitlines(keepends=True)[1])
        self.assert_refused(
            self.wattsplit("tune", "search.json", "--out", "out", status=2), "trials.jsonl, line 3", "trial 2"
        )

    def test_homes_keep_one_row_each_and_no_stale_predictions(self):
        self.run_spec()
        (self.folder / "homes").mkdir()
        for name in (b"caf\xe9.csv", b"caf\xe8.csv", b"b.csv"):
            shutil.copy(self.folder / "home.csv", self.folder / "homes" / os.fsdecode(name))
        self.wattsplit("predict", MODEL, "--homes", "homes", "--out", "results")
        (self.folder / "homes/b.csv").write_text("time,mains\n")
        done = self.wattsplit("predict", MODEL, "--homes", "homes", "--out", "results", status=2)
        self.assertIn("0 home(s) done, 2 done before, 1 failed", done.stdout)
        rows = (self.folder / "results/summary.csv").read_bytes().splitlines()[1:]
        self.assertEqual(
            [row.split(b",")[:2] for row in rows], [[b"b", b"failed"], [b"caf\xe8", b"done"], [b"caf\xe9", b"done"]]
        )
        self.assertFalse((self.folder / "results/predictions/b.csv").exists())


class Limits(Workspace):
    def test_a_networks_file_holds_neither_the_excluded_dates_nor_their_power(self):
        self.spec["data"]["exclude"] = ["2023-01-20", "2023-02-10"]
        self.run_spec()
        text = header_of((self.folder / MODEL).read_bytes())[0]["__metadata__"]["wattsplit"]
        self.assertNotIn("2023", text)
        self.assertRegex(" ".join(json.loads(text)["excluded"]), "^[0-9a-f]{16} [0-9a-f]{16}$")
        self.assertEqual(json.loads(self.wattsplit("predict", MODEL, "home.csv", "--json").stdout)["blank_steps"], 48)

    def test_what_is_far_too_large_is_refused_before_it_takes_memory(self):
        def refusal(*words):
            child = subprocess.Popen(
                [PROGRAM, *words, "--device", "cpu"], cwd=self.folder, stderr=subprocess.PIPE, text=True
            )
            with child:
                message = child.stderr.read()
                _, status, usage = os.wait4(child.pid, 0)
            self.assertEqual(os.waitstatus_to_exitcode(status), 2, message)
            self.assertLess(usage.ru_maxrss, 300_000)  # KiB
            return message

        self.write_spec()
        self.assertIn("the next is [0]", refusal("run", "spec.json", "--set", "seeds[100000000]=1"))
        self.assertIn("64 keys deep", refusal("run", "spec.json", "--set", "a." * 60_000 + "b=1"))
        huge = 'models={"huge": {"type": "default", "width": 1024, "members": 64}}'
        self.assertIn("past the limit", refusal("run", "spec.json", "--set", huge))

        header, data = header_of((STORED / "release_0.2.0/run/models/default-0.safetensors").read_bytes())
        description = json.loads(header["__metadata__"]["wattsplit"])
        description["model"] |= {"width": 1024, "members": 20}
        header["__metadata__"]["wattsplit"] = json.dumps(description)
        text = json.dumps(header).encode()
        (self.folder / "huge").write_bytes(struct.pack("<Q", len(text)) + text + data)
        self.assertIn("has the shape", refusal("predict", "huge", "home.csv"))
