// The three charts of a series.

const HEAT_SHARES = ["under 0.01%", "0.01%", "0.1%", "1%", "10%", "30% and up"];
const HEAT_LIMITS = [0.0001, 0.001, 0.01, 0.1, 0.3];
const CLOCK_STEPS = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];

// A logarithmic axis has no zero and no infinity, so an open range is drawn one doubling wide.
const drawnRange = (low, high) => [low || (high ?? 2) / 2, high ?? (low || 1) * 2];

function countWords(count) {
  return count.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 1 });
}

function countAxis(plot, tallest, logarithmic) {
  if (logarithmic) {
    const y = logScale(0.5, Math.max(tallest, 2), plot.bottom, plot.top);
    plot.yAxis(logTicks(1, tallest, 6), y, countWords);
    return y;
  }
  const y = linearScale(0, tallest, plot.bottom, plot.top);
  plot.yAxis(evenTicks(0, tallest, Math.max(1, roundStep(tallest / 5))), y, countWords);
  return y;
}

function histogram(series, width, logarithmic) {
  const plot = new Plot("Histogram of latencies", width, 230);
  const edges = series.rows.map(([low, high]) => drawnRange(low, high));
  const [lowest, highest] = [edges[0][0] / 1.2, edges.at(-1)[1] * 1.2];
  const x = logScale(lowest, highest, plot.left, plot.right);
  const y = countAxis(plot, Math.max(...series.rows.map((row) => row[2])), logarithmic);
  plot.xAxis(logTicks(lowest, highest, plot.labelsAcross), x, duration);

  let running = 0;
  const bars = series.rows.map(([low, high, count], index) => {
    const [left, right] = edges[index].map(x);
    const top = Math.min(y(count), plot.bottom - 2);
    const d = box(left + 0.4, top, right - 0.4, plot.bottom);
    if (count) plot.add("path", { class: "bar", d });
    running += count;
    const lines = [
      exactRange(low, high),
      `${operations(count)}, ${share(count, series.count)}`,
      `${share(running, series.count)} up to here`,
    ];
    return { left, right, lines, outline: box(left, plot.top, right, plot.bottom) };
  });
  plot.onPoint((pixel) => bars.find((bar) => pixel >= bar.left && pixel < bar.right));
  return plot.node;
}

// Each step along the axis leaves a tenth as many operations beyond it.
function percentileCurve(series, width) {
  const plot = new Plot("Latency by percentile", width, 230);
  const { count, curve } = series;
  const nines = (running) => Math.log10(count / Math.max(count - running, 0.5));
  const latency = ([, high]) => Math.min((high ?? Infinity) - 1, series.max);
  const [lowest, highest] = [Math.max(series.min, 1) / 1.1, Math.max(series.max, 1) * 1.1];
  const x = linearScale(0, nines(count), plot.left, plot.right);
  const y = logScale(lowest, highest, plot.bottom, plot.top);
  const step = Math.ceil(nines(count) / plot.labelsAcross);
  const name = (tick) => `p${(100 - 10 ** (2 - tick)).toFixed(Math.max(0, tick - 2))}`;
  plot.xAxis(evenTicks(0, nines(count), step), x, name);
  plot.yAxis(logTicks(lowest, highest, 6), y, duration);

  // The line is dashed where fewer than 10 operations lie beyond it.
  const sparseFrom = Math.max(plot.left, x(nines(count - 10)));
  const steps = curve.map((point) => [x(nines(point[2])), y(latency(point))]);
  const split = steps.findIndex(([right]) => right >= sparseFrom);
  const trace = (part) => part.map(([right, level]) => `V${level}H${right}`).join("");
  const joint = [sparseFrom, steps[split][1]];
  const solid = trace([...steps.slice(0, split), joint]);
  plot.add("path", { class: "curve", d: `M${plot.left} ${y(series.min)}${solid}` });
  plot.add("path", { class: "curve sparse", d: `M${joint}${trace(steps.slice(split))}` });

  plot.onPoint((pixel) => {
    const index = steps.findIndex(([right]) => right >= pixel - 0.5);
    const [low, high, running] = curve.at(index);
    return {
      lines: [
        exactRange(low, high),
        `${share(running, count)} up to here`,
        `${operations(count - running)} slower`,
      ],
      outline: `M${pixel} ${plot.bottom}V${steps.at(index)[1]}H${plot.left}`,
    };
  });
  return plot.node;
}

function timeStep(leastNs) {
  const seconds = leastNs / 1e9;
  if (seconds <= 10) return roundStep(leastNs);
  const step = CLOCK_STEPS.find((candidate) => candidate >= seconds);
  return 1e9 * (step ?? 86400 * roundStep(Math.max(1, seconds / 86400)));
}

function heatColumns(series) {
  return series.heat.map(([start, length, errors, max, first, counts]) => {
    const total = counts.reduce((sum, count) => sum + count, 0);
    return { start, length, errors, max, first, counts, total };
  });
}

// Runs that are hours apart would be slivers, so a long gap between columns is drawn short. Gives
// each column its place on that axis, and returns the first column of each unbroken stretch.
function closeGaps(columns) {
  const longestGap = columns.reduce((sum, column) => sum + column.length, 0) / columns.length;
  const stretches = [];
  let skipped = 0;
  let reached = -Infinity;
  for (const column of [...columns].sort((a, b) => a.start - b.start)) {
    if (column.start - reached > longestGap) {
      if (stretches.length) skipped += column.start - reached - longestGap / 2;
      stretches.push(column);
    }
    column.place = column.start - skipped;
    reached = Math.max(reached, column.start + column.length);
  }
  return stretches;
}

// Returns the scale from places to pixels.
function timeAxis(plot, columns) {
  const stretches = closeGaps(columns);
  const start = stretches[0].place;
  const end = Math.max(start + 1, ...columns.map((column) => column.place + column.length));
  const x = linearScale(start, end, plot.left, plot.right);
  const step = timeStep(((end - start) / plot.labelsAcross) * 1.2);
  if (stretches.length === 1) {
    plot.xAxis(evenTicks(start - step / 50, end, step), x, (tick) => sinceStart(tick, step));
    return x;
  }
  const labelled = [stretches[0]];
  for (const column of stretches) {
    if (x(column.place) - x(labelled.at(-1).place) >= 80) labelled.push(column);
  }
  plot.xAxis(labelled, (column) => x(column.place), (column) => sinceStart(column.start, 1e9));
  return x;
}

function describeCell(column, bucket, edges) {
  const step = Math.min(column.length / 10, 1e9) || 1;
  const count = column.counts[bucket - column.first] ?? 0;
  const lines = [
    `${sinceStart(column.start, step)} to ${sinceStart(column.start + column.length, step)}`,
    exactRange(edges[bucket], edges[bucket + 1] ?? null),
    `${whole(count)} of ${operations(column.total)}`,
  ];
  if (column.total) lines.push(`slowest in the interval: ${duration(column.max)}`);
  if (column.errors) lines.push(`${whole(column.errors)} failed`);
  return lines;
}

function heatMap(series, width, edges) {
  const plot = new Plot("Latency over time", width, 240);
  const columns = heatColumns(series);
  const used = columns.filter((column) => column.total);
  const first = Math.max(0, Math.min(edges.length - 1, ...used.map((each) => each.first)) - 1);
  const ends = used.map((column) => column.first + column.counts.length);
  const last = Math.min(edges.length - 1, Math.max(first, ...ends));
  const band = (bucket) => drawnRange(edges[bucket], edges[bucket + 1] ?? null);
  const x = timeAxis(plot, columns);
  const y = logScale(band(first)[0], band(last)[1], plot.bottom, plot.top);
  plot.yAxis(logTicks(band(first)[0], band(last)[1], 6), y, duration);

  const cell = (column, bucket) =>
    box(column.left, y(band(bucket)[1]), column.right, y(band(bucket)[0]));
  const shades = HEAT_SHARES.map(() => []);
  for (const column of columns) {
    column.left = x(column.place);
    column.right = Math.max(x(column.place + column.length), column.left + 2);
    column.counts.forEach((count, offset) => {
      const shade = HEAT_LIMITS.filter((limit) => count / column.total >= limit).length;
      if (count) shades[shade].push(cell(column, column.first + offset));
    });
    if (column.errors) {
      plot.add("path", { class: "failed", d: box(column.left, 2, column.right, plot.top - 2) });
    }
  }
  shades.forEach((cells, shade) => {
    const style = `fill: var(--heat-${shade})`;
    plot.add("path", { style, "shape-rendering": "crispEdges", d: cells.join("") });
  });

  plot.onPoint((pixelX, pixelY) => {
    const column = columns.findLast((each) => pixelX >= each.left && pixelX <= each.right);
    const latency = y.invert(Math.min(Math.max(pixelY, plot.top + 0.1), plot.bottom - 0.1));
    const bucket = edges.findLastIndex((edge) => edge <= latency);
    return column && { lines: describeCell(column, bucket, edges), outline: cell(column, bucket) };
  });
  return plot.node;
}

const swatch = (colour, words) =>
  html("span", {}, html("i", { style: `background: var(--${colour})` }), words);

function heatKey(series) {
  const failed = series.heat.some(([, , errors]) => errors) ? swatch("bad", "errors") : null;
  const shades = HEAT_SHARES.map((words, shade) => swatch(`heat-${shade}`, words));
  return html("div", { class: "key soft" }, "share of the interval:", shades, failed);
}
