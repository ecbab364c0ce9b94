"""A simulated home, and the ways in which a real meter's file goes wrong, or only seems to."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

DAY = 1440
START = datetime.fromisoformat("2023-01-01T00:00:00Z")


def stamp(minute):
    return (START + timedelta(minutes=minute)).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass
class Home:
    """Each is six days by the minute, with a mains and a fridge."""

    rows: list
    mains: list = field(default_factory=lambda: ["mains"])
    refusal: str = ""  # Words of the message.
    note: str = ""  # Words of the note on the minutes that are...
    blank: range = range(0)  # ...taken as missing.
    kwh: float = 0  # What is left.


def changed(rows, minutes, **values):
    """A value may be a function of the minute and the row."""
    return [
        row | {key: value(n, row) if callable(value) else value for key, value in values.items()}
        if n in minutes
        else row
        for n, row in enumerate(rows)
    ]


def kwh_of(rows, blank=range(0)):
    return sum(max(0, row["mains"]) for n, row in enumerate(rows) if n not in blank) / 60000


def homes(simulated):
    rows = [{"time": row["time"], "mains": float(row["mains"]), "fridge": float(row["fridge"])} for row in simulated]
    always = range(len(rows))

    def with_stretch(minutes, note, **values):
        return Home(changed(rows, minutes, **values), note=note, blank=minutes, kwh=kwh_of(rows, minutes))

    def sound(new_rows):
        return Home(new_rows, kwh=kwh_of(new_rows))

    def renamed(new_rows, **headers):
        return [
            {"time": row["time"], **{h: of(row) for h, of in headers.items()}, "fridge": row["fridge"]}
            for row in new_rows
        ]

    phases = {
        f"Power L{n}": lambda row, share=share: row["mains"] * share for n, share in ((1, 0.5), (2, 0.3), (3, 0.2))
    }
    noon = [n for n in always if 10 * 60 <= n % DAY < 16 * 60]
    stray = changed(rows, [4000], time=lambda _, row: row["time"].replace("2023", "2032"))
    return {
        "stuck at 65535": with_stretch(range(3000, 3120), "120 impossible spike", mains=65535),
        "frozen at 2345": with_stretch(range(3000, 3400), "stuck at one value", mains=2345),
        "two dead days": with_stretch(range(3000, 3000 + 2 * DAY), "reads 0 for a day or more", mains=0),
        "a wrong year": Home(
            stray, note="2032-01-03T18:40:00Z is far", blank=range(4000, 4001), kwh=kwh_of(rows, [4000])
        ),
        "never changes": Home(changed(rows, always, mains=500), refusal="never changes"),
        "negative": Home(
            changed(rows, always, mains=lambda _, row: -row["mains"]), refusal="below 0 nearly all the time"
        ),
        "unlabelled kW": Home(
            changed(rows, always, mains=lambda _, row: row["mains"] / 1000), refusal="if it is read as W"
        ),
        "energy of no unit": Home(
            renamed(rows, Energy=lambda row: row["mains"] / 60), ["Energy"], refusal="could be power or the energy"
        ),
        "one clamp reversed": Home(
            renamed(rows, **phases | {"Power L3": lambda row: -0.2 * row["mains"]}),
            list(phases),
            refusal='"Power L3" is below 0',
        ),
        "three phases": Home(renamed(rows, **phases), list(phases), kwh=kwh_of(rows)),
        "a holiday": sound(changed(rows, range(DAY, 5 * DAY), mains=lambda _, row: 40 + row["fridge"])),
        "a holiday with the fridge off": sound(changed(rows, range(DAY, 5 * DAY), mains=60, fridge=0)),
        "0 at noon": sound(changed(rows, set(noon), mains=0)),
        "below 0 at noon": sound(changed(rows, set(noon), mains=-3000)),
        "a steady sub-meter": sound(changed(rows, always, fridge=45)),
    }
