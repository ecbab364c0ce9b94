import base64
import csv
import io
import json

from browser import NEXT_FRAMES, Browser
from workspace import Workspace, read_csv, write_csv

SCRIPT, IMAGE, FORMULA = "<script>", "</script><img src=x onerror=console.error(1)>", "=1+1"


class Report(Workspace):
    @classmethod
    def setUpClass(cls):
        cls.browser = cls.enterClassContext(Browser())

    def setUp(self):
        super().setUp()
        self.spec["models"]["tiny"]["train"]["epochs"] = 4

    def check(self, name="out/report.html"):
        for width in (390, 1280):
            page = self.browser.check(self.folder / name, width)
            self.assertEqual(page["blank"], [])
        return page

    def assert_has_figures(self, page, *titles):
        for title in titles:
            self.assertTrue(any(title in chart["title"] for chart in page["charts"]), title)

    def use_awkward_names(self):
        columns = {"mains": "mains", SCRIPT: "heat_pump", FORMULA: "fridge", IMAGE: "temperature"}
        self.spec["data"] |= {"name": IMAGE, "sources": [{"file": "home.csv", "columns": columns}]}
        self.spec |= {"inputs": ["mains", IMAGE, f"fsr.{IMAGE}"], "targets": [SCRIPT, FORMULA]}

    def export(self, title, kind):
        """The name and bytes of what the button hands to the browser to save."""
        name, url = self.browser.evaluate(f"""new Promise((done) => {{
          let blob;
          URL.createObjectURL = (given) => ((blob = given), "#");
          HTMLAnchorElement.prototype.click = function () {{
            const reader = new FileReader();
            reader.onload = () => done([this.download, reader.result]);
            reader.readAsDataURL(blob);
          }};
          const heading = [...document.querySelectorAll(".heading")].find((node) => node.innerText.includes("{title}"));
          [...heading.querySelectorAll("button")].find((node) => node.textContent === "{kind}").click();
        }})""")
        return name, base64.b64decode(url.split(",")[1])

    def exported_rows(self, title):
        return list(csv.DictReader(io.StringIO(self.export(title, "CSV")[1].decode())))

    def test_a_run_keeps_names_as_text_and_exports_its_true_numbers(self):
        self.use_awkward_names()
        self.rows[-30]["mains"] = ""
        write_csv(self.folder / "home.csv", self.rows)
        self.assertIn("out/report.html", self.run_spec().stderr)
        page = self.check()
        for word in (SCRIPT, IMAGE, FORMULA, "(always zero)", self.json("out/metrics.json")["provenance"]["device"]):
            self.assertIn(word, page["text"])
        self.assert_has_figures(page, "whole test", "by load", "Energy by day", "Learning", "components", "Coverage")

        self.assertEqual({row["load"] for row in self.exported_rows("Scores")}, {SCRIPT, f"'{FORMULA}", "(mean)"})
        drawn = [row for row in self.exported_rows("whole test") if (row["panel"], row["series"]) == (SCRIPT, "tiny")]
        predictions = read_csv(self.folder / "out/predictions/tiny-0.csv")
        for point, row in zip(drawn, predictions, strict=True):
            self.assertEqual(
                (point["x"], point["unit"], point["value"] == ""), (row["time"], "Power (W)", not row[SCRIPT])
            )
            self.assertAlmostEqual(float(point["value"] or 0), float(row[SCRIPT] or 0), delta=0.01)
        days = [row for row in self.exported_rows("Energy by day") if row["panel"] == f"'{FORMULA}"]
        result = self.json("out/metrics.json")["results"][1]
        for series, key in (("tiny", "predicted_kwh"), ("sub-meter (truth)", "true_kwh")):
            self.assertAlmostEqual(sum(float(day["value"]) for day in days if day["series"] == series), result[key], 3)
        name, picture = self.export("Energy by load", "PNG")
        self.assertEqual((name, picture[:4]), ("energy_by_load.png", b"\x89PNG"))
        self.assertEqual(self.browser.faults(), [])

    def test_time_charts_zoom_together_by_mouse_or_finger_and_a_finger_still_scrolls(self):
        self.use_awkward_names()
        self.run_spec()
        browser = self.browser
        browser.open(self.folder / "out/report.html", 390)
        x, y = browser.evaluate(f"""(async () => {{
          const plot = document.querySelector(".plot");
          plot.scrollIntoView({{ block: "center" }});
          await {NEXT_FRAMES};
          return [plot.getBoundingClientRect().x + 100, plot.getBoundingClientRect().y + 100];
        }})()""")

        def hours_shown():
            first, second = browser.evaluate("Plot.all.slice(0, 2).map((plot) => plot.graph.xAxisRange())")
            self.assertEqual(first, second)
            return (first[1] - first[0]) / 3600e3

        def mouse(kind, right=0, clicks=1):
            browser.call("Input.dispatchMouseEvent", type=kind, x=x + right, y=y, button="left", clickCount=clicks)

        def stroke(right, down):
            for n in range(6):
                point = {"x": x + n * right / 5, "y": y + n * down / 5}
                browser.call("Input.dispatchTouchEvent", type="touchMove" if n else "touchStart", touchPoints=[point])
                browser.evaluate(NEXT_FRAMES)
            browser.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
            browser.evaluate(NEXT_FRAMES)

        self.assertEqual(hours_shown(), 287)
        for step in (("mousePressed",), ("mouseMoved", 50), ("mouseReleased", 50)):
            mouse(*step)
        self.assertLess(hours_shown(), 60)
        for kind in ("mousePressed", "mouseReleased"):
            mouse(kind, clicks=2)
        self.assertEqual(hours_shown(), 287)
        stroke(100, 0)
        zoomed, scrolled = hours_shown(), browser.evaluate("scrollY")
        self.assertLess(zoomed, 120)
        stroke(0, -100)
        self.assertGreater(browser.evaluate("scrollY"), scrolled)
        self.assertEqual(hours_shown(), zoomed)
        self.assertEqual(browser.faults(), [])

    def test_a_search_shows_its_trials_and_its_winner(self):
        self.spec["models"]["tiny"] |= {"filters": {"from": 2, "to": 6}, "scaling": {"choice": ["standard", "minmax"]}}
        self.spec["models"]["tiny"]["train"]["learning_rate"] = {"from": 1e-4, "to": 0.1, "log": True}
        self.spec["tune"] = {"trials": 6, "repeats": 1}
        self.run_spec(command="tune")
        page = self.check()
        self.assert_has_figures(page, "The search", "/ filters", "/ scaling", "/ train.learning_rate", "whole test")
        trials = [json.loads(line) for line in self.text("out/trials.jsonl").splitlines()]
        best = min((trial for trial in trials if trial["status"] == "complete"), key=lambda trial: trial["score"])
        self.assertIn(f"Trial {best['trial']} is the best of 6", page["text"])

    def test_several_homes_and_a_failed_training(self):
        self.spec["data"] = [self.spec["data"] | {"name": name} for name in ("a", FORMULA, 'c,\n"')]
        self.spec["split"] = {"test": {"homes": [FORMULA, 'c,\n"']}}
        self.spec["models"]["tiny"]["train"] |= {"optimizer": "sgd", "learning_rate": 1e20}
        self.spec["models"]["knn"] = {"type": "knn"}
        self.run_spec(status=1)
        page = self.check()
        self.assertIn("tiny failed with seed 0", page["text"])
        self.assert_has_figures(page, f"whole test part: {FORMULA}", "whole test part: c,")

    def test_fsr_of_one_day_and_of_all(self):
        self.use_awkward_names()
        self.write_spec()
        self.wattsplit("fsr", "spec.json")
        self.assert_has_figures(self.check("runs/spec-fsr/report.html"), "Correlation", "daily: ρ", "whole record")
        done = self.wattsplit("fsr", "spec.json", "--day", "2023-02-15", "--json", "--out", "day.html")
        rho = json.loads(done.stdout)["correlations"][IMAGE]["daily"]
        self.assert_has_figures(self.check("day.html"), f"/ daily: ρ = {rho:.2f}", "Reconstruction")

    def test_the_checker_notices_a_bad_page(self):
        self.write_spec()
        self.wattsplit("fsr", "spec.json", "--out", "good.html")
        for old, new, complaint in [
            ("</body>", "<script>undefinedName</script>", "undefinedName"),
            ("</body>", '<img src="neighbour.png">', "neighbour.png"),
            ("new Dygraph(", "void (", "not drawn"),
        ]:
            (self.folder / "bad.html").write_text(self.text("good.html").replace(old, new))
            with self.subTest(new), self.assertRaisesRegex(AssertionError, complaint):
                self.browser.check(self.folder / "bad.html")


class Destination(Workspace):
    def test_fsr_replaces_no_file_and_repeats_no_page(self):
        self.write_spec()
        self.wattsplit("fsr", "spec.json", "--json")
        self.assertFalse((self.folder / "runs").exists())
        for options in ([], [], ["--set", "fsr.threshold=-0.5"]):
            self.wattsplit("fsr", "spec.json", *options)
        self.assertEqual(sorted(path.name for path in (self.folder / "runs").iterdir()), ["spec-fsr", "spec-fsr-2"])
        (self.folder / "report.html").write_text("mine")
        self.assert_refused(self.wattsplit("fsr", "spec.json", "--out", ".", status=2), "report.html", "already")
        self.assertEqual(self.text("report.html"), "mine")

    def test_fsr_answers_where_it_cannot_write(self):
        self.write_spec()
        (self.folder / "runs").write_text("not a folder")
        done = self.wattsplit("fsr", "spec.json")
        self.assertIn("days selected", done.stdout)
        self.assertIn("no report", done.stderr)
