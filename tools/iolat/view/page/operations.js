// The lists of the slowest operations, the unfinished ones and the pauses, linked to their marks.

function timeCell(event) {
  const text = event.time.replace(/^(.{10})T([\d:]{8}(\.\d{3})?)\d*Z$/, "$1 $2");
  if (!event.id || !heatSeries().length) return html("span", { class: "time" }, text);
  const link = html("a", { class: "time", href: `#${event.id}` }, text);
  link.addEventListener("click", (click) => {
    click.preventDefault();
    showMark(event);
  });
  return link;
}

function operationRow(operation) {
  const about = dotted(operation.details, mainCauses(operation));
  return [
    html("span", { class: operation.stall ? "time bad" : "time" }, operation.latency),
    [nameOf(operation), operation.stall && html("span", { class: "bad" }, " · stall"),
      " ", about && html("small", { class: "soft" }, about)],
    timeCell(operation),
  ];
}

function operationCards({ slowest, unfinished, stuck, pauses }, run) {
  const list = (name, headings, rows, note) => {
    const title = dotted(sideName(run), name);
    const columns = [...headings, "began, in UTC"].map((heading) => ({ heading }));
    if (!rows.length) return null;
    return card(title, table(title, columns, rows, "events"), note && soft(note));
  };
  const pauseRow = (pause) => [html("span", { class: "time" }, pause.latency), timeCell(pause)];
  const leftOut = stuck - unfinished.length;
  // A sweep queues operations on purpose, so they are folded away with its series.
  const isFolded = report.sweep?.length > 0 && !view.unfolded && !view.printing;
  const slow = slowest.filter(({ stall }) => stall || !isFolded);
  return [
    list("Unfinished operations", ["age", "operation"], unfinished.map(operationRow),
      leftOut > 0 && `And ${whole(leftOut)} more, which the JSON result lists.`),
    list("Slowest operations", ["latency", "operation"], slow.map(operationRow)),
    list("Pauses", ["length"], pauses.map(pauseRow),
      "iolat itself was not running then, so it saw nothing of the disk."),
  ];
}
