// What all of the page's scripts use. Text reaches the page only as text nodes, never as markup.

/** element("p.note", "text", child): a tag with its classes and children. A child that is empty or false is skipped. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.filter(Boolean).flatMap((child) => (child instanceof Node ? child : keepTogether(child))));
  return node;
}

/** No line may break inside a date, or before a unit. */
function keepTogether(text) {
  const whole = (part) => Object.assign(element("span.whole"), { textContent: part });
  return text.split(/(\d{4}-\d\d-\d\d|\d[\d.]* (?:k?Wh?)\b)/).map((part, n) => (n % 2 ? whole(part) : part));
}

function button(text, description, onclick) {
  return Object.assign(element("button", text), { title: description, onclick });
}

function formatNumber(value, digits = 4) {
  if (!Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  const text =
    size !== 0 && (size < 1e-4 || size >= 1e9)
      ? Number(value.toPrecision(digits)).toExponential()
      : String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
  return text.replace("-", "−");
}

/** Turns the packed lists of chart_json.cpp into arrays of numbers, on first use. */
function unpack(chart) {
  if (chart.unpacked) return;
  chart.unpacked = true;
  const expand = (run) => (Array.isArray(run) ? Array.from({ length: run[2] }, (_, n) => run[0] + n * run[1]) : run);
  chart.x = chart.categories ? chart.categories.map((_, n) => n) : chart.x.flatMap(expand);
  for (const series of chart.series) series.values = series.values.split(",").map(parseFloat);
}

// Okabe and Ito's colours, less the yellow, which is faint on white; then some of Paul Tol's.
const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9",
                 "#332288", "#882255", "#999933", "#000000", "#44aa99", "#661100"];
const REFERENCE_GREY = "#8b949e";

/** A name has one colour throughout the page, which no other name in its charts has while the palette lasts. */
function assignColours(charts) {
  const chartsOf = new Map();
  for (const chart of charts) {
    for (const series of chart.series) {
      if (series.style === "reference") continue;
      if (!chartsOf.has(series.name)) chartsOf.set(series.name, []);
      chartsOf.get(series.name).push(chart);
    }
  }
  const colours = new Map();
  for (const [name, its] of chartsOf) {
    const taken = new Set(its.flatMap((chart) => chart.series.map((series) => colours.get(series.name))));
    colours.set(name, PALETTE.find((colour) => !taken.has(colour)) ?? PALETTE[colours.size % PALETTE.length]);
  }
  for (const series of charts.flatMap((chart) => chart.series)) {
    series.colour = series.style === "reference" ? REFERENCE_GREY : colours.get(series.name);
  }
  return colours;
}

function swatch(chart, series) {
  const filled = series.style === "reference" || chart.stacked || (chart.categories && !series.right);
  const shape = filled ? "area" : series.style;
  const node = element(`span.swatch.${shape}`, element("span"), shape === "dashed" && element("span"));
  node.style.setProperty("--colour", series.colour);
  return node;
}
