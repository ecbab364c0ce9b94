"""One home's import and export, written in the many ways in which providers lay out a table."""

import csv
import io
import json
import random
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from workspace import PROGRAM

ZONE = ZoneInfo("Europe/Berlin")
# Date, clock, start, end, hour, import, export, unit, kind, meter's number, value.
WORDS = {
    "en": ("Date", "Time", "Start", "End", "Hour", "Import", "Export", "Unit", "Type", "Meter number", "Value"),
    "de": (
        "Datum",
        "Uhrzeit",
        "Von",
        "Bis",
        "Stunde",
        "Netzbezug",
        "Einspeisung",
        "Einheit",
        "Richtung",
        "Zählpunkt",
        "Wert",
    ),
    "fr": ("Date", "Heure", "Début", "Fin", "Heure", "Soutirage", "Injection", "Unité", "Type", "PRM", "Valeur"),
    "nl": ("Datum", "Tijd", "Van", "Tot", "Uur", "Levering", "Teruglevering", "Eenheid", "Type", "EAN", "Waarde"),
    "es": ("Fecha", "Hora", "Inicio", "Fin", "Hora", "Consumo", "Excedentes", "Unidad", "Tipo", "CUPS", "Valor"),
}
TRAITS = {
    "language": list(WORDS),
    "first_day": ["2024-01-15", "2024-03-30", "2024-10-26"],
    "minutes": [15, 30, 60],
    "time": [
        "start",
        "both",
        "end named",
        "end shown",
        "end at 24",
        "span",
        "clock span",
        "numbered",
        "day number",
        "weekday",
        "offset",
    ],
    "dates": ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y"],
    "unit": ["kWh", "Wh", "kW"],
    "unit_in": ["header", "title", "column", "cell"],
    "shape": ["import", "columns", "rows", "blocks"],
    "meter_number": [False, True],
    "newest_first": [False, True],
    "separator": [",", ";", "\t"],
    "encoding": ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "latin-1"],
}
PLAIN = {trait: choices[0] for trait, choices in TRAITS.items()}


@dataclass
class Reading:
    start: datetime
    end: datetime
    imported: int  # Wh
    exported: int


def readings(first_day="2024-01-15", minutes=15, days=3, seed=0):
    """Whole local days."""
    chance, step = random.Random(seed), timedelta(minutes=minutes)
    midnight = datetime.fromisoformat(first_day).replace(tzinfo=ZONE)
    first, end = midnight.astimezone(UTC), (midnight + timedelta(days)).astimezone(UTC)
    starts = [first + n * step for n in range((end - first) // step)]
    return [Reading(t, t + step, chance.randrange(2, 30) * minutes, chance.randrange(3) * minutes) for t in starts]


def time_cells(reading, traits):
    """By their headers."""
    date, clock, start_word, end_word, hour = WORDS[traits["language"]][:5]
    start, end, dates = reading.start.astimezone(ZONE), reading.end.astimezone(ZONE), traits["dates"]
    whole = dates + " %H:%M"
    midnight = start.replace(hour=0, minute=0, fold=0).astimezone(UTC)
    return {
        "start": {date: start.strftime(whole)},
        "both": {end_word: end.strftime(whole), start_word: start.strftime(whole)},
        "end named": {end_word: end.strftime(whole)},
        "end shown": {date: end.strftime(whole)},
        "end at 24": {date: start.strftime(dates), clock: end.strftime("%H:%M").replace("00:00", "24:00")},
        "span": {date: f"{start.strftime(whole)} - {end.strftime(whole)}"},
        "clock span": {date: start.strftime(dates), clock: f"{start:%H:%M}-{end:%H:%M}"},
        "numbered": {date: start.strftime(dates), hour: (reading.end - midnight) // (reading.end - reading.start)},
        "day number": {date: f"{(start.replace(tzinfo=None) - datetime(1899, 12, 30)) / timedelta(1):.5f}"},
        "weekday": {date: start.strftime("%a, " + whole)},
        "offset": {date: start.isoformat()},
    }[traits["time"]]


def table(home, traits):
    """The rows of cells, with any title."""
    imports, exports, unit_word, kind, number, value = WORDS[traits["language"]][5:]
    unit, unit_in, shape = traits["unit"], traits["unit_in"], traits["shape"]

    def cell(watt_hours):
        text = f"{watt_hours * {'Wh': 1, 'kWh': 0.001, 'kW': 0.06 / traits['minutes']}[unit]:g}"
        return (text.replace(".", ",") if traits["separator"] == ";" else text) + (f" {unit}" * (unit_in == "cell"))

    def header(name):
        return f"{name} ({unit})" if unit_in == "header" else name

    def row(reading, cells):
        front = {number: "871234567890123456"} if traits["meter_number"] else {}
        return front | time_cells(reading, traits) | cells | ({unit_word: unit} if unit_in == "column" else {})

    home = home[::-1] if traits["newest_first"] else home
    if shape in ("import", "columns"):
        rows = [
            row(
                r,
                {header(imports): cell(r.imported)}
                | ({header(exports): cell(r.exported)} if shape == "columns" else {}),
            )
            for r in home
        ]
    else:
        pairs = [
            [
                row(r, {kind: name, header(value): cell(amount)})
                for name, amount in ((exports, r.exported), (imports, r.imported))
            ]
            for r in home
        ]
        rows = [one for group in (pairs if shape == "rows" else zip(*pairs, strict=True)) for one in group]
    title = [["Customer", "Example home"], [unit_word, unit], []] if unit_in == "title" else []
    return [*title, list(rows[0]), *(list(row.values()) for row in rows)]


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


class Exports(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.home = readings()

    def write(self, content, name="meter.csv"):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def attempt(self, *words):
        return subprocess.run([PROGRAM, *words], cwd=self.folder, capture_output=True, text=True, timeout=600)

    def ask(self, *words):
        done = self.attempt(*words, "--json")
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def assert_reads(self, name, home=None, *options):
        """The energy, and through the mean of each hour of the day, the instant of every reading."""
        home, options = home or self.home, ("--timezone", ZONE.key, *options)
        found, profile = self.ask("inspect", name, *options), self.ask("profile", name, *options)
        self.assertEqual(
            [datetime.fromisoformat(found[key]) for key in ("first", "last")], [home[0].start, home[-1].start]
        )
        self.assertEqual(found["gaps"], 0)
        self.assertAlmostEqual(profile["imported_kwh"], sum(r.imported for r in home) / 1000, places=3)
        if all(r.start.astimezone(ZONE).weekday() < 5 for r in home):
            days = len({r.start.astimezone(ZONE).date() for r in home})
            for hour, watts in enumerate(profile["daily_shape"]["workday_watts"]):
                self.assertAlmostEqual(
                    watts, sum(r.imported for r in home if r.start.astimezone(ZONE).hour == hour) / days, delta=0.1
                )
        return found

    def assert_refused(self, name, *words, options=()):
        done = self.attempt("profile", name, *options)
        self.assertEqual(done.returncode, 2, done.stderr)
        for word in words:
            self.assertIn(word, done.stderr)
