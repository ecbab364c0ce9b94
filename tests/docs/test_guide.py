"""The guide shows the code and the output as they are today."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from pages import FENCED, ROOT, output_of, pages_in

CHAPTERS = pages_in("docs/guide")
PATCH = ROOT / "examples/gate_kernel.patch"
QUOTED_FOLDERS = ("bayesopt", "examples", "fsr", "kernels", "nn", "optim")


def listings(language):
    found = [
        (page.name, body) for page, text in CHAPTERS.items() for kind, body in FENCED.findall(text) if kind == language
    ]
    assert found, f"the guide has no {language} listing"
    return found


def without_layout(code):
    return " ".join(code.split())


class Guide(unittest.TestCase):
    def test_output_is_what_the_programs_print(self):
        for chapter, listing in listings("console"):
            command, shown = listing.split("\n", 1)
            with self.subTest(chapter):
                self.assertEqual(output_of(command.removeprefix("$ build/bin/")), shown)

    def test_code_is_quoted_from_the_source(self):
        files = [file for folder in QUOTED_FOLDERS for file in (ROOT / folder).rglob("*") if file.is_file()]
        source = "".join(file.read_text(encoding="utf-8") for file in files)
        source = without_layout(source + re.sub(r"(?m)^\+", "", PATCH.read_text(encoding="utf-8")))
        stale = [(chapter, code) for chapter, code in listings("cpp") if without_layout(code) not in source]
        self.assertEqual(stale, [])

    def test_index_lists_every_chapter(self):
        index = ROOT / "docs/guide/README.md"
        self.assertEqual([page for page in CHAPTERS if page != index and f"({page.name})" not in CHAPTERS[index]], [])

    @unittest.skipIf((ROOT / "kernels/gate.h").exists(), "the patch is applied, so test_nn runs it")
    def test_new_kernel_applies_and_compiles(self):
        with tempfile.TemporaryDirectory() as scratch:
            for folder in ("kernels", "nn", "tests/nn"):
                shutil.copytree(ROOT / folder, Path(scratch) / folder)
            subprocess.run(["git", "apply", PATCH], cwd=scratch, check=True)
            sources = [file for file in Path(scratch).rglob("gate*") if file.suffix != ".h"]
            self.assertEqual(len(sources), 5)
            flags = ["-std=c++23", "-fsyntax-only", "-DHWY_COMPILE_ONLY_STATIC", f"-I{scratch}", f"-I{ROOT}", "-xc++"]
            subprocess.run([os.environ["CXX"], *flags, *sources], check=True)
