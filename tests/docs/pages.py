"""What the tests of the docs share."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def pages_in(folder):
    """The text of each page, by its path."""
    return {page: page.read_text(encoding="utf-8") for page in sorted((ROOT / folder).rglob("*.md"))}


def output_of(program, *words):
    command = [Path(os.environ["PROGRAMS"]) / program, *words]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
