// A sweep: for each curve, latency against load, and a row a step.

// The curves of one sweep share their axes, which are those of all its steps.
function loadChart({ over, points, table: steps }, width, height) {
  const plot = new Plot("Latency against load", width, height);
  const all = report.sweep.flatMap((curve) => curve.points);
  const values = all.map(({ value }) => value);
  const rows = rowsOf(steps);
  let x = linearScale(0, most(values), plot.left, plot.right);
  if (over === "rate") {
    const step = roundStep(most(values) / plot.labelsAcross);
    plot.xAxis(evenTicks(0, most(values), step), x, countWords);
  } else {
    x = logScale(least(values), most(values), plot.left, plot.right);
    const ticks = points.filter((_, at) => at % Math.ceil(points.length / plot.labelsAcross) === 0);
    plot.xAxis(ticks, ({ value }) => x(value), ({ row }) => rows[row][0]);
  }
  const y = plot.latencyAxis(latencyRange(all.flatMap(({ latencies }) => latencies)));

  PERCENTILES.forEach((_, line) => {
    const known = points.filter(({ latencies }) => line < latencies.length);
    const places = known.map(({ value, latencies }) => [x(value), y(latencies[line])]);
    const style = `--colour: var(--line-${line})`;
    if (places.length) plot.add("path", { class: "curve", style, d: `M${places.join("L")}` });
    for (const [cx, cy] of places) plot.add("circle", { style, cx, cy, r: 3 });
  });
  return plot.finish(points.map(({ value, row }) => {
    const lines = rows[row].map((cell, at) => `${steps.columns[at].heading} ${cell}`.trim());
    const outline = `M${x(value)} ${plot.top}V${plot.bottom}`;
    return { left: x(value), right: x(value), spots: () => [{ y: plot.top, outline, lines }] };
  }));
}

function sweepCard(curve) {
  const { over, name, points, table: steps } = curve;
  const across = over === "rate" ? "operations offered a second" : memberName(over);
  const drawn = PERCENTILES.slice(0, most(points.map(({ latencies }) => latencies.length)));
  const lines = key(drawn.map((words, line) => swatch(`line-${line}`, words, "line")));
  const occurs = ([term]) => steps.cells.includes(term);
  const terms = [
    [TOO_FEW, MISSING_PERCENTILE],
    ["flat out", "As fast as the disk goes. The queue then sets the latency, so none is shown."],
    ["fell behind", "The disk did less than it was offered, so a queue grew."],
  ];
  const offered = ["offered", "Operations that fell due each second. Each is timed from then."];
  const node = card(
    dotted("Latency against load", name),
    points.length > 1 && figure(`By ${across}`, 300, (...size) => loadChart(curve, ...size), lines),
    sharedTable(steps, "steps"),
    glossary(over === "rate" && offered, PERCENTILE_TERM, ...terms.filter(occurs)),
  );
  node.classList.add("sweep");
  return node;
}
