// The data that format/page.c wrote, what its parts are called, and how much of it is shown.

const report = JSON.parse(document.getElementById("data").textContent);
const view = { unfolded: false, printing: false, logCounts: false, chosenMark: null };

// Labels whose values are clear without their names.
const PLAIN_LABELS = [
  "measure", "part", "phase", "stream", "clock", "device", "file", "process", "backend_type",
  "object", "context",
];

const isDevice = ({ labels }) => labels.layer === "device";
const sideName = (run) => (report.pairs ? "AB"[run] : "");
const shownSeries = () =>
  report.series.filter((series) => series.open || view.unfolded || view.printing);

function nameOf({ labels }) {
  const { io_type: type, ...others } = labels;
  if (["call", "device"].includes(others.layer)) delete others.layer;
  const words = ([name, value]) => (PLAIN_LABELS.includes(name) ? value : `${name}=${value}`);
  const kind = isDevice({ labels }) ? `device ${type ?? ""}` : type;
  // A part is often named after its operation or its measure.
  if (others.part === type || others.part === others.measure) delete others.part;
  return dotted(kind, Object.entries(others).map(words)) || "all";
}

const sidedName = (series) => dotted(sideName(series.run), nameOf(series));

// 0 unless every run that was held to one was held to the same.
function threshold() {
  const limits = new Set(report.runs.map((run) => run.threshold).filter(Boolean));
  return limits.size === 1 ? [...limits][0] : 0;
}

function failures({ errors, errnos }) {
  const kinds = Object.entries(errnos).map(([name, count]) => `${name} ${whole(count)}`);
  return errors ? `${whole(errors)} failed${kinds.length ? `: ${kinds.join(", ")}` : ""}` : "";
}
