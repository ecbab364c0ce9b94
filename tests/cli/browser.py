"""Opens a report in headless Chromium, over its debugging pipe. `check_report(path)` is the check for any report."""

import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-sandbox",  # Chromium has none for root, which CI is.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    "--hide-scrollbars",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
NEXT_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))"

# Scrolls to each chart as a reader would. The pale grid does not count as ink.
SURVEY = f"""(async () => {{
  const charts = [];
  for (const panel of document.querySelectorAll(".panel")) {{
    if (panel.querySelector(".plot:empty")) {{
      panel.scrollIntoView();
      await {NEXT_FRAMES};
    }}
    let ink = [...panel.querySelectorAll(".bar")].filter((bar) => bar.offsetWidth > 0).length;
    const canvas = panel.querySelector("canvas");
    if (canvas) {{
      const {{ x, y, w, h }} = panel.querySelector(".plot").plot.graph.getArea();
      const {{ data }} = canvas.getContext("2d").getImageData(x + 2, y, w - 4, h - 2);
      for (let n = 0; n < data.length; n += 4) ink += data[n + 3] > 60 && Math.min(data[n], data[n + 2]) < 180;
    }}
    const title = [panel.closest("figure").querySelector("h3"), panel.querySelector("h4")];
    charts.push({{ title: title.map((node) => node?.textContent ?? "").join(" / "), ink }});
  }}
  scrollTo(0, 0);
  return {{
    charts,
    text: document.body.innerText,
    undrawn: document.querySelectorAll(".plot:empty").length,
    strays: [...document.querySelectorAll("header *, nav *, main *")].map((node) => node.localName)
      .filter((tag) => ["script", "img", "iframe", "svg", "style", "link"].includes(tag)),
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
  }};
}})()"""


class Browser:
    """One tab, for use in a `with`. Without Chromium the test is skipped, except in CI."""

    def __init__(self):
        if CHROMIUM is None or "snap" in os.path.realpath(CHROMIUM):  # A snap cannot see our temporary files.
            raise (RuntimeError if os.environ.get("CI") else unittest.SkipTest)("there is no Chromium")
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.process = subprocess.Popen(  # It reads commands from descriptor 3, and answers on 4.
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *FLAGS]
            + [f"--user-data-dir={self.profile.name}", "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.unread, self.events, self.calls, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.__exit__(None, None, None)
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            ready = select.select([self.process.stdout], [], [], 120)[0]
            more = os.read(self.process.stdout.fileno(), 1 << 20) if ready else b""
            if not more:
                raise RuntimeError("Chromium stopped answering")
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params} | self.session
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def evaluate(self, script):
        answer = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def open(self, path, width=1280):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.events.clear()
        self.url = Path(path).resolve().as_uri()
        self.call("Page.navigate", url=self.url)
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.evaluate(NEXT_FRAMES)

    def faults(self):
        """Script errors, console messages, what the page's policy blocked, and requests for anything but the page."""
        urls = [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")]
        return (
            self.seen("Runtime.exceptionThrown")
            + self.seen("Runtime.consoleAPICalled")
            + [event for event in self.seen("Log.entryAdded") if event["entry"]["level"] == "error"]
            + [url for url in urls if url != self.url and not url.startswith(("data:", "blob:"))]
        )

    def check(self, path, width=1280):
        """See check_report."""
        assert Path(path).stat().st_size < 5_000_000, "the page is too large"
        self.open(path, width)
        page = self.evaluate(SURVEY)
        assert not self.faults(), self.faults()
        assert not page["strays"], f"text became markup: {page['strays']}"
        assert page["overflow"] <= 0, f"the page is {page['overflow']} pixels wider than the screen"
        assert not page["undrawn"] and any(chart["ink"] for chart in page["charts"]), "charts are not drawn"
        page["blank"] = [chart["title"] for chart in page["charts"] if not chart["ink"]]
        return page

    def screenshot(self, file):
        """Of the whole page."""
        width, height = self.evaluate("drawAll(), [innerWidth, document.documentElement.scrollHeight]")
        clip = {"x": 0, "y": 0, "width": width, "height": height, "scale": 1}
        shot = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        Path(file).write_bytes(base64.b64decode(shot["data"]))


def check_report(path, widths=(1280, 390)):
    """Asserts that at each width the page is under 5 MB, draws charts, fits the screen, keeps text as text, and has no
    script error and no network request. Returns its `text`, its `charts` (each with `title` and `ink`), and the titles
    of those that are `blank`, as a chart of nothing but zeros or gaps is."""
    with Browser() as browser:
        return [browser.check(path, width) for width in widths][-1]
