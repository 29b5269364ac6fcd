// The page from top to bottom. It is made anew whenever what is shown changes.

function runWords({ input, command, subject, host, started, merged }, run) {
  return dotted(
    input && `${sideName(run)}: ${input}`,
    command && `iolat ${command}`.replace(/^iolat (fio|hdr)$/, "from $1"),
    subject,
    host,
    started && dateWords(started),
    merged > 1 && `${whole(merged)} runs merged`,
  );
}

function header() {
  const lines = report.runs.map(runWords);
  const subject = report.timing?.length ? "Timing overhead" : "Storage latency";
  const title = report.pairs ? `${subject}, from A to B` : subject;
  document.title = visible(dotted(title, lines));
  return html("header", {}, html("h1", {}, title), lines.map((line) => soft(line)));
}

// A time stays on one line. Results hold ASCII, so its unit gets the sign that the rest has.
function sentence(message) {
  const time = (text) => html("span", { class: "time" }, text.replace("us", "µs"));
  const parts = message.split(/(\b[\d.]+ [num]?s\b(?![-/]))/);
  return parts.map((part, at) => (at % 2 ? time(part) : part));
}

const warnings = () =>
  report.warnings.map(({ code, message }) =>
    html("p", { class: "warning" }, html("strong", {}, `${code} `), sentence(message)));

// A result's lesser warnings have a card of their own. A comparison's follow its findings.
function findings() {
  const finding = ({ code, message, alarms }) => {
    const tone = ["pass", "undecided"].includes(code) ? code : alarms ? "alarm" : "";
    return html("p", { class: `finding ${tone}` }, sentence(message));
  };
  const all = [...report.findings.map(finding), ...(report.pairs ? warnings() : [])];
  return all.length > 0 && html("section", { class: "card", id: "findings" }, all);
}

function verdictsCard({ verdicts }) {
  const title = "Verdicts, the worst first";
  return verdicts.cells.length > 0 && card(title, sharedTable(verdicts, title));
}

function factsCard({ sheets }, run) {
  const title = dotted(sideName(run), "Environment");
  return sheets.length > 0 && card(title, html("div", { class: "sheets" }, sheets.map(factSheet)));
}

function timingCard() {
  const columns = report.timing.flatMap((shared) => shared.columns);
  const occurs = ([term]) => columns.some(({ heading, group }) => [heading, group].includes(term));
  const tables = report.timing.map((shared) => sharedTable(shared, shared.title));
  const terms = glossary(...TIMING_TERMS.filter(occurs));
  return tables.length > 0 && card("Measurements", tables, terms);
}

function resultCards() {
  return [
    verdictsCard(report.runs[0]),
    report.sweep.map(sweepCard),
    timingCard(),
    summaryCard(),
    report.warnings.length > 0 && card("Warnings", warnings()),
    percentilesCard(),
    causesCard(),
    timelineCard(),
    histogramsCard(),
  ];
}

const main = html("main", {});

function change(changes) {
  const focused = document.activeElement?.id;
  Object.assign(view, changes);
  if (!picked.size) pickAtFirst();
  document.body.classList.toggle("paper", view.printing);
  const help = "To read a chart, point at it, tap it, or tab to it and use the arrow keys.";
  const parts = fill(document.createDocumentFragment(), {}, [
    header(),
    findings(),
    report.pairs ? [pairCards(), timelineCard()] : resultCards(),
    report.runs.map(operationCards),
    report.runs.map(factsCard),
    html("p", { class: "soft control" }, help),
  ]);
  main.replaceChildren(parts);
  drawFigures();
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

document.body.append(main, tooltip);
change({});

let drawnWidth = main.clientWidth;
addEventListener("resize", () => {
  if (main.clientWidth !== drawnWidth) drawFigures();
  drawnWidth = main.clientWidth;
});

const setPrinting = (printing) => printing !== view.printing && change({ printing });
const onPaper = matchMedia("print");
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(onPaper.matches));
onPaper.addEventListener("change", ({ matches }) => setPrinting(matches));
setPrinting(onPaper.matches);
