// Heat maps on one time axis and one latency axis, under a strip of what happened when.

const HEAT_SHARES = ["under 0.01%", "0.01%", "0.1%", "1%", "10%", "30% and up"];
const HEAT_LIMITS = [0.0001, 0.001, 0.01, 0.1, 0.3];
const MARK_KINDS = { stall: "stall", pause: "iolat paused", slow: "one of the slowest" };

// format/page_heat.c describes the text.
function unpackHeat(text) {
  let at = 0;
  const next = () => {
    let number = 0;
    for (let worth = 1, digit = 32; digit >= 32; worth *= 32) {
      digit = text.charCodeAt(at++) - 63;
      number += (digit & 31) * worth;
    }
    return number;
  };
  const columns = [];
  while (at < text.length) {
    const [start, length, errors, max, isBound, first, rows] = Array.from({ length: 7 }, next);
    const counts = [];
    let total = 0;
    while (counts.length < rows) total += counts[counts.push(next()) - 1];
    columns.push({ start, length, errors, max, isBound, first, counts, total });
  }
  return columns;
}

const columnsOf = (series) => (series.columns ??= unpackHeat(series.heat));
const bucketEdges = (bucket) => [report.heatEdges[bucket], report.heatEdges[bucket + 1] ?? null];

// The slow operations and the pauses that have a place on the axis. Each gets an id and a start.
const marks = report.runs.flatMap(({ started, slowest, unlisted, unfinished, pauses }, run) => {
  const describe = (each, kind, words) =>
    Object.assign(each, { run, kind, words, start: each.start ?? between(started, each.time) });
  const operation = (isUnfinished) => (each) => {
    const words = `${each.latency} ${nameOf(each)}${isUnfinished ? ", unfinished" : ""}`;
    return describe(each, each.stall ? "stall" : "slow", words);
  };
  const all = [
    ...unfinished.map(operation(true)),
    ...slowest.map(operation(false)),
    ...unlisted.map((each) =>
      describe(each, "stall", `${each.latency} ${nameOf(each)}, somewhere in this time`)),
    ...pauses.map((each) => describe(each, "pause", `iolat paused for ${each.latency}`)),
  ];
  const placed = all.filter(({ start, length }) => start >= 0 && length >= 0);
  return placed.map((each, index) => Object.assign(each, { id: `mark-${run}-${index}` }));
});

const marksOf = (run) => marks.filter((mark) => mark.run === run);
const isBand = (mark) => mark.kind !== "slow";

function drawBands(plot, place, run) {
  const band = (mark) => box(place(mark)[0], plot.top, place(mark)[1], plot.bottom);
  for (const kind of ["stall", "pause"]) {
    const d = marksOf(run).filter((mark) => mark.kind === kind).map(band).join("");
    if (d) plot.add("path", { class: `band ${kind}`, d });
  }
  const chosen = plot.add("path", { class: "chosen" });
  chosen.update = () =>
    chosen.setAttribute("d", view.chosenMark?.run === run ? band(view.chosenMark) : "");
  chosen.update();
}

function heatSpots(column, run, cell, wholeColumn) {
  const overlaps = ({ start, length }) =>
    start < column.start + column.length && start + length > column.start;
  const about = [
    column.total && `slowest: ${column.isBound ? "at most " : ""}${duration(column.max)}`,
    column.errors && `${whole(column.errors)} failed`,
    ...marksOf(run).filter(isBand).filter(overlaps).slice(0, 3).map(({ kind, words }) =>
      kind === "stall" ? `stall: ${words}` : words),
  ];
  const spot = (edges, ...lines) => ({
    y: (edges[1] + edges[3]) / 2,
    outline: box(...edges),
    lines: [spanWords(column), ...lines, ...about],
  });
  const spots = column.counts.flatMap((count, offset) => {
    const bucket = column.first + offset;
    const amount = `${whole(count)} of ${operations(column.total)}`;
    return count ? spot(cell(bucket), exactRange(...bucketEdges(bucket)), amount) : [];
  });
  return spots.length ? spots : [spot(wholeColumn, "no operation completed")];
}

// Neighbouring buckets of one shade, which are drawn as one box.
function shadedRuns({ counts, first, total }) {
  const runs = [];
  counts.forEach((count, offset) => {
    if (!count) return;
    let shade = 0;
    while (count / total >= HEAT_LIMITS[shade]) shade++;
    const [bucket, last] = [first + offset, runs.at(-1)];
    if (last?.shade === shade && last.to === bucket - 1) last.to = bucket;
    else runs.push({ shade, from: bucket, to: bucket });
  });
  return runs;
}

function heatMap(series, axis, range, width, height) {
  const plot = new Plot(`Heat map of ${sidedName(series)}`, width, height);
  const place = axis.draw(plot);
  drawBands(plot, place, series.run);
  const cells = plot.add("g", { "shape-rendering": "crispEdges" });
  const y = plot.latencyAxis(range);
  // A lone slow operation must not be too thin to see.
  const levels = report.heatEdges.map((_, bucket) => {
    const [bottom, top] = drawnRange(...bucketEdges(bucket)).map(y);
    const extra = Math.max(0, 2.5 - (bottom - top)) / 2;
    return [top - extra, bottom + extra];
  });

  const shades = HEAT_SHARES.map(() => []);
  const failed = [];
  const columns = columnsOf(series).map((column) => {
    const [left, right] = place(column);
    const cell = (bucket) => [left, levels[bucket][0], right, levels[bucket][1]];
    for (const { shade, from, to } of shadedRuns(column)) {
      shades[shade].push(box(left, levels[to][0], right, levels[from][1]));
    }
    if (column.errors) failed.push(box(left, 2, right, plot.top - 2));
    const spots = () => heatSpots(column, series.run, cell, [left, plot.top, right, plot.bottom]);
    return { left, right, spots };
  });
  shades.forEach((boxes, shade) =>
    cells.append(svg("path", { style: `fill: var(--heat-${shade})`, d: boxes.join("") })));
  if (failed.length) plot.add("path", { class: "failed", d: failed.join("") });
  return plot.finish(columns);
}

// The longest stalls and pauses are named, as far as there is room.
function nameMarks(plot, place, list) {
  const taken = [];
  for (const mark of list.filter(isBand).sort((a, b) => b.length - a.length)) {
    const words = mark.kind === "stall" ? `${mark.latency} stall` : `${mark.latency} pause`;
    const half = halfWidth(words);
    const [left, right] = place(mark);
    const x = plot.middleFor(words, (left + right) / 2);
    if (taken.some(([from, to]) => x + half > from && x - half < to)) continue;
    taken.push([x - half, x + half]);
    const tone = mark.kind === "stall" ? "bad" : "";
    plot.add("text", { class: tone, x, y: plot.top - 5, "text-anchor": "middle" }, words);
  }
}

function markStrip(run, axis, width, height) {
  const plot = new Plot("Stalls, pauses and the slowest operations", width, height);
  plot.top = 18;
  const place = axis.draw(plot);
  const list = marksOf(run).sort((a, b) => a.start - b.start);
  const columns = list.map((mark) => {
    const [left, right] = place(mark);
    const outline = box(left, plot.top, right, plot.bottom);
    plot.add("path", { id: mark.id, class: `mark ${mark.kind}`, d: outline });
    const lines = [mark.words, spanWords(mark), ...(mark.details ?? [])];
    return { left, right, mark, spots: () => [{ y: plot.top - 8, outline, lines }] };
  });
  nameMarks(plot, place, list);
  return plot.finish(columns);
}

// Outlines it in every heat map, and moves to its place on the strip.
function showMark(mark) {
  view.chosenMark = mark;
  const holder = document.querySelector(`#marks-${mark.run} .chart`);
  for (const outline of document.querySelectorAll(".chosen")) outline.update();
  holder.draw(holder.clientWidth);
  holder.parentNode.scrollIntoView();
  const { cursor } = holder.firstChild;
  cursor.column = cursor.columns.findIndex((column) => column.mark === mark);
  cursor.node.focus({ preventScroll: true });
  cursor.show();
}

function heatKey(list) {
  const kinds = Object.entries(MARK_KINDS).filter(([kind]) => marks.some((m) => m.kind === kind));
  const shades = HEAT_SHARES.map((words, shade) => swatch(`heat-${shade}`, words));
  return [
    key("share of each interval's operations:", shades),
    key(
      kinds.map(([kind, words]) => swatch(kind, words)),
      list.some(({ errors }) => errors) && swatch("failed", "errors, above a map"),
      threshold() > 0 && swatch("caution", "threshold", "dashed"),
    ),
  ];
}

const heatSeries = () => shownSeries().filter(({ heat }) => heat);

function timelineCard() {
  const list = heatSeries();
  if (!list.length) return null;
  const axis = new TimeAxis([...list.flatMap(columnsOf), ...marks]);
  const ends = list.filter(({ count }) => count).flatMap(({ min, max }) => [min, max]);
  // Intervals have one bucket for all that is under 128 ns, drawn from 64 ns up.
  const range = latencyRange(ends.length ? ends.map((ns) => Math.max(ns, 64)) : [1e3, 1e6]);
  range[1] = Math.max(range[1], 160);
  const strip = (_, run) => {
    const draw = (...size) => markStrip(run, axis, ...size);
    const name = { id: `marks-${run}`, class: "strip" };
    return marksOf(run).length > 0 && fill(figure(sideName(run), 54, draw), name, []);
  };
  const height = list.length > 2 ? 150 : 210;
  const map = (series) =>
    figure(sidedName(series), height, (...size) => heatMap(series, axis, range, ...size));
  return card(
    "Over time",
    soft(
      axisWords(),
      axis.isBroken && " The gaps between runs are cut short.",
      " An operation is counted when it ends.",
    ),
    report.runs.map(strip),
    list.map(map),
    heatKey(list),
  );
}
