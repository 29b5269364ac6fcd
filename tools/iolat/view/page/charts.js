// Histograms on shared axes, and percentile curves laid over one another.

const percentWords = (part) =>
  part && part < 1e-5 ? part.toExponential(0) : `${+(100 * part).toPrecision(2)}%`;

// What the histograms of these series share.
function histogramAxes(list) {
  const ends = list.flatMap(({ edges }) => [
    drawnRange(edges[0], edges[1])[0],
    drawnRange(edges.at(-2), edges.at(-1))[1],
  ]);
  return {
    range: latencyRange(ends),
    tallest: most(list.map(({ counts, count }) => most(counts) / count)),
    rarest: 1 / most(list.map(({ count }) => count)),
  };
}

function shareAxis(plot, { tallest, rarest }) {
  if (!view.logCounts) {
    const y = linearScale(0, tallest, plot.bottom, plot.top);
    plot.yAxis(evenTicks(0, tallest, roundStep(tallest / 5)), y, percentWords);
    return y;
  }
  const y = logScale(rarest / 2, 1, plot.bottom, plot.top);
  const decades = -Math.log10(rarest);
  const ticks = evenTicks(0, decades, Math.max(1, Math.ceil(decades / 4)));
  plot.yAxis(ticks.map((power) => 10 ** -power), y, percentWords);
  return y;
}

function histogram(series, axes, colour, width, height) {
  const plot = new Plot(`Histogram of ${sidedName(series)}`, width, height);
  const x = logScale(...axes.range, plot.left, plot.right);
  const y = shareAxis(plot, axes);
  plot.xAxis(logTicks(...axes.range, plot.labelsAcross), x, roundDuration);

  let running = 0;
  const bars = series.counts.map((count, row) => {
    const [low, high] = series.edges.slice(row, row + 2);
    const [left, right] = drawnRange(low, high).map(x);
    const top = Math.min(y(count / series.count), plot.bottom - 2);
    const upToHere = (running += count);
    const spots = () => [{
      y: top,
      outline: box(left, plot.top, right, plot.bottom),
      lines: [
        exactRange(low, high),
        `${operations(count)}, ${share(count, series.count)}`,
        `${share(upToHere, series.count)} up to here`,
      ],
    }];
    const gap = right - left > 4 ? 0.4 : 0;
    return count && { left, right, spots, d: box(left + gap, top, right - gap, plot.bottom) };
  }).filter(Boolean);
  const d = bars.map((bar) => bar.d).join("");
  plot.add("path", { class: "bar", style: `fill: var(--${colour})`, d });
  if (threshold()) {
    plot.add("path", { class: "threshold", d: `M${x(threshold())} ${plot.top}V${plot.bottom}` });
  }
  return plot.finish(bars);
}

// Of those that have one. Each is captioned by about(series).
function histogramFigures(list, about) {
  const drawn = list.filter(({ counts }) => counts.length);
  const axes = histogramAxes(drawn);
  const one = (series) =>
    figure(about(series), 150, (...size) => histogram(series, axes, `line-${series.run}`, ...size));
  return drawn.length > 0 && html("div", { class: "columns histograms" }, drawn.map(one));
}

function logCountsSwitch(id) {
  const input = html("input", { type: "checkbox", id });
  input.checked = view.logCounts;
  input.addEventListener("change", () => change({ logCounts: input.checked }));
  return html("label", { class: "control" }, input, " logarithmic shares");
}

// Each step of 1 along this axis leaves a tenth as many operations beyond it.
const nines = (percent) => 2 - Math.log10(100 - percent);

// A line is {series, name, colour}.
function percentileChart(lines, width, height) {
  const plot = new Plot("Latency by percentile", width, height);
  if (!lines.length) return plot.finish([]);
  const stops = report.stops.slice(0, most(lines.map(({ series }) => series.curve.length)));
  const reach = Math.max(1, nines(stops.at(-1)));
  const scale = linearScale(0, reach, plot.left, plot.right);
  const x = (percent) => scale(nines(percent));
  const decades = evenTicks(1, reach + 1e-3, Math.ceil((reach * 1.2) / plot.labelsAcross));
  const ticks = decades.map((tick) => +(100 - 10 ** (2 - tick)).toFixed(Math.max(0, tick - 2)));
  if (x(ticks[0]) - x(50) > 30) ticks.unshift(50);
  plot.xAxis(ticks, x, (tick) => `p${tick}`);
  const y = plot.latencyAxis(latencyRange(lines.flatMap(({ series }) => series.curve)));

  for (const { series, colour } of [...lines].reverse()) {
    const points = series.curve.map((ns, stop) => [x(stops[stop]), y(ns)]);
    const style = `--colour: var(--${colour})`;
    const trace = (kind, part) =>
      part.length && plot.add("path", { class: `curve ${kind}`, style, d: `M${part.join("L")}` });
    trace(isDevice(series) ? "dashed" : "", points.slice(0, series.firm));
    trace("sparse", points.slice(Math.max(0, series.firm - 1)));
    plot.add("circle", { style, cx: points.at(-1)[0], cy: points.at(-1)[1], r: 2.5 });
  }
  return plot.finish(stops.map((percent, stop) => {
    const value = ({ series, name }) =>
      `${duration(series.curve[stop])}  ${name}${stop < series.firm ? "" : " (too few to trust)"}`;
    const spots = () => {
      const known = lines.filter(({ series }) => stop < series.curve.length);
      known.sort((a, b) => b.series.curve[stop] - a.series.curve[stop]);
      const outline = `M${x(percent)} ${plot.top}V${plot.bottom}`;
      return [{ y: plot.top, outline, lines: [`p${percent}`, ...known.map(value)] }];
    };
    return { left: x(percent), right: x(percent), spots };
  }));
}

function percentileFigure(lines, height) {
  const entry = ({ series, name, colour }) =>
    swatch(colour, name, isDevice(series) ? "dashed" : "line");
  const sparse = swatch("soft", "under 10 operations lie beyond", "sparse");
  const draw = (...size) => percentileChart(lines, ...size);
  return figure(null, height, draw, key(lines.map(entry), sparse));
}
