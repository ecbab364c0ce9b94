// Grouped bars. Named things get rows, whose labels fit any screen; a sequence, such as hours or months, gets columns.

function suitsColumns(chart) {
  const { categories } = chart;
  if (chart.logarithmic || chart.stacked || chart.series.some((series) => series.right)) return true;
  if (categories.length >= 7 && categories.every((name) => name.length <= 3)) return true;
  return categories.length >= 12 && categories.every((name) => name.length <= 10 && /\d/.test(name));
}

class BarRows {
  constructor(chart) {
    this.chart = chart;
    this.bars = element("div.bars");
    this.node = element("div", this.bars, element("div.x-title", chart.yLabel));
    this.redraw();
  }

  redraw() {
    const shown = this.chart.series.filter((series) => !series.hidden);
    const values = shown.flatMap((series) => series.values).filter(Number.isFinite);
    const low = values.reduce((a, b) => Math.min(a, b), 0);
    const high = values.reduce((a, b) => Math.max(a, b), 0);
    const percent = (length) => `${(100 * length) / (high - low || 1)}%`;
    const track = (series, value) => {
      const bar = element("div.bar");
      const label = element("span.value", formatNumber(value, 3));
      const known = Number.isFinite(value) ? value : 0;
      Object.assign(bar.style, { left: percent(Math.min(known, 0) - low), width: percent(Math.abs(known)) });
      bar.style.background = series.colour;
      label.style.left = percent(Math.max(known, 0) - low);
      return Object.assign(element("div.track", Number.isFinite(value) && bar, label), { title: series.name });
    };
    this.bars.replaceChildren();
    this.chart.categories.forEach((name, n) => {
      this.bars.append(element("div.category", name), element("div", ...shown.map((one) => track(one, one.values[n]))));
    });
  }
}

/** A dygraphs plotter, for the series that has place `place` of `places` in each group. */
function columnPlotter(place, places) {
  return ({ dygraph, drawingContext, points, color }) => {
    const group = 0.8 * (dygraph.toDomXCoord(1) - dygraph.toDomXCoord(0));
    const base = dygraph.toDomYCoord(Math.max(0, dygraph.yAxisRange()[0]));
    drawingContext.fillStyle = color;
    for (const { canvasx, canvasy, yval, yval_stacked: top } of points) {
      if (!Number.isFinite(yval)) continue;
      const bottom = top === undefined ? base : dygraph.toDomYCoord(top - yval);
      drawingContext.fillRect(canvasx + group * (place / places - 0.5), canvasy, group / places, bottom - canvasy);
    }
  };
}
