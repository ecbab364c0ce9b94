"""Results that show themselves in a notebook."""

import html
import json
from pathlib import Path
from typing import Any

from ._calls import FilePath


def inline(page: str) -> str:
    """The sandbox lets the page draw and export its charts, and keeps it from the notebook."""
    return (
        '<iframe title="wattsplit report" sandbox="allow-scripts allow-downloads" '
        f'style="width: 100%; height: 720px; border: 0" srcdoc="{html.escape(page)}"></iframe>'
    )


class Report:
    """A result in three forms. A notebook shows the page, and print() the text."""

    data: dict[str, Any]
    """What the command prints with --json."""
    text: str
    html: str
    """One page that works offline."""

    def __init__(self, data: str, text: str, page: str) -> None:
        self.data, self.text, self.html = json.loads(data), text, page

    def save(self, file: FilePath) -> None:
        """Writes the page."""
        Path(file).write_text(self.html, encoding="utf-8")

    def __repr__(self) -> str:
        return self.text.rstrip()

    def _repr_html_(self) -> str:
        return inline(self.html)
