// A comparison: a card for each pair of series. They come in twos, A's and then B's.

const METRIC_TERMS = [
  ["stalled", "The share of the time that went to operations far slower than A's."],
  ["failed", "The share of the operations that failed."],
  ["rested", "After a rest: A's slowest operation, and B's fastest."],
  ["within the noise", "It rose past the threshold, but chance could explain that."],
  ["not known closely", "An input gives only a range for it, which could hide a rise."],
  ["too few samples", "There are too few operations to say whether it rose."],
];

function pairCard(metrics, index) {
  const pair = report.series.slice(2 * index, 2 * index + 2);
  if (!pair[0].open && !view.unfolded && !view.printing) return null;
  const line = (series) => ({ series, name: sideName(series.run), colour: `line-${series.run}` });
  const lines = pair.filter(({ curve }) => curve.length).map(line);
  const about = (series) => {
    const words = dotted(operations(series.count), failures(series));
    return [sideName(series.run), html("span", {}, ` · ${words}`)];
  };
  const isThin = ([name, ...values]) => /^p\d/.test(name) && values.slice(0, 2).includes("-");
  const terms = glossary(
    ...termsOf(pair),
    index === 0 && PERCENTILE_TERM,
    index === 0 && ["threshold", "The rise from A to B that counts as a regression."],
    rowsOf(metrics).some(isThin) && ["–", MISSING_PERCENTILE],
    ...METRIC_TERMS.filter(([term]) => metrics.cells.includes(term)),
  );
  const figures = html("div", {}, sharedTable(metrics, nameOf(pair[0])), terms);
  const histograms = histogramFigures(pair, about);
  return card(
    nameOf(pair[0]),
    html("div", { class: "columns" }, figures, lines.length > 0 && percentileFigure(lines, 280)),
    histograms && [histograms, logCountsSwitch(`log-${index}`)],
  );
}

function pairCards() {
  const open = report.series.filter((series) => series.open).length / 2;
  return [foldButton(report.pairs.length, open, "series"), report.pairs.map(pairCard)];
}
