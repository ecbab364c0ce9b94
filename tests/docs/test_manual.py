"""The manual names every command, option and spec key, and its links lead somewhere."""

import json
import re
import unittest

from pages import FENCED, ROOT, output_of, pages_in

WORD = re.compile(r"[\w$-]+")
DOCS = pages_in("docs")
MANUAL = "\n".join(text for page, text in DOCS.items() if page.parent.name != "guide")


def commands():
    listed = output_of("wattsplit", "--help").split("Subcommands:")[1]
    return re.findall(r"(?m)^  (\w+)", listed)


def words_set_as_code(text):
    """From listings and `spans` alone, since a key such as "step" is a common word too."""
    code = [body for _, body in FENCED.findall(text)] + re.findall(r"`([^`\n]+)`", FENCED.sub("", text))
    return set(WORD.findall(" ".join(code)))


def keys_and_choices(schema):
    if isinstance(schema, list):
        return {name for part in schema for name in keys_and_choices(part)}
    if not isinstance(schema, dict):
        return set()
    own = [*schema.get("properties", {}), *schema.get("enum", []), schema.get("const")]
    return {name for name in own if isinstance(name, str) and WORD.fullmatch(name)} | keys_and_choices(
        list(schema.values())
    )


def anchors_in(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.+)$", FENCED.sub("", page.read_text(encoding="utf-8")))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Manual(unittest.TestCase):
    def test_every_command_is_in_the_table(self):
        self.assertIn("predict", commands())
        table = re.findall(r"(?m)^\| `(\w+)", DOCS[ROOT / "docs/commands.md"])
        self.assertEqual(set(commands()) - set(table), set())

    def test_every_option_is_named(self):
        option = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
        for command in [[], *([name] for name in commands())]:
            with self.subTest(command):
                offered = set(option.findall(output_of("wattsplit", *command, "--help")))
                self.assertIn("--help", offered)
                self.assertEqual(offered - set(option.findall(MANUAL)), set())

    def test_every_spec_key_and_choice_is_named(self):
        names = keys_and_choices(json.loads((ROOT / "experiments/spec.schema.json").read_text(encoding="utf-8")))
        self.assertLessEqual({"learning_rate", "cubic", "bilstm"}, names)
        self.assertEqual(names - words_set_as_code(MANUAL), set())

    def test_every_relative_link_resolves(self):
        broken = []
        for page in [*ROOT.glob("*.md"), *DOCS]:
            prose = re.sub(r"(?m)`[^`\n]*`|^    .*", "", FENCED.sub("", page.read_text(encoding="utf-8")))
            for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose):
                target = page.parent / path if path else page
                if not target.exists() or (anchor and anchor not in anchors_in(target)):
                    broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
        self.assertEqual(broken, [])
