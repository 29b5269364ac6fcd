// What the charts share: scales, axes and the tooltip.

const MARGIN = { left: 62, right: 16, top: 10, bottom: 24 };
const tooltip = html("div", { id: "tooltip", role: "tooltip", hidden: "" });

function linearScale(low, high, from, to) {
  const scale = (value) => from + ((value - low) / (high - low || 1)) * (to - from);
  scale.invert = (pixel) => low + ((pixel - from) / (to - from)) * (high - low);
  return scale;
}

function logScale(low, high, from, to) {
  const linear = linearScale(Math.log(low), Math.log(high), from, to);
  const scale = (value) => linear(Math.log(Math.min(Math.max(value, low), high)));
  scale.invert = (pixel) => Math.exp(linear.invert(pixel));
  return scale;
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

function logTicks(low, high, most) {
  if (high < low * 4) return evenTicks(low, high, Math.max(1, roundStep((high - low) / most)));
  const decades = evenTicks(0, Math.log10(high), 1).map((power) => 10 ** power);
  const inside = (tick) => tick >= low && tick <= high;
  const fine = decades.flatMap((decade) => [decade, 2 * decade, 5 * decade]).filter(inside);
  if (fine.length <= most) return fine;
  const coarse = decades.filter(inside);
  return coarse.filter((_, index) => index % Math.ceil(coarse.length / most) === 0);
}

class Plot {
  constructor(title, width, height) {
    this.left = MARGIN.left;
    this.right = Math.max(width, 200) - MARGIN.right;
    this.top = MARGIN.top;
    this.bottom = height - MARGIN.bottom;
    this.labelsAcross = Math.max(2, Math.floor((this.right - this.left) / 64));
    this.node = svg("svg", { height, role: "img", "aria-label": title });
  }

  add(tag, attributes, ...children) {
    return this.node.appendChild(svg(tag, attributes, ...children));
  }

  xAxis(ticks, scale, words) {
    for (const tick of ticks) {
      const x = scale(tick);
      this.add("line", { class: "grid", x1: x, x2: x, y1: this.top, y2: this.bottom + 4 });
      this.add("text", { x, y: this.bottom + 18, "text-anchor": "middle" }, words(tick));
    }
  }

  yAxis(ticks, scale, words) {
    for (const tick of ticks) {
      const y = scale(tick);
      this.add("line", { class: "grid", x1: this.left - 4, x2: this.right, y1: y, y2: y });
      this.add("text", { x: this.left - 8, y: y + 4, "text-anchor": "end" }, words(tick));
    }
  }

  // describe(x, y) gives the lines of a tooltip and the path that outlines their subject, or null.
  onPoint(describe) {
    const cursor = this.add("path", { class: "cursor" });
    const show = (event) => {
      const box = this.node.getBoundingClientRect();
      const x = event.clientX - box.left;
      const inside = event.type !== "pointerleave" && x >= this.left && x <= this.right;
      const found = inside ? describe(x, event.clientY - box.top) : null;
      tooltip.hidden = !found;
      cursor.setAttribute("d", found?.outline ?? "");
      if (!found) return;
      tooltip.textContent = found.lines.join("\n");
      const room = document.documentElement.clientWidth - tooltip.offsetWidth - 8;
      const above = event.clientY - tooltip.offsetHeight - 12;
      tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 12, room))}px`;
      tooltip.style.top = `${above < 0 ? event.clientY + 20 : above}px`;
    };
    for (const type of ["pointermove", "pointerdown", "pointerleave"]) {
      this.node.addEventListener(type, show);
    }
  }
}

function box(left, top, right, bottom) {
  const [x0, y0, x1, y1] = [left, top, right, bottom].map((pixel) => +pixel.toFixed(1));
  return `M${x0} ${y0}H${x1}V${y1}H${x0}z`;
}
