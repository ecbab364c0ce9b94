// Charts on axes, drawn by dygraphs. It sets its labels as markup, so it is given numbers alone: the titles, the legend
// and the values under the pointer are ours.

/** The part of an axis in view, shared by all charts of one span of time. */
class Zoom {
  static shared = new Map();

  static of(chart) {
    if (chart.axis !== "time") return new Zoom();
    const key = String([chart.span, chart.utcOffset]);
    if (!Zoom.shared.has(key)) Zoom.shared.set(key, new Zoom());
    return Zoom.shared.get(key);
  }

  range = null;
  plots = [];

  set(range) {
    this.range = range;
    for (const plot of this.plots) plot.redraw();
  }
}

/** So that a dense line does not hide those under it. */
function translucent(colour) {
  return `rgba(${[1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16))},0.75)`;
}

class Plot {
  static all = [];
  /** A chart is drawn only when it is near the screen, so that a page of a hundred opens and zooms at once. */
  static watcher = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        target.plot.near = isIntersecting;
        if (isIntersecting) target.plot.draw();
      }
    },
    { rootMargin: "400px" },
  );

  constructor(chart) {
    this.chart = chart;
    this.stale = true;
    this.zoom = Zoom.of(chart);
    this.zoom.plots.push(this);
    this.area = Object.assign(element("div.plot"), { plot: this, role: "img" });
    this.area.ariaLabel = chart.title || chart.yLabel;
    this.readout = Object.assign(element("div.readout"), { hidden: true });
    this.selection = Object.assign(element("div.selection"), { hidden: true });
    this.tools = Object.assign(this.zoomTools(), { hidden: true });
    const xTitle = chart.axis === "time" ? timeTitle(chart) : chart.xLabel;
    this.node = element(
      "div",
      element("div.axis-titles", element("span", chart.yLabel), element("span", chart.rightLabel)),
      element(chart.rightLabel ? "div.frame.two-axes" : "div.frame", this.area, this.selection, this.readout, this.tools),
      xTitle !== chart.title && element("div.x-title", xTitle),
    );
    this.zoomOnDrag();
    Plot.all.push(this);
    Plot.watcher.observe(this.area);
  }

  redraw() {
    this.stale = true;
    if (this.near) this.draw();
  }

  draw() {
    if (this.graph && this.graph.width_ !== this.area.clientWidth) this.graph.resize();
    if (!this.stale) return;
    this.stale = false;
    unpack(this.chart);
    const { chart } = this;
    const visibility = chart.series.map((one) => !one.hidden);
    const view = { dateWindow: this.zoom.range ?? this.fullRange(), visibility };
    this.tools.hidden = !this.zoom.range;
    if (this.graph) return this.graph.updateOptions(view);
    chart.logarithmic &&= !chart.series.some((one) => one.values.some((value) => value <= 0));
    // Stacked steps would be drawn as a ramp across a gap, so there they have no height.
    const height = (value) => (this.stepped() ? value || 0 : value);
    const rows = chart.x.map((x, n) => [this.position(x), ...chart.series.map((one) => height(one.values[n]))]);
    if (this.stepped()) rows.push([this.fullRange()[1], ...rows.at(-1).slice(1)]); // The last step needs an end.
    this.graph = new Dygraph(this.area, rows, { ...this.options(), ...view });
  }

  /** On a time axis, milliseconds by the chart's own clock. */
  position(x) {
    return this.chart.axis === "time" ? (x + this.chart.utcOffset) * 1000 : x;
  }

  stepped() {
    return this.chart.stacked && !this.chart.categories;
  }

  fullRange() {
    const { categories, span, logarithmicX } = this.chart;
    if (categories) return [-0.5, categories.length - 0.5];
    const [first, last] = span.map((x) => this.position(x));
    if (this.chart.axis === "time") {
      if (first === last) return [first - DAY, last + DAY];
      return [first, this.stepped() ? last + (last - first) / (this.chart.x.length - 1) : last];
    }
    // A margin keeps the points at both ends whole.
    if (logarithmicX) return [-1, 1].map((side, n) => span[n] * Math.max(2, last / first) ** (0.04 * side));
    const margin = 0.025 * (last - first) || 1;
    return [first - margin, last + margin];
  }

  options() {
    const { chart } = this;
    const sparse = chart.x.length <= 40;
    const dense = chart.x.length > 600;
    const alone = (one) => one.values.filter(Number.isFinite).length === 1;
    const columns = chart.categories ? chart.series.filter((one) => !one.right) : [];
    const style = (one) => ({
      color: dense && one.style === "line" && !chart.stacked ? translucent(one.colour) : one.colour,
      axis: one.right ? "y2" : "y",
      strokeWidth: one.style === "points" || chart.stacked ? 0 : one.style === "reference" || dense ? 1 : 1.75,
      strokePattern: one.style === "dashed" && chart.x.length < 5000 ? [6, 4] : null,
      stepPlot: one.style === "steps" || this.stepped(),
      drawPoints: one.style === "points" || (sparse && one.style === "line" && !chart.stacked),
      pointSize: alone(one) ? 5 : dense ? 1.25 : one.style === "points" ? 3 : 2,
      fillGraph: one.style === "reference" || chart.stacked,
      ...(columns.includes(one) && {
        plotter: chart.stacked ? columnPlotter(0, 1) : columnPlotter(columns.indexOf(one), columns.length),
      }),
    });
    const yAxis = (logscale) => ({
      logscale,
      axisLabelWidth: 42,
      pixelsPerLabel: 26,
      axisLabelFormatter: numberLabel,
      ...(logscale && { ticker: logarithmicTicks }),
    });
    const filled = columns.length > 0 || chart.stacked || chart.series.some((one) => one.style === "reference");
    const fromZero = filled && !chart.logarithmic;
    return {
      labels: ["x", ...chart.series.map((_, n) => `s${n}`)],
      series: Object.fromEntries(chart.series.map((one, n) => [`s${n}`, style(one)])),
      axes: { x: this.xAxis(), y: yAxis(chart.logarithmic), y2: { ...yAxis(false), independentTicks: true } },
      includeZero: fromZero,
      stackedGraph: chart.stacked,
      stackedGraphNaNFill: "none",
      fillAlpha: chart.stacked ? 0.85 : 0.35,
      yRangePad: fromZero ? null : 8,
      rightGap: 14,
      gridLineColor: "#d4d9de",
      axisLineColor: REFERENCE_GREY,
      axisLabelFontSize: 11,
      legend: "never",
      interactionModel: {}, // Its own would keep a finger from scrolling the page.
      highlightCircleSize: chart.categories ? 0 : 3,
      highlightCallback: (event, x, points, row) => this.showValues(Math.min(row, chart.x.length - 1)),
      unhighlightCallback: () => (this.readout.hidden = true),
      drawCallback: (graph) => chart.categories && this.nameCategories(graph),
    };
  }

  xAxis() {
    const { chart } = this;
    const axis = { drawGrid: false, pixelsPerLabel: this.area.clientWidth > 700 ? 70 : 46, axisLabelWidth: 2 };
    if (chart.axis === "time") return { ...axis, ticker: timeTicks };
    if (chart.categories) {
      const width = 12 + 7 * chart.categories.reduce((most, name) => Math.max(most, name.length), 0);
      const ticker = (low, high, pixels) => {
        const every = Math.ceil((width * (high - low)) / pixels);
        return chart.x.filter((n) => n % every === 0).map((n) => ({ v: n, label: String(n) }));
      };
      return { ...axis, ticker };
    }
    const whole = chart.x.every(Number.isInteger);
    const linear = (...given) => Dygraph.numericLinearTicks(...given).filter(({ v }) => !whole || Number.isInteger(v));
    return {
      ...axis,
      logscale: chart.logarithmicX,
      ticker: chart.logarithmicX ? logarithmicTicks : linear,
      axisLabelFormatter: numberLabel,
    };
  }

  /** The ticks were given their categories' numbers. */
  nameCategories(graph) {
    for (const label of graph.graphDiv.querySelectorAll(".dygraph-axis-label-x")) {
      label.textContent = this.chart.categories[Number(label.textContent)];
    }
  }

  showValues(row) {
    const { chart } = this;
    const x = this.position(chart.x[row]);
    const time = () => new Date(x).toISOString().slice(0, 19).replace("T", " ").replace(/:00$/, "");
    const line = (one) => element("div", element("b", formatNumber(one.values[row])), swatch(chart, one), one.name);
    this.readout.replaceChildren(
      element("div", chart.categories?.[row] ?? (chart.axis === "time" ? time() : formatNumber(x, 6))),
      ...chart.series.filter((one) => !one.hidden).map(line),
    );
    const onLeft = this.graph.toDomXCoord(x) > this.area.clientWidth / 2;
    Object.assign(this.readout.style, { left: onLeft ? "56px" : "", right: onLeft ? "" : "14px" });
    this.readout.hidden = false;
  }

  /** Shows what now lies between two pixels, kept within the data. */
  zoomTo(left, right) {
    const [first, last] = this.fullRange();
    const [low, high] = [left, right].map((pixel) => this.graph.toDataXCoord(pixel));
    const shift = this.chart.logarithmicX ? 0 : Math.max(first - low, 0) + Math.min(last - high, 0);
    const range = [Math.max(low + shift, first), Math.min(high + shift, last)];
    if (high - low >= last - first) this.zoom.set(null);
    else if (range[1] - range[0] > (last - first) / this.chart.x.length) this.zoom.set(range);
  }

  zoomTools() {
    const move = (from, to) => () => {
      const { x, w } = this.graph.getArea();
      this.zoomTo(x + from * w, x + to * w);
    };
    return element(
      "div.tools",
      button("‹", "Move left", move(-0.5, 0.5)),
      button("›", "Move right", move(0.5, 1.5)),
      button("−", "Zoom out", move(-0.5, 1.5)),
      button("Reset", "Show everything", () => this.zoom.set(null)),
    );
  }

  /** With a mouse or a finger. The browser keeps upward and downward strokes for scrolling, and cancels ours. */
  zoomOnDrag() {
    const { area, selection } = this;
    let start = null;
    const pixel = (event) => Math.min(Math.max(event.clientX - area.getBoundingClientRect().left, 0), area.clientWidth);
    const ends = (event) => [start, pixel(event)].sort((a, b) => a - b);
    area.onpointerdown = (event) => (start = event.button === 0 && event.isPrimary ? pixel(event) : null);
    area.onpointermove = (event) => {
      if (start === null) return;
      const [left, right] = ends(event);
      Object.assign(selection.style, { left: `${left}px`, width: `${right - left}px` });
      selection.hidden = right - left < 8;
      if (!selection.hidden) area.setPointerCapture(event.pointerId);
    };
    area.onpointercancel = () => ([start, selection.hidden] = [null, true]);
    area.onpointerup = (event) => {
      if (!selection.hidden) this.zoomTo(...ends(event));
      area.onpointercancel();
    };
    area.ondblclick = () => this.zoom.set(null);
  }
}
