// A sweep: for each curve, latency against load, and a row a step.

// Each has a place in a step's percentiles.
const SWEEP_LINES = [["p50", 0, "heat-2"], ["p99", 2, "ink"], ["p99.9", 3, "bad"]];

const stepValue = (over, value) => (over === "block_size" ? size(value) : rounded(value));

function stepCells(over, step) {
  const latency = (ns) => (ns === null || !step.value ? "–" : duration(ns));
  const note = step.part ? (step.part === "again" ? "at the end" : "at first") : "";
  return [
    step.value ? stepValue(over, step.value) : "flat out",
    rounded(step.rate),
    megabytes(step.bytes),
    ...SWEEP_LINES.map(([, place]) => latency(step.percentiles[place])),
    ...(step.neighbour ? [megabytes(step.neighbour)] : []),
    step.behind ? "fell behind" : note,
  ];
}

// The curves of one sweep share their axes, which are those of all its steps.
function loadCurve(over, steps, all, width) {
  const plot = new Plot("Latency against load", width, 300);
  const values = all.map((step) => step.value);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const latencies = all.flatMap((step) => step.percentiles.filter((ns) => ns !== null));
  const [low, high] = [Math.max(1, Math.min(...latencies)) / 1.2, Math.max(1, ...latencies) * 1.2];
  const y = logScale(low, high, plot.bottom, plot.top);
  const x =
    over === "rate"
      ? linearScale(0, most, plot.left, plot.right)
      : logScale(least, most, plot.left, plot.right);
  const spacing = Math.ceil(steps.length / plot.labelsAcross);
  const ticks =
    over === "rate"
      ? evenTicks(0, most, roundStep(most / plot.labelsAcross))
      : steps.map((step) => step.value).filter((_, index) => index % spacing === 0);
  plot.xAxis(ticks, x, over === "block_size" ? size : countWords);
  plot.yAxis(logTicks(low, high, 7), y, duration);

  for (const [, place, colour] of SWEEP_LINES) {
    const known = steps.filter((step) => step.percentiles[place] !== null);
    const points = known.map((step) => [x(step.value), y(step.percentiles[place])]);
    const style = `stroke: var(--${colour})`;
    if (points.length) plot.add("path", { class: "curve", style, d: `M${points.join("L")}` });
    for (const [cx, cy] of points) plot.add("circle", { cx, cy, r: 3, fill: `var(--${colour})` });
  }
  plot.onPoint((pixel) => {
    const distance = (step) => Math.abs(x(step.value) - pixel);
    const step = steps.reduce((best, next) => (distance(next) < distance(best) ? next : best));
    const [value, rate, bytes, ...rest] = stepCells(over, step);
    const lines = SWEEP_LINES.map(([name], index) => `${name} ${rest[index]}`);
    lines.unshift(`${memberName(over)} ${value}`, `achieved ${rate}/s, ${bytes} MB/s`);
    return { lines, outline: `M${x(step.value)} ${plot.top}V${plot.bottom}` };
  });
  return plot.node;
}

function sweepCard(over, name) {
  const isPlotted = (step) => step.value && !step.part && step.percentiles[0] !== null;
  const steps = report.steps.filter((step) => step.curve === name);
  const plotted = steps.filter(isPlotted);
  const draw = (width) => loadCurve(over, plotted, report.steps.filter(isPlotted), width);
  const key = SWEEP_LINES.map(([line, , colour]) => swatch(colour, line));
  const across = over === "rate" ? "operations offered a second" : memberName(over);
  const headings = [over === "rate" ? "offered" : memberName(over), "achieved", "MB/s"];
  headings.push(...SWEEP_LINES.map(([line]) => line));
  headings.push(...(steps[0].neighbour ? ["neighbour's MB/s"] : []), "");
  const node = card(
    `Latency against load${name && ` · ${name}`}`,
    plotted.length > 1 ? figure(`By ${across}`, draw, html("div", { class: "key soft" }, key)) : null,
    table(headings, steps.map((step) => stepCells(over, step)), (at) => at < headings.length - 1),
  );
  node.classList.add("sweep");
  return node;
}

function sweepCards() {
  const names = [...new Set(report.steps.map((step) => step.curve))].slice(0, MOST_TABLE_ROWS);
  return report.steps.length > 1 ? names.map((name) => sweepCard(report.sections.sweep.over, name)) : [];
}
