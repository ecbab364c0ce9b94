// Builds the page from the blocks that page.cpp wrote.

function heading(title, ...buttons) {
  return element("div.heading", element("h3", title), element("div.tools", ...buttons));
}

/** A press on a name hides that series in all of `views`, or shows it again. */
function legend(charts, views) {
  const entry = (series, n) => {
    const node = button(series.name, "Hide or show", () => {
      const hidden = !series.hidden;
      for (const chart of charts) chart.series[n].hidden = hidden;
      for (const view of views) view.redraw();
      node.setAttribute("aria-pressed", !hidden);
    });
    node.prepend(swatch(charts[0], series));
    node.setAttribute("aria-pressed", !series.hidden);
    if (series.right) node.append(" (right)");
    return node;
  };
  return element("div.legend", ...charts[0].series.map(entry));
}

function chartView(chart) {
  if (!chart.series.some((series) => /\d/.test(series.values))) {
    return { node: element("div.empty", "Nothing to draw"), redraw() {} };
  }
  if (!chart.categories || suitsColumns(chart)) return new Plot(chart);
  unpack(chart);
  return new BarRows(chart);
}

function thinningNote(charts) {
  const stride = Math.max(1, ...charts.map((chart) => chart.stride));
  if (stride === 1) return null;
  return element(
    "p.note",
    `Thinned to keep the page small: each run of ${3 * stride} points is drawn as three, which keep its highest value,`,
    " its lowest and any gap. The CSV button gives these thinned points.",
  );
}

function figureBlock(figure) {
  const charts = figure.panels;
  const views = charts.map(chartView);
  // A panel has a legend of its own only if the one above it does not fit.
  const names = charts.map((chart) => JSON.stringify(chart.series.map((one) => [one.name, one.style])));
  const likeFirst = (_, n) => names[n] === names[0];
  const shared = charts.length === 1 || names[1] === names[0];
  const panel = (chart, n) => {
    const own = !(shared && likeFirst(chart, n)) && legend([chart], [views[n]]);
    return element("div.panel", chart.title && element("h4", chart.title), own, views[n].node);
  };
  const panels = element("div.panels", ...charts.map(panel));
  const columns = Math.max(1, Math.min(figure.columns, charts.length));
  panels.style.setProperty("--columns", columns);
  const tall = charts.length === 1 && !charts[0].stacked;
  panels.style.setProperty("--height", tall ? "280px" : columns > 2 ? "170px" : "200px");

  const name = figure.name || figure.title;
  const savePicture = () => {
    for (const view of views) view.draw?.();
    picture(drawing).toBlob((blob) => save(name, "png", blob));
  };
  const drawing = element(
    "div",
    heading(
      figure.title,
      button("CSV", "Save the data", () => saveCsv(name, figureCsv(figure))),
      button("PNG", "Save the picture", savePicture),
    ),
    shared && charts.length > 0 && legend(charts.filter(likeFirst), views.filter(likeFirst)),
    panels,
  );
  return element("figure", drawing, figure.caption && element("p.note", figure.caption), thinningNote(charts));
}

/** A cell with a bar for the value and a whisker for its interval, on a scale from 0 to `most`. */
function barCell({ value, low, high }, most, colour) {
  const percent = (length) => `${(100 * length) / (most || 1)}%`;
  const [bar, whisker] = [element("div.amount"), element("div.whisker")];
  Object.assign(bar.style, { width: percent(value), background: colour });
  Object.assign(whisker.style, { left: percent(low), width: percent(high - low) });
  return element("td.drawn", element("div", bar, high > low && whisker));
}

function tableBlock({ title, rows, textColumns, notes, csv, bars }, colours) {
  const kind = (text, n) => (n >= textColumns ? ".number" : text.length > 40 ? ".long" : text.length < 14 ? ".short" : "");
  // What follows a number in brackets goes below it, which keeps a wide table on the screen.
  const fold = (text, n) => (n >= textColumns ? text.replace(/(?<=\d) \(/, "\n(") : text);
  const row = (tag) => (cells) => element("tr", ...cells.map((text, n) => element(tag + kind(text, n), fold(text, n))));
  const head = element("thead", ...rows.slice(0, 1).map(row("th")));
  const body = rows.slice(1).map(row("td"));
  body.forEach((node, n) => node.classList.toggle("continued", n > 0 && rows[n + 1][0] === rows[n][0]));
  if (bars.length > 0) {
    const most = Math.max(...bars.map((bar) => bar.high));
    head.firstChild.append(element("th.drawn"));
    const cell = (bar) => (bar ? barCell(bar, most, colours.get(bar.series) ?? REFERENCE_GREY) : element("td.drawn"));
    body.forEach((node, n) => node.append(cell(bars[n])));
  }
  const scroller = element("div.scroller", element("table", head, element("tbody", ...body)));
  return element(
    "figure",
    heading(title, button("CSV", "Save the table", () => saveCsv(title, csv))),
    Object.assign(scroller, { tabIndex: 0 }),
    ...notes.map((note) => element("p.note", note)),
  );
}

function buildPage(blocks) {
  const [header, nav, main] = ["header", "nav", "main"].map((tag) => document.querySelector(tag));
  const colours = assignColours(blocks.flatMap((block) => block.panels ?? []));
  const builders = {
    title({ title, text }) {
      document.title = title;
      header.append(element("h1", title), element("p", text));
    },
    lead({ text }) {
      header.append(element("p.lead", text));
    },
    section({ title }) {
      const id = `section-${nav.children.length + 1}`;
      // In a notebook's frame, a bare "#id" would lead to the notebook's address.
      nav.append(Object.assign(element("a", title), { href: `${location.href.split("#")[0]}#${id}` }));
      return Object.assign(element("h2", title), { id });
    },
    paragraph: ({ text }) => element("p", text),
    notice: ({ text }) => element("p.notice", text),
    facts: ({ rows }) =>
      element("dl.facts", ...rows.flatMap(([name, value]) => [element("dt", name), element("dd", value)])),
    listing: ({ title, text }) => element("details", element("summary", title), element("pre", text)),
    finding({ label, tone, title, text }) {
      if (!main.lastElementChild?.matches(".findings")) main.append(element("div.findings"));
      const parts = [element("div.label", label), element("h3", title), text && element("p.note", text)];
      main.lastElementChild.append(element(`div.finding.${tone}`, ...parts));
    },
    table: (block) => tableBlock(block, colours),
    figure: figureBlock,
  };
  for (const block of blocks) {
    const node = builders[block.kind](block);
    if (node) main.append(node);
  }
  nav.hidden = nav.children.length < 2;
  if (Plot.all.length === 0) return;
  const help = "Drag across a chart to zoom in, and double-click to zoom out. Press a name in a legend to hide it.";
  Plot.all[0].node.closest("figure").append(element("p.note.help", help));
}

function drawAll() {
  for (const plot of Plot.all) plot.draw();
}

buildPage(JSON.parse(document.getElementById("blocks").textContent));
addEventListener("beforeprint", () => {
  document.body.classList.add("printing");
  drawAll();
});
addEventListener("afterprint", () => {
  document.body.classList.remove("printing");
  drawAll();
});
