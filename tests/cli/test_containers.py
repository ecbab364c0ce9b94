"""Files that are not plain tables, written here by the letter of their specifications."""

import io
import json
import zipfile
from datetime import datetime, timedelta, timezone

from layouts import ZONE, Exports, as_csv, readings


def workbook(sheets, date1904=False):
    """As Excel writes one: shared strings, and dates as numbers with a style."""
    strings, epoch = {}, datetime(1904, 1, 1) if date1904 else datetime(1899, 12, 30)

    def cell(value, reference):
        if isinstance(value, str):
            return f'<c r="{reference}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'
        if isinstance(value, datetime):
            return f'<c r="{reference}" s="1"><v>{(value - epoch) / timedelta(1)}</v></c>'
        return "" if value is None else f'<c r="{reference}" s="2"><v>{value}</v></c>'

    def sheet(rows):
        cells = (
            "".join(cell(value, f"{chr(65 + c)}{r}") for c, value in enumerate(row)) for r, row in enumerate(rows, 1)
        )
        return (
            "<worksheet><sheetData>"
            + "".join(f'<row r="{r}">{row}</row>' for r, row in enumerate(cells, 1) if row)
            + "</sheetData></worksheet>"
        )

    parts = {
        f"xl/worksheets/{n}.xml": rows if isinstance(rows, str) else sheet(rows)
        for n, rows in enumerate(sheets.values())
    }
    links = [(n, "worksheet", f"worksheets/{n}.xml") for n in range(len(sheets))] + [
        ("s", "sharedStrings", "/xl/strings.xml"),
        ("y", "styles", "styles.xml"),
    ]
    names = "".join(f'<sheet name="{name}" r:id="{n}"/>' for n, name in enumerate(sheets))
    parts |= {
        "xl/workbook.xml": f'<workbook><workbookPr date1904="{int(date1904)}"/><sheets>{names}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": "<Relationships>"
        + "".join(f'<Relationship Id="{n}" Type="x/{kind}" Target="{to}"/>' for n, kind, to in links)
        + "</Relationships>",
        "xl/strings.xml": "<sst>" + "".join(f"<si><t>{text}</t></si>" for text in strings) + "</sst>",
        "xl/styles.xml": '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0 &quot;Wh&quot;"/></numFmts>'
        '<cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="164"/></cellXfs></styleSheet>',
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return content.getvalue()


def wall(reading):
    return reading.start.astimezone(ZONE).replace(tzinfo=None)


class Workbooks(Exports):
    def rows(self, home):
        return [["Readings"], [], [None, "Time", "Use (Wh)"], *([None, wall(r), r.imported] for r in home)]

    def test_the_sheet_of_readings_among_notes_and_totals(self):
        totals = self.rows(readings(minutes=1440))
        for date1904 in (False, True):
            content = workbook({"Notes": [["Welcome"]], "Days": totals, "Readings": self.rows(self.home)}, date1904)
            self.assertEqual(self.assert_reads(self.write(content, "a.xlsx"))["format"], "workbook")

    def test_a_sheet_for_each_part_of_the_record(self):
        self.assert_reads(
            self.write(workbook({"One": self.rows(self.home[:100]), "Two": self.rows(self.home[100:])}), "a.xlsx")
        )

    def test_a_sheet_of_exports_is_not_the_use(self):
        exports = [row if n < 3 else [*row[:2], 5] for n, row in enumerate(self.rows(self.home))]
        for name in ("Einspeisung", "Export"):
            self.assert_reads(self.write(workbook({name: exports, "Import": self.rows(self.home)}), "a.xlsx"))
        self.assert_refused(
            self.write(workbook({"Einspeisung": [["Time", "Wh"], *(row[1:] for row in exports[3:])]}), "a.xlsx"),
            "made or exported",
        )

    def test_a_fault_names_its_row(self):
        rows = self.rows(self.home)
        rows[49][2] = "broken"
        self.assert_refused(self.write(workbook({"A": rows}), "a.xlsx"), "line 50", '"broken"')

    def test_one_that_unpacks_without_end(self):
        self.assert_refused(
            self.write(workbook({"A": "<worksheet>" + "<a/>" * 20_000_000}), "a.xlsx"), "past the limit"
        )

    def test_other_kinds_are_named(self):
        self.assert_refused(self.write(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "a.xls"), "old .xls")
        self.assert_refused(self.write(b"PAR1\x15\0\x15", "a.parquet"), "Parquet", "Python")


def tag(name, *content):
    return f"<e:{name}>{''.join(map(str, content))}</e:{name}>"


def entry(own, related, content):
    return f'<entry><link rel="self" href="{own}"/><link rel="related" href="{related}"/>{content}</entry>\n'


def interval_reading(reading, value):
    seconds = int((reading.end - reading.start).total_seconds())
    period = tag("timePeriod", tag("duration", seconds), tag("start", int(reading.start.timestamp())))
    return tag("IntervalReading", tag("cost", 9), period, tag("value", value))


def green_button(series):
    """Each is a unit's code, a flow direction, a power of ten and (reading, value) pairs. The types come last."""
    blocks = types = ""
    for n, (unit, flow, power, values) in enumerate(series):
        path = f"/UsagePoint/{unit}/MeterReading/{n}"
        blocks += entry(path, f"/ReadingType/{n}", tag("MeterReading"))
        blocks += entry(f"{path}/IntervalBlock/1", "", tag("IntervalBlock", *(interval_reading(*v) for v in values)))
        codes = tag("flowDirection", flow), tag("powerOfTenMultiplier", power), tag("uom", unit)
        types += entry(f"/ReadingType/{n}", "", tag("ReadingType", *codes))
    return f'<feed xmlns="http://www.w3.org/2005/Atom" xmlns:e="http://naesb.org/espi">{blocks}{types}</feed>'


class GreenButton(Exports):
    def test_multipliers_directions_gas_and_coarser_copies(self):
        feed = green_button(
            [
                (169, 1, 0, [(r, 3) for r in self.home]),
                (72, 19, 0, [(r, r.exported) for r in self.home]),
                (72, 1, 0, [(r, 9000) for r in readings(minutes=1440)]),
                (72, 1, -3, [(r, 1000 * r.imported) for r in self.home]),
            ]
        )
        for encoding in ("utf-8", "utf-16"):
            found = self.assert_reads(self.write(feed.encode(encoding), "a.xml"))
            self.assertAlmostEqual(found["columns"]["Export"]["energy_kwh"], sum(r.exported for r in self.home) / 1000)

    def test_refusals(self):
        values = [(r, r.exported) for r in self.home]
        self.assert_refused(self.write(green_button([(72, 19, 0, values)])), "made or exported")
        self.assert_refused(self.write(green_button([(169, 1, 0, values)])), "gas or water")
        self.assert_refused(self.write(green_button([(72, 1, 0, values)])[:-900]), "cut short")
        self.assert_refused(self.write('<?xml version="1.0"?><html/>'), "none of Green Button's")

    def test_no_entity_is_resolved(self):
        self.write("77", "value.txt")
        feed = green_button([(72, 1, 0, [(r, "&v;") for r in self.home])])
        self.assert_refused(self.write('<!DOCTYPE feed [<!ENTITY v SYSTEM "value.txt">]>' + feed), "declares an entity")


class Json(Exports):
    def test_each_form(self):
        times, watts = [r.start.isoformat() for r in self.home], [4 * r.imported for r in self.home]
        records = [{"value": r.imported, "date": r.start.isoformat()} for r in self.home]
        exports = [{"value": r.exported, "date": r.start.isoformat()} for r in self.home]
        for n, document in enumerate(
            (
                [{"time": t, "power": w} for t, w in zip(times, watts, strict=True)],
                [[int(r.start.timestamp() * 1000), w] for r, w in zip(self.home, watts, strict=True)],
                {"made": "2024-02-01", "data": {"time": times, "power": watts}},
                dict(zip(times, watts, strict=True)),
                {"Power (kW)": {t: w / 1000 for t, w in zip(times, watts, strict=True)}},
                {"energy": {"timeUnit": "QUARTER", "unit": "Wh", "values": records}},
                {
                    "unit": "Wh",
                    "meters": [{"type": "FeedIn", "values": exports}, {"type": "Purchased", "values": records}],
                },
                {"unit": "Wh", "production": exports, "consumption": records},
            )
        ):
            for indent in (None, 2):
                with self.subTest(n, indent=indent):
                    self.assert_reads(self.write(json.dumps(document, indent=indent), "a.json"))

    def test_lines(self):
        lines = [json.dumps({"t": r.start.isoformat(), "meter": {"Wh": r.imported}}) for r in self.home]
        self.assert_reads(self.write("\r\n".join(lines), "a.jsonl"))
        self.assert_refused(self.write("\n".join([*lines[:7], "{broken", *lines[7:]])), "line 8", "JSON is damaged")

    def test_as_python_and_people_write_it(self):
        rows = [
            {"t": r.start.isoformat(), "Wh": r.imported, "note": '": NaN', "volts": float("nan")} for r in self.home
        ]
        self.assert_reads(self.write("// From the logger\n" + json.dumps(rows, indent=1), "a.json"))
        self.assert_reads(self.write("// From the logger\r" + "\r".join(map(json.dumps, rows)), "a.jsonl"))
        self.assert_reads(self.write(f"```json\n{json.dumps(rows)}\n```"))

    def test_refusals(self):
        self.assert_refused(self.write('{"a": [1, 2]}'), "no list of times")
        self.assert_refused(self.write("[" * 100_000 + "]" * 100_000), "nested past")


class Nem12(Exports):
    def setUp(self):
        super().setUp()
        self.home = readings(minutes=30)
        shift = datetime(2024, 1, 15, tzinfo=timezone(timedelta(hours=10))) - self.home[0].start
        for reading in self.home:
            reading.start += shift

    def channel(self, suffix, unit, value):
        days = (
            [300, 20240115 + n, *map(value, self.home[48 * n :][:48]), "A", "", "", 20240120000000] for n in range(3)
        )
        return [[200, "NMI0000001", "E1E2B1", suffix, suffix, "N1", 1, unit, 30, ""], *days]

    def test_a_controlled_load_is_added_also_after_a_spreadsheet_saved_it(self):
        rows = [[100, "NEM12", 202401200000, "A", "B"], *self.channel("B1", "KWH", lambda r: r.exported / 1000)]
        rows += self.channel("E1", "KWH", lambda r: (r.imported - r.exported) / 1000) + self.channel(
            "E2", "WH", lambda r: r.exported
        )
        rows += [*self.channel("Q1", "KVARH", lambda r: 1), [900]]
        for text in (as_csv(rows), as_csv([row + [""] * (54 - len(row)) for row in rows], ";").replace(".", ",")):
            self.assertEqual(self.ask("inspect", self.write(text))["first"], "2024-01-14T14:00:00Z")
            self.assertAlmostEqual(
                self.ask("profile", "meter.csv")["imported_kwh"], sum(r.imported for r in self.home) / 1000, places=3
            )

    def test_null_data_is_missing(self):
        rows = self.channel("E1", "WH", lambda r: r.imported)
        rows[1][50] = "N"
        rows.append([400, 3, 6, "N", "", ""])
        self.assertEqual(self.ask("inspect", self.write(as_csv(rows)))["columns"]["Import E1"]["missing"], 52)

    def test_a_load_in_no_known_unit_is_not_dropped(self):
        rows = self.channel("E1", "WH", lambda r: r.imported) + self.channel("E2", "", lambda r: r.exported)
        self.assert_refused(self.write(as_csv(rows)), "line 5", "KWH")

    def test_a_day_of_another_length_is_refused(self):
        rows = self.channel("E1", "WH", lambda r: r.imported)
        del rows[2][9]
        self.assert_refused(self.write(as_csv(rows)), "line 3", "48 readings")
