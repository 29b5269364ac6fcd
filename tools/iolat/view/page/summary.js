// The table of series, and the two cards that compare them: percentiles and histograms.

const LINE_COLOURS = 8;
const PERCENTILES = ["p50", "p99", "p99.9"];
const SUMMARY_COLUMNS = [...PERCENTILES, "max", "waited", "count", "rate", "MB/s", "mean", "min"];

// The series in the percentile chart, each with its colour. The devices get a share of the room.
const picked = new Map();
const overlay = html("div", {});

function pick(series) {
  const used = new Set(picked.values());
  const free = Array.from({ length: LINE_COLOURS }).findIndex((_, colour) => !used.has(colour));
  picked.set(series, free < 0 ? picked.size % LINE_COLOURS : free);
}

function pickAtFirst() {
  const open = shownSeries().filter(({ curve }) => curve.length);
  const calls = open.filter((series) => !isDevice(series));
  const devices = open.filter(isDevice).slice(0, Math.max(3, LINE_COLOURS - calls.length));
  [...calls.slice(0, LINE_COLOURS - devices.length), ...devices].forEach(pick);
}

function fillOverlay() {
  const line = ([series, colour]) => ({ series, name: nameOf(series), colour: `line-${colour}` });
  overlay.replaceChildren(percentileFigure([...picked].map(line), 300));
}

function nameCell(series) {
  const input = html("input", { type: "checkbox", "aria-label": "in the percentile chart" });
  const paint = () => (input.style.accentColor = `var(--line-${picked.get(series) ?? 0})`);
  input.checked = picked.has(series);
  paint();
  input.addEventListener("change", () => {
    if (!picked.delete(series)) pick(series);
    paint();
    fillOverlay();
    redraw(overlay);
  });
  const notes = [
    series.errors > 0 && html("small", { class: "bad" }, failures(series)),
    lacksHistogram(series) && html("small", { class: "soft" }, "no histogram"),
  ];
  const name = html("span", {}, nameOf(series), notes);
  return html("label", { class: "name" }, series.curve.length > 0 && input, name);
}

function summaryRow(series) {
  const figures = { ...series.figures, count: whole(series.count) };
  const missing = (name) => (PERCENTILES.includes(name) ? TOO_FEW : "-");
  return [nameCell(series), ...SUMMARY_COLUMNS.map((name) => figures[name] ?? missing(name))];
}

function foldButton(total, open, noun) {
  if (total === open) return null;
  const words = view.unfolded ? "Show fewer" : `Show all ${whole(total)} ${noun}`;
  const button = html("button", { id: "fold", "aria-expanded": view.unfolded }, words);
  button.addEventListener("click", () => change({ unfolded: !view.unfolded }));
  return button;
}

function summaryCard() {
  if (!report.series.length) return null;
  const list = shownSeries();
  const columns = SUMMARY_COLUMNS.map((heading) => ({ heading, number: true }));
  const layer = (heading, about, rows) =>
    rows.length > 0 && [
      about && html("h3", {}, about),
      table(heading, [{ heading }, ...columns], rows.map(summaryRow), "summary"),
    ];
  const isTrace = report.series.some(isDevice);
  const isThin = ({ figures }) => PERCENTILES.some((name) => !figures[name]);
  const calls = list.filter((series) => !isDevice(series));
  return card(
    "Summary",
    layer("series", isTrace && "Calls: what programs waited for", calls),
    layer("series", "Devices: what they served, to other programs too", list.filter(isDevice)),
    foldButton(report.series.length, report.series.filter(({ open }) => open).length, "series"),
    list.length > 0 && glossary(
      ...termsOf(list),
      PERCENTILE_TERM,
      list.some(isThin) && [TOO_FEW, MISSING_PERCENTILE],
      ["waited", "All the latencies added up. Operations that overlap each count in full."],
    ),
  );
}

function percentilesCard() {
  if (!shownSeries().some(({ curve }) => curve.length)) return null;
  fillOverlay();
  const layers = new Set(shownSeries().map(isDevice));
  return card(
    layers.size > 1 ? "Percentiles: the call beside the device" : "Percentiles",
    layers.size > 1 && soft("Devices are dashed. A call can take several requests, or none."),
    overlay,
    html("p", { class: "soft control" }, "Tick a series in the summary to add it here."),
  );
}

function histogramsCard() {
  const about = (series) => {
    const words = dotted(series.description, series.figures.elapsed, operations(series.count));
    return [nameOf(series), html("span", {}, ` · ${words}`)];
  };
  const figures = histogramFigures(shownSeries(), about);
  const scale = soft(
    "The share of each series' operations, on the same axes. ",
    threshold() > 0 && "The dashed line is the threshold. ",
    logCountsSwitch("log"),
  );
  return figures && card("Histograms", scale, figures);
}
