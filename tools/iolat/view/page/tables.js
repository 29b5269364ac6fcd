// Tables. A column is {heading, number, group}; a row is a list of cells.

const TOO_FEW = "too few";
const CELL_TONES = new Map([
  ["REGRESSION", "bad"], ["fail", "bad"], ["improved", "good"], ["within the noise", "caution"],
  ["fell behind", "caution"], [TOO_FEW, "soft"], ["lost in noise", "soft"], ["-", "soft"],
]);

function groupRow(columns) {
  const cells = [];
  columns.forEach(({ group }, at) => {
    if (at && group === columns[at - 1].group) cells.at(-1).colSpan++;
    else cells.push(html("th", group ? { class: "group" } : {}, group));
  });
  return columns.some(({ group }) => group) && html("tr", {}, cells);
}

// One that is too wide scrolls, also by keyboard, while its first column stays.
function table(label, columns, rows, kind = "") {
  const cell = (tag) => (content, at) => {
    const tone = (tag === "td" && at && CELL_TONES.get(content)) || "";
    const { number, heading } = columns[at];
    const attributes = { class: `${number ? "number" : ""} ${tone}`, "data-heading": heading };
    return html(tag, attributes, content === "-" ? "–" : content);
  };
  const headings = html("tr", {}, columns.map(({ heading }) => heading).map(cell("th")));
  const head = html("thead", {}, groupRow(columns), headings);
  const body = html("tbody", {}, rows.map((row) => html("tr", {}, row.map(cell("td")))));
  const region = { class: "scroll", tabindex: 0, role: "region", "aria-label": label };
  return html("div", region, html("table", { class: kind }, head, body));
}

const definitions = (pairs) =>
  pairs.length > 0 &&
  html("dl", {}, pairs.map(([name, text]) => [html("dt", {}, name), html("dd", {}, text)]));

function rowsOf({ columns, cells }) {
  const across = columns.length || 2;
  const rows = Array.from({ length: cells.length / across });
  return rows.map((_, row) => cells.slice(row * across, (row + 1) * across));
}

// One of analyse/table.h, as the terminal has it.
function sharedTable(shared, label) {
  const { title, columns, note } = shared;
  const rows = rowsOf(shared);
  const list = () =>
    rows[0]?.[0] ? definitions(rows) : rows.map(([, text]) => html("p", {}, text));
  return [
    title && html("h3", {}, title),
    columns.length ? table(label, columns, rows, "shared") : list(),
    note && html("p", {}, note),
  ];
}

function factSheet([title, facts]) {
  const row = ([name, value]) => {
    const text = [value].flat().map(visible).join(", ");
    return html("tr", {}, html("th", {}, memberName(name)), html("td", {}, text));
  };
  const sheet = html("table", { class: "facts" }, facts.map(row));
  return html("div", {}, html("h3", {}, title), sheet);
}
