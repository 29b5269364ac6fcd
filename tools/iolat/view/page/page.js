// The page: its notices, tables and a card for each series. Sections can have any shape.

const OPEN_AT_FIRST = 8;
const MOST_TABLE_ROWS = 200;
const BYTE_MEMBERS = ["size", "block_size", "alignment"];
const report = JSON.parse(document.getElementById("data").textContent);

const isObject = (value) => value !== null && typeof value === "object" && !Array.isArray(value);
const card = (title, ...children) =>
  html("section", { class: "card" }, html("h2", {}, title), ...children);

function seriesName({ labels }) {
  const { io_type: type, ...others } = labels;
  const parts = Object.entries(others).map(([name, value]) => `${name}=${value}`);
  return (type === undefined ? parts : [type, ...parts]).join(" · ") || "all";
}

// Each row is a list of cells. isNumber(column) says how to align them.
function table(headings, rows, isNumber) {
  const cells = (tag, row) =>
    html("tr", {}, row.map((cell, at) => html(tag, isNumber(at) ? { class: "number" } : {}, cell)));
  const body = html("tbody", {}, rows.map((row) => cells("td", row)));
  const head = html("thead", {}, cells("th", headings));
  return html("div", { class: "scroll" }, html("table", {}, head, body));
}

function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  const value = bytes / 1024 ** power;
  if (bytes < 65536 && !Number.isInteger(value)) return `${bytes} B`;
  return `${rounded(value)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

function memberName(name) {
  return name.replace(/_ns\b/g, "").replaceAll("_", " ");
}

function memberValue(name, value) {
  if (typeof value !== "number") return value ?? "";
  if (/_ns\b/.test(name) && !name.includes("unix")) return duration(value);
  if (BYTE_MEMBERS.includes(name.split(" ").at(-1))) return size(value);
  return Math.abs(value) >= 1e4 ? Math.round(value) : +value.toPrecision(5);
}

function header() {
  const { command, environment, target, merged } = report.sections;
  const started = report.started.replace("T", " ").replace(/\.\d+Z/, " UTC");
  const runs = merged?.runs && `${visible(merged.runs)} runs merged`;
  const parts = [command, target?.path, environment?.host, started, runs];
  const subtitle = parts.filter(Boolean).map(visible).join(" · ");
  document.title = `iolat report${subtitle && ": "}${subtitle}`;
  const title = command === "clock" ? "Timing overhead" : "Storage latency";
  return html("header", {}, html("h1", {}, title), html("p", { class: "soft" }, subtitle));
}

function notices() {
  const notice = (tone, title, text) =>
    html("p", { class: `notice ${tone}` }, html("strong", {}, title ?? ""), text ?? "");
  const isPartial = ({ code }) => code === "partial-coverage";
  const notes = report.warnings.filter((warning) => !isPartial(warning));
  const list = notes.map(({ code, message }) => notice("", code, message));
  const { verdict, findings } = report.sections;
  const answers = Array.isArray(findings) ? findings.filter(isObject) : [];
  list.unshift(...answers.map(({ code, message }) => notice("", code, message)));
  if (report.status !== "complete") {
    const ended = { failed: "failed", running: "had not ended" }[report.status] ?? "ended early";
    list.unshift(notice("fail", report.status, `These figures are from a run that ${ended}.`));
  }
  if (isObject(verdict)) {
    const tone = ["pass", "fail"].includes(verdict.outcome) ? verdict.outcome : "";
    list.unshift(notice(tone, verdict.outcome, verdict.message));
  }
  const partial = report.warnings.filter(isPartial);
  return [...partial.map(({ code, message }) => notice("fail", code, message)), ...list];
}

function summaryRow(series, index) {
  const { count, elapsed, bounds } = series;
  const link = html("a", { href: `#series-${index}` }, seriesName(series));
  link.addEventListener("click", () => (document.getElementById(`series-${index}`).open = true));
  return [
    link,
    whole(count),
    elapsed ? `${rounded((count * 1e9) / elapsed)}/s` : "–",
    megabytes(series.bytesPerSecond),
    count ? (bounds ? "≥ " : "") + duration(series.min) : "–",
    ...series.percentiles.map((ns) => (ns === null ? "–" : duration(ns))),
    count ? (bounds ? "≤ " : "") + duration(series.max) : "–",
    count ? duration(series.sum / count) : "–",
    count ? duration(series.sum) : "–",
    whole(series.errors),
  ];
}

function summary() {
  if (!report.series.length) return null;
  const headings = "series count rate MB/s min p50 p90 p99 p99.9 max mean total errors".split(" ");
  const thin = report.series.some((series) => series.percentiles.includes(null));
  const note = "A percentile is shown when at least 10 operations lie beyond it.";
  return card(
    "Summary",
    table(headings, report.series.map(summaryRow), (column) => column > 0),
    thin ? html("p", { class: "soft" }, note) : null,
  );
}

// A figure draws itself when it is first shown, and again when its width changes.
function figure(caption, draw, ...extras) {
  const holder = html("div", {});
  const node = html("figure", {}, html("figcaption", {}, caption), holder, ...extras);
  let drawnWidth = 0;
  node.redraw = (always) => {
    const width = holder.clientWidth;
    if (width && (always || width !== drawnWidth)) holder.replaceChildren(draw(width));
    drawnWidth = width || drawnWidth;
  };
  return node;
}

function figures(series) {
  const logarithmic = html("input", { type: "checkbox" });
  const bars = figure(["Histogram", html("label", {}, logarithmic, " log counts")], (width) =>
    histogram(series, width, logarithmic.checked),
  );
  logarithmic.addEventListener("change", () => bars.redraw(true));
  const hint = html("span", {}, " · dashed where under 10 operations lie beyond");
  const curve = figure(["Percentiles", hint], (width) => percentileCurve(series, width));
  const heat = (width) => heatMap(series, width, report.heatEdges);
  const broken = closeGaps(heatColumns(series)).length > 1;
  const gaps = broken ? html("span", {}, " · the gaps between runs are cut short") : null;
  return [
    html("div", { class: "columns" }, bars, curve),
    series.heat.length ? figure(["Over time", gaps], heat, heatKey(series)) : null,
  ];
}

function redraw(within) {
  for (const node of within.querySelectorAll(":is(details[open], .sweep) figure")) node.redraw(false);
}

function seriesCard(series, index) {
  const errnos = Object.entries(series.errnos).map(([name, count]) => `${name} ${whole(count)}`);
  const elapsed = series.elapsed >= 120e9 ? sinceStart : duration;
  const parts = [...series.description, series.elapsed && elapsed(series.elapsed, 1e9)];
  parts.push(operations(series.count));
  if (series.count && !series.rows.length) parts.push("the input has no histogram of them");
  if (series.errors) parts.push(`${whole(series.errors)} failed`, ...errnos);
  const node = html(
    "details",
    { class: "card", id: `series-${index}` },
    html("summary", {}, html("h2", {}, seriesName(series))),
    html("p", { class: "soft" }, parts.filter(Boolean).join(" · ")),
  );
  const addFigures = () => {
    if (series.rows.length && !node.querySelector("figure")) fill(node, {}, figures(series));
  };
  node.open = index < OPEN_AT_FIRST && report.steps.length < 2;
  if (node.open) addFigures();
  node.addEventListener("toggle", () => {
    addFigures();
    redraw(node);
  });
  return node;
}

// A list of objects, with a column for each member that any of them has.
function listTable(list) {
  const shown = list.filter(isObject).slice(0, MOST_TABLE_ROWS);
  const items = shown.map((item) => Object.fromEntries(facts(item)));
  const names = [...new Set(items.flatMap(Object.keys))].slice(0, 20);
  const rows = items.map((item) => names.map((name) => memberValue(name, item[name])));
  const isNumber = (column) => items.some((item) => typeof item[names[column]] === "number");
  return table(names.map(memberName), rows, isNumber);
}

function worstFirst(verdicts) {
  const rank = (verdict) => ({ fail: 0, pass: 2 })[verdict?.outcome] ?? 1;
  return Array.isArray(verdicts) ? [...verdicts].sort((a, b) => rank(a) - rank(b)) : null;
}

function listCard(title, list) {
  return Array.isArray(list) && list.some(isObject) ? card(title, listTable(list)) : null;
}

// [name, value] for each leaf, with the names of nested objects joined.
function facts(object, prefix = "") {
  return Object.entries(object).flatMap(([name, value]) =>
    isObject(value) ? facts(value, `${prefix}${name} `) : [[prefix + name, value]],
  );
}

function factSheet(name, section) {
  const isList = ([, value]) => Array.isArray(value) && value.some(isObject);
  const all = isObject(section) ? facts(section) : [[name, section]];
  const row = ([key, value]) => {
    const text = [memberValue(key, value)].flat().map(visible).join(", ");
    return html("tr", {}, html("th", {}, memberName(key)), html("td", {}, text));
  };
  const rows = all.filter((fact) => !isList(fact)).slice(0, MOST_TABLE_ROWS).map(row);
  const lists = all.filter(isList).map(([, list]) => listTable(list));
  const style = lists.length ? "grid-column: 1 / -1" : "";
  return html("div", { style }, html("h3", {}, name), html("table", {}, rows), lists);
}

// A workload in parts gets a sheet for each.
function sheetsOf([name, section]) {
  if (name !== "workload" || !isObject(section?.parts)) return [factSheet(name, section)];
  const { parts, ...shared } = section;
  const first = Object.entries(parts).slice(0, MOST_TABLE_ROWS);
  return first.map(([part, own]) => factSheet(`${name}: ${part}`, { ...shared, ...own }));
}

function environment() {
  const shownElsewhere = ["command", "slowest", "unfinished", "verdict", "verdicts", "merged", "findings"];
  const sheets = Object.entries(report.sections)
    .filter(([name]) => !shownElsewhere.includes(name))
    .flatMap(sheetsOf);
  return sheets.length ? card("Environment", html("div", { class: "columns" }, sheets)) : null;
}

fill(document.body, {}, [
  header(),
  notices(),
  listCard("Verdicts, the worst first", worstFirst(report.sections.verdicts)),
  sweepCards(),
  summary(),
  report.series.map(seriesCard),
  listCard("Unfinished operations", report.sections.unfinished),
  listCard("Slowest operations", report.sections.slowest),
  environment(),
  tooltip,
]);
redraw(document);
addEventListener("resize", () => redraw(document));
