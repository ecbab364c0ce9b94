"""The general rules for tables, each against the readings that the table was written from."""

import os
import random
from datetime import timedelta

from layouts import PLAIN, TRAITS, ZONE, Exports, as_csv, readings, table


def local(time):
    return time.astimezone(ZONE).strftime("%Y-%m-%d %H:%M")


class Mixtures(Exports):
    def check(self, traits, seed=0):
        home = readings(traits["first_day"], traits["minutes"], seed=seed)
        text = as_csv(table(home, traits), traits["separator"])
        with self.subTest(**{key: value for key, value in traits.items() if value != PLAIN[key]}):
            found = self.assert_reads(self.write(text.encode(traits["encoding"])), home)
            self.assertEqual(found["stamps"], "end" if traits["time"].startswith("end") else "start")

    def test_each_trait_alone(self):
        for trait, choices in TRAITS.items():
            for choice in choices[1:]:
                self.check(PLAIN | {trait: choice})

    def test_random_mixtures(self):
        for seed in range(int(os.environ.get("MIXTURES", 120))):
            chance = random.Random(seed)
            self.check({trait: chance.choice(choices) for trait, choices in TRAITS.items()}, seed)


class Times(Exports):
    def test_the_flag_settles_what_a_part_of_a_day_cannot_show(self):
        home = self.home[5:-7]
        name = self.write(as_csv([["time", "Wh"], *([local(r.end), r.imported] for r in home)]))
        found = self.ask("inspect", name, "--timezone", ZONE.key, "--stamps", "end")
        self.assertEqual((found["stamps"], found["first"]), ("end", f"{home[0].start:%FT%TZ}"))
        self.assertIn("start their intervals", self.attempt("inspect", name).stdout)

    def test_the_flag_outweighs_the_header(self):
        self.assert_reads(
            self.write(as_csv([["End", "Wh"], *([local(r.start), r.imported] for r in self.home)])),
            None,
            "--stamps",
            "start",
        )

    def test_ends_across_a_gap_and_a_change_of_interval(self):
        fine = readings("2024-01-18", 10, days=1)
        home = self.home[:40] + self.home[50:] + fine
        name = self.write(
            as_csv(
                [
                    ["End", "Power (W)"],
                    *([r.end.isoformat(), r.imported * (timedelta(hours=1) / (r.end - r.start))] for r in home),
                ]
            )
        )
        found = self.ask("inspect", name)
        self.assertEqual(found["longest_gaps"], [{"start": f"{self.home[40].start:%FT%TZ}", "seconds": 9000}])
        self.assertAlmostEqual(
            found["columns"]["Power (W)"]["energy_kwh"], sum(r.imported for r in home) / 1000, places=3
        )

    def test_a_counter_is_not_moved(self):
        total, rows = 5_000_000, [[local(self.home[0].start), 5_000_000]]
        for reading in self.home:
            total += reading.imported
            rows.append([local(reading.end), total])
        name = self.write(as_csv([["End", "Wh"], *rows]))
        self.assertEqual(self.ask("inspect", name, "--timezone", ZONE.key)["first"], "2024-01-14T23:00:00Z")

    def test_midnight_under_the_date_that_it_ends(self):
        rows = [[local(r.start)[:10], local(r.end)[11:], r.imported] for r in self.home]
        self.assert_reads(self.write(as_csv([["Date", "Time", "Wh"], *rows])))

    def test_ends_in_the_time_before_the_clocks_change(self):
        for day in ("2024-03-30", "2024-10-26"):
            for minutes in (15, 60):
                home = readings(day, minutes)
                rows = [
                    [f"{r.start.astimezone(ZONE).replace(tzinfo=None) + (r.end - r.start)}", r.imported] for r in home
                ]
                with self.subTest(day, minutes=minutes):
                    self.assert_reads(self.write(as_csv([["End", "Wh"], *rows])), home)

    def test_hours_numbered_by_the_clock(self):
        for first in (0, 1):
            for day in ("2024-03-30", "2024-10-26"):
                home = readings(day, 60)
                rows = [[local(r.start)[:10], r.start.astimezone(ZONE).hour + first, r.imported] for r in home]
                self.assert_reads(self.write(as_csv([["Date", "Hour", "Wh"], *rows])), home)

    def test_a_clock_of_digits_alone(self):
        starts = [(r.start.astimezone(ZONE), r.imported) for r in self.home]
        self.assert_reads(
            self.write(as_csv([["Date", "Time", "Wh"], *([t.date(), 100 * t.hour + t.minute, wh] for t, wh in starts)]))
        )
        self.assert_reads(
            self.write(
                as_csv([["Date", "Hour", "Minute", "Wh"], *([t.date(), t.hour, t.minute, wh] for t, wh in starts)])
            )
        )

    def test_days_that_have_lost_their_hours_are_refused(self):
        self.assert_refused(
            self.write(as_csv([["Date", "Wh"], *([local(r.start)[:10], r.imported] for r in self.home)])),
            "lost their hours",
        )

    def test_a_25th_hour_needs_its_zone(self):
        name = self.write(as_csv(table(readings("2024-10-26", 60), PLAIN | {"time": "numbered", "minutes": 60})))
        self.assert_refused(name, "has no hour or period 25", "--timezone")

    def test_dates_in_other_languages(self):
        for text in (
            "Mo., 15.01.2024 13:00",
            "lundi 15 janvier 2024 13:00",
            "15. Januar 2024, 13:00 Uhr",
            "15-ene-2024 13:00",
            "2024-01-15 Mon 13:00",
            "13:00 15/01/2024",
            "Mon Jan 15 2024 14:00:00 GMT+0100 (CET)",
            "2024-01-15 1 PM - 2 PM",
            "2024-01-15 14:00 CET",
        ):
            with self.subTest(text):
                self.assertEqual(self.ask("inspect", self.write(f"t;W\n{text};5\n"))["first"], "2024-01-15T13:00:00Z")

    def test_day_numbers_without_their_minutes_are_refused(self):
        self.assert_refused(self.write("Date,kWh\n45306,1\n45306.01,2\n45306.02,1\n"), "too few decimals")

    def test_the_zone_in_a_header_a_title_or_a_column(self):
        for text in ("Time (Asia/Tokyo),W\n{},5\n", "Time zone: Asia/Tokyo\ntime,W\n{},5\n", "time,W,tz\n{},5,UTC+9\n"):
            self.assertEqual(
                self.ask("inspect", self.write(text.format("2024-01-15 09:00")))["first"], "2024-01-15T00:00:00Z"
            )


class Shapes(Exports):
    def days(self, home):
        dates = sorted({local(r.start)[:10] for r in home})
        return {date: [r for r in home if local(r.start).startswith(date)] for date in dates}

    def test_a_row_for_each_day(self):
        first = self.home[:96]
        for labels in (
            [local(r.start)[11:] for r in first],
            [local(r.end)[11:] for r in first],
            [f"{local(r.start)[11:]}-{local(r.end)[11:]}" for r in first],
            list(range(1, 97)),
        ):
            rows = [
                [date, *(r.imported for r in day), sum(r.imported for r in day)]
                for date, day in self.days(self.home).items()
            ]
            with self.subTest(labels[0]):
                self.assert_reads(self.write(as_csv([["Use in Wh"], ["Day", *labels, "Total"], *rows])))

    def test_a_row_for_each_day_when_the_clocks_go_back(self):
        home = readings("2024-10-26", 60)
        rows = [[date, *(r.imported for r in day)] for date, day in self.days(home).items()]
        self.assert_reads(self.write(as_csv([["Date", *(f"H{n}" for n in range(1, 26))], *rows])), home, "--unit", "Wh")

    def test_a_column_for_each_day(self):
        days = self.days(self.home)
        rows = [[local(same[0].start)[11:], *(r.imported for r in same)] for same in zip(*days.values(), strict=True)]
        self.assert_reads(self.write(as_csv([["Time", *days], *rows])), None, "--unit", "Wh")

    def test_times_across_the_header(self):
        rows = [
            ["entity_id", "type", "unit", *(r.start.isoformat() for r in self.home)],
            ["sensor.a", "grid_return", "Wh", *(r.exported for r in self.home)],
            ["sensor.b", "grid_consumption", "Wh", *(r.imported for r in self.home)],
            ["sensor.c", "grid_consumption_cost", "EUR", *(r.imported / 3 for r in self.home)],
        ]
        self.assert_reads(self.write(as_csv(rows)))

    def test_no_header(self):
        self.assert_reads(self.write(as_csv([[int(r.start.timestamp()), 4 * r.imported] for r in self.home])))

    def test_twin_headers_under_their_titles(self):
        rows = [[local(r.start), r.exported, local(r.start), r.imported] for r in self.home]
        self.assert_reads(self.write(as_csv([["Export", "", "Import", ""], ["Time", "Wh"] * 2, *rows])))

    def test_a_coarser_table_beside_the_readings(self):
        home = readings(days=3)
        rows = [
            [f"{r.start + timedelta(n) - n * timedelta(minutes=15):%F %R}", 9000 + n, local(r.start), r.imported]
            for n, r in enumerate(home)
        ]
        self.assert_reads(self.write(as_csv([["From", "Wh"] * 2, *rows])), home)

    def test_a_table_of_metadata_above_the_readings(self):
        rows = [["Meter", "From", "Unit"], [7, "15/01/2024", "Wh"], ["Time", "Value"]]
        self.assert_reads(self.write(as_csv(rows + [[local(r.start), r.imported] for r in self.home])))

    def test_a_title_and_a_header_above_each_day(self):
        rows = []
        for date, day in self.days(self.home).items():
            rows += [[f"Readings of {date}"], ["Time", "Wh"], *([local(r.start), r.imported] for r in day), []]
        self.assert_reads(self.write(as_csv(rows)))

    def test_tables_of_export_and_import_one_below_the_other(self):
        exports, imports = ([[local(r.start), getattr(r, key)] for r in self.home] for key in ("exported", "imported"))
        self.assert_reads(
            self.write(as_csv([["Einspeisung"], ["Zeit", "Wh"], *exports, ["Bezug"], ["Zeit", "Wh"], *imports]))
        )
        self.assert_reads(self.write(as_csv([["Time", "Delivered Wh"], *imports, ["Time", "Received Wh"], *exports])))

    def test_a_table_that_a_spreadsheet_left_in_one_column(self):
        self.assert_reads(self.write(as_csv([line] for line in as_csv(table(self.home, PLAIN)).splitlines())))


class Roles(Exports):
    def columns(self, **columns):
        return self.write(
            as_csv([["time", *columns], *([local(r.start), *(of(r) for of in columns.values())] for r in self.home)])
        )

    def test_a_column_that_never_changes_is_no_meter(self):
        self.assert_reads(self.columns(code=lambda r: 7, reading=lambda r: 4 * r.imported, ref=lambda r: 12345678))

    def test_exports_alone_are_refused(self):
        for header in (
            "Einspeisung (kWh)",
            "Teruglevering kWh",
            "Energia immessa (kWh)",
            "A- (kWh)",
            "2.8.0 [kWh]",
            "Produksjon kWh",
        ):
            with self.subTest(header):
                self.assert_refused(self.columns(**{header: lambda r: r.exported}), "made or exported")
        self.assert_refused(
            self.columns(Wh=lambda r: r.exported, Type=lambda r: "Surplus Generation"), "made or exported"
        )

    def test_gas_in_kilowatt_hours_is_no_mains(self):
        self.assert_refused(self.columns(**{"Gas consumption (kWh)": lambda r: r.imported}), "no column")

    def test_tariffs_and_legs_are_summed(self):
        for first, second in (
            ("Bezug HT Wh", "Bezug NT Wh"),
            ("1.8.1 Wh", "1.8.2 Wh"),
            ("Mains_A (Wh)", "Mains_B (Wh)"),
            ("Peak usage Wh", "Off-peak usage Wh"),
        ):
            with self.subTest(first):
                self.assert_reads(
                    self.columns(
                        **{first: lambda r: r.imported - 20, second: lambda r: 20, "Gas": lambda r: r.exported}
                    )
                )

    def test_tariffs_that_take_turns(self):
        by_day, by_night = (
            lambda r, day=day: r.imported if (6 < r.start.hour < 20) == day else "" for day in (True, False)
        )
        self.assert_reads(self.columns(**{"Import day (Wh)": by_day, "Import night (Wh)": by_night}))

    def test_a_series_name_that_was_typed_again(self):
        series = (("Active import", lambda r: r.imported), ("Active export", lambda r: 0))
        rows = [[local(r.start), name, value(r)] for name, value in series for r in self.home]
        for n, name in enumerate(("ACTIVE IMPORT", "Active import.", "Active\u00a0import", "<b>Active import</b>")):
            rows[9 * n + 3][1] = name
        self.assert_reads(self.write(as_csv([["time", "Type", "Wh"], *rows])))

    def test_a_column_of_tariffs_does_not_part_the_rows(self):
        self.assert_reads(
            self.columns(Wh=lambda r: r.imported, Type=lambda r: "Peak" if r.start.hour > 12 else "Off-peak")
        )

    def test_units_that_change_from_cell_to_cell(self):
        self.assert_reads(
            self.columns(Power=lambda r: f"{r.imported / 250:g} kW" if r.imported > 250 else f"{4 * r.imported} W")
        )

    def test_a_unit_beside_a_number_in_the_title_is_not_the_readings(self):
        rows = [
            ["Contract: 6 kW"],
            ["Total", 12, "kWh"],
            ["time", "power"],
            *([local(r.start), 4 * r.imported] for r in self.home),
        ]
        self.assert_reads(self.write(as_csv(rows)))
