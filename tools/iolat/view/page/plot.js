// What the charts share: scales and axes.

const MARGIN = { left: 54, right: 24, top: 10, bottom: 22 };

function linearScale(low, high, from, to) {
  return (value) => from + ((value - low) / (high - low || 1)) * (to - from);
}

function logScale(low, high, from, to) {
  const linear = linearScale(Math.log(low), Math.log(high), from, to);
  return (value) => linear(Math.log(Math.min(Math.max(value, low), high)));
}

// The first of 1, 2, 5, 10, 20... that is at least this large.
function roundStep(least) {
  const decade = 10 ** Math.floor(Math.log10(least));
  return decade * [1, 2, 5, 10].find((factor) => factor * decade >= least);
}

function evenTicks(low, high, step) {
  const ticks = [];
  for (let n = Math.ceil(low / step); n * step <= high && ticks.length < 50; n++) {
    ticks.push(n * step);
  }
  return ticks;
}

function logTicks(low, high, room) {
  if (high < low * 4) return evenTicks(low, high, Math.max(1, roundStep((high - low) / room)));
  const decades = evenTicks(0, Math.log10(high), 1).map((power) => 10 ** power);
  const inside = (tick) => tick >= low && tick <= high;
  const fine = decades.flatMap((decade) => [decade, 2 * decade, 5 * decade]).filter(inside);
  if (fine.length <= room) return fine;
  const coarse = decades.filter(inside);
  return coarse.filter((_, index) => index % Math.ceil(coarse.length / room) === 0);
}

// A logarithmic axis has no zero and no infinity, so an open range is drawn one doubling wide.
const drawnRange = (low, high) => [low || (high ?? 2) / 2, high ?? (low || 1) * 2];

const halfWidth = (text) => text.length * 3.8;
const least = (list) => list.reduce((a, b) => Math.min(a, b), Infinity);
const most = (list) => list.reduce((a, b) => Math.max(a, b), 0);

// The ends of an axis that holds these latencies and the threshold.
function latencyRange(latencies) {
  const all = threshold() ? [...latencies, threshold()] : latencies;
  return [Math.max(1, least(all)) / 1.3, Math.max(1, most(all)) * 1.3];
}

function box(left, top, right, bottom) {
  const [x0, y0, x1, y1] = [left, top, right, bottom].map((pixel) => Math.round(pixel * 10) / 10);
  return `M${x0} ${y0}H${x1}V${y1}H${x0}z`;
}

class Plot {
  constructor(title, width, height) {
    this.left = MARGIN.left;
    this.right = width - MARGIN.right;
    this.top = MARGIN.top;
    this.bottom = height - MARGIN.bottom;
    this.labelsAcross = Math.max(2, Math.floor((this.right - this.left) / 52));
    // The view box lets it shrink to fit paper of any width.
    const viewBox = `0 0 ${width} ${height}`;
    this.node = svg("svg", { viewBox, role: "application", "aria-label": visible(title) });
  }

  add(tag, attributes, ...children) {
    return this.node.appendChild(svg(tag, attributes, ...children));
  }

  xAxis(ticks, scale, words) {
    for (const tick of ticks) {
      const x = scale(tick);
      this.add("line", { class: "grid", x1: x, x2: x, y1: this.top, y2: this.bottom + 4 });
      const text = words(tick);
      const place = { x: this.middleFor(text, x), y: this.bottom + 17, "text-anchor": "middle" };
      this.add("text", place, text);
    }
  }

  // Paper cuts off what passes the right edge, so a label there is moved in.
  middleFor(text, x) {
    return Math.min(x, this.right + MARGIN.right - halfWidth(text));
  }

  yAxis(ticks, scale, words) {
    for (const tick of ticks) {
      const y = scale(tick);
      this.add("line", { class: "grid", x1: this.left - 4, x2: this.right, y1: y, y2: y });
      this.add("text", { x: this.left - 8, y: y + 4, "text-anchor": "end" }, words(tick));
    }
  }

  // Draws latency upwards, with the threshold, and returns its scale.
  latencyAxis([low, high]) {
    const y = logScale(low, high, this.bottom, this.top);
    this.yAxis(logTicks(low, high, Math.floor((this.bottom - this.top) / 20)), y, roundDuration);
    if (threshold()) {
      const level = y(threshold());
      this.add("path", { class: "threshold", d: `M${this.left} ${level}H${this.right}` });
      const place = { class: "caution", x: this.left + 4, y: level - 4 };
      this.add("text", place, `threshold ${duration(threshold())}`);
    }
    return y;
  }

  // The columns are a Cursor's. Returns the chart.
  finish(columns) {
    if (columns.length) this.node.cursor = new Cursor(this.node, columns);
    return this.node;
  }
}
