import re
from pathlib import Path

MANUAL = Path(__file__).resolve().parents[2] / "docs/python.md"


def test_the_manuals_examples_run_as_written():
    names = {}
    for example in re.findall(r"^```python\n(.*?)^```$", MANUAL.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE):
        exec(example, names)
    assert names["loads"].index.equals(names["home"]["2023-06":].index)
    assert len(names["methods"]["shipped"].disaggregate_chunk([names["minutes"]])[0]["dish washer"]) == 7 * 1440
