// A trace's time by cause.

// [cause, ns], the longest first.
function causesOf({ waits = {} }) {
  const known = Object.keys(report.causes).filter((cause) => waits[cause] > 0);
  return known.map((cause) => [cause, waits[cause]]).sort((a, b) => b[1] - a[1]);
}

const causeWords = ([cause, ns]) => `${cause} ${duration(ns)}`;
const timeInCauses = (causes) => causes.reduce((sum, [, ns]) => sum + ns, 0);

// As in the terminal, an operation has those with a hundredth of the first one's time.
function mainCauses(operation) {
  const causes = causesOf(operation);
  return causes.filter(([, ns]) => ns >= causes[0][1] / 100).map(causeWords);
}

function causeRow(series, longest) {
  const causes = causesOf(series);
  const total = timeInCauses(causes);
  const part = ([cause, ns]) =>
    html("i", { style: `width: ${(100 * ns) / longest}%; --colour: var(--${cause})` });
  const entry = (each) => swatch(each[0], `${causeWords(each)} (${share(each[1], total)})`);
  return html(
    "figure",
    {},
    html("figcaption", {}, nameOf(series), html("span", {}, ` · ${series.figures.waited ?? ""}`)),
    html("div", { class: "stack" }, causes.map(part)),
    key(causes.map(entry)),
  );
}

function causesCard() {
  const list = shownSeries().filter((series) => causesOf(series).length);
  if (!list.length) return null;
  const longest = most(list.map((series) => timeInCauses(causesOf(series))));
  const occurs = ([cause]) => list.some(({ waits }) => waits[cause] > 0);
  const term = ([cause, words]) => [cause, `Time spent ${words}.`];
  return card(
    "Time by cause",
    list.map((series) => causeRow(series, longest)),
    glossary(...Object.entries(report.causes).filter(occurs).map(term)),
  );
}
