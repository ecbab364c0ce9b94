// Ticks and titles of axes. Those of dygraphs leave a narrow chart with a single date.

const [MINUTE, HOUR, DAY] = [6e4, 36e5, 864e5];
const TIME_STEPS = [
  ...[1, 5, 15].map((n) => n * 1000),
  ...[1, 2, 5, 15, 30].map((n) => n * MINUTE),
  ...[1, 2, 3, 6, 12].map((n) => n * HOUR),
  ...[1, 2, 3, 7, 14].map((n) => n * DAY),
];
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

function timeTicks(low, high, pixels, option) {
  const least = ((high - low) * option("pixelsPerLabel")) / Math.max(pixels, 1); // It can be negative.
  const step = TIME_STEPS.find((one) => one >= least);
  const ticks = [];
  if (step) {
    const monday = 4 * DAY;
    for (let v = Math.ceil((low - monday) / step) * step + monday; v <= high; v += step) {
      const date = new Date(v);
      const clock = date.toISOString().slice(11, step < MINUTE ? 19 : 16);
      ticks.push({ v, label: v % DAY ? clock : `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}` });
    }
    return ticks;
  }
  const months = [1, 2, 3, 4, 6, 12, 24, 60].find((n) => n * 30 * DAY >= least) ?? 120;
  for (let month = 0, year = new Date(low).getUTCFullYear(); Date.UTC(year, month) <= high; month += months) {
    const v = Date.UTC(year, month);
    if (v >= low) ticks.push({ v, label: month % 12 ? MONTHS[month % 12] : String(year + month / 12) });
  }
  return ticks;
}

function timeTitle(chart) {
  const minutes = Math.abs(chart.utcOffset) / 60;
  const clock = Math.floor(minutes / 60) + (minutes % 60 ? `:${minutes % 60}` : "");
  const zone = minutes ? `UTC${chart.utcOffset < 0 ? "−" : "+"}${clock}` : "UTC";
  const [first, last] = chart.span.map((x) => new Date((x + chart.utcOffset) * 1000).getUTCFullYear());
  const years = first === last ? first : `${first} to ${last}`;
  return chart.xLabel.includes("(") ? chart.xLabel : `${chart.xLabel || "Time"} (${years}, ${zone})`;
}

/** Ticks at 1, 2 and 5 times the powers of ten, or fewer or more as there is room. */
function logarithmicTicks(low, high, pixels, option, ...rest) {
  const room = Math.max(2, pixels / option("pixelsPerLabel"));
  const decades = Math.log10(high / low);
  if (!(decades > 0.7 && decades < 100)) return Dygraph.numericLinearTicks(low, high, pixels, option, ...rest);
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power += Math.ceil(decades / room)) {
    for (const digit of 3 * decades > room && decades > 2 ? [1] : [1, 2, 5]) ticks.push(digit * 10 ** power);
  }
  return ticks.filter((v) => v >= low && v <= high).map((v) => ({ v, label: formatNumber(v) }));
}

function numberLabel(value) {
  return formatNumber(Math.abs(value) < 1e-12 ? 0 : value, 5); // A tick at zero comes with rounding error.
}
