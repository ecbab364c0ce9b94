// Saving a figure's data or picture.

function save(name, extension, blob) {
  const link = element("a");
  const words = name.match(/[\p{L}\p{N}]+/gu) ?? ["export"];
  link.download = `${words.join("_").slice(0, 80)}.${extension}`;
  link.href = URL.createObjectURL(blob);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function saveCsv(name, text) {
  save(name, "csv", new Blob([text], { type: "text/csv" }));
}

/** In the form of to_csv in chart.cpp. The cells of text come ready for a spreadsheet. */
function figureCsv(figure) {
  const lines = ["panel,series,x,value,unit"];
  for (const chart of figure.panels) {
    unpack(chart);
    const time = (x) => new Date(x * 1000).toISOString().slice(0, 19) + "Z";
    const cells = chart.csvCategories ?? (chart.axis === "time" ? chart.x.map(time) : chart.x);
    for (const { csvNames, csvUnit, values } of chart.series) {
      cells.forEach((x, n) => lines.push([csvNames, x, Number.isNaN(values[n]) ? "" : values[n], csvUnit].join()));
    }
  }
  return lines.join("\n") + "\n";
}

/** Paints a part of the page as it now stands, less its buttons: backgrounds, canvases and words. */
function picture(root) {
  const margin = 16;
  const bounds = root.getBoundingClientRect();
  const scale = Math.min(2, 16000 / (bounds.height + 2 * margin)); // Browsers refuse a taller canvas.
  const canvas = element("canvas");
  canvas.width = scale * (bounds.width + 2 * margin);
  canvas.height = scale * (bounds.height + 2 * margin);
  const pen = canvas.getContext("2d");
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(scale, scale);
  pen.translate(margin - bounds.left, margin - bounds.top);

  const paintWords = (text, style) => {
    pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    pen.fillStyle = style.color;
    const range = document.createRange();
    for (const word of text.data.matchAll(/[^\s-]+-?|-/g)) {
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      const { left, top } = range.getBoundingClientRect();
      pen.fillText(word[0], left, top + pen.measureText(word[0]).fontBoundingBoxAscent);
    }
  };
  const paint = (node) => {
    const style = getComputedStyle(node);
    if (style.display === "none" || node.matches(".tools, .readout, [aria-pressed=false]")) return;
    const { left, top, width, height } = node.getBoundingClientRect();
    pen.fillStyle = style.backgroundColor;
    pen.fillRect(left, top, width, height);
    if (node instanceof HTMLCanvasElement) pen.drawImage(node, left, top, width, height);
    for (const child of node.childNodes) child instanceof Text ? paintWords(child, style) : paint(child);
  };
  paint(root);
  return canvas;
}
