// The one time axis. Times are nanoseconds since the start of their run.

const SECOND = 1e9;
const DAY = 86400 * SECOND;
const CLOCK_STEPS = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];

// Nanoseconds from one RFC 3339 time to another; NaN if either is not one.
function between(from, to) {
  const microseconds = (time) => +(/\.\d{3}(\d{3})/.exec(time)?.[1] ?? 0);
  const parse = (time) => (/^\d{4}-.*(Z|[+-]\d\d:\d\d)$/.test(time) ? Date.parse(time) : NaN);
  return (parse(to) - parse(from)) * 1e6 + (microseconds(to) - microseconds(from)) * 1e3;
}

const dateWords = (time) => `${time.slice(0, 19).replace("T", " ")} UTC`;

// A sum may hold runs with no date, or from hosts whose clocks differ; A and B each have their own.
const clockStart = !report.pairs && report.runs[0].merged < 2 && report.runs[0].started;
const midnight = clockStart && `${clockStart.slice(0, 10)}T00:00:00Z`;
const sinceMidnight = clockStart ? between(midnight, clockStart) : 0;

function axisWords() {
  if (clockStart) return `Clock time in UTC. The run began at ${dateWords(clockStart)}.`;
  if (report.pairs) return "Time since A began, and since B began.";
  if (report.runs[0].merged > 1) return "Time since the first of the merged runs began.";
  return "Time since the start. The input does not say when that was.";
}

// Enough to tell apart two times that are a step apart.
const decimalsFor = (step) => Math.min(6, Math.max(0, Math.ceil(9 - Math.log10(step) - 1e-9)));

function sinceStart(ns, step) {
  const decimals = decimalsFor(step);
  const seconds = +(ns / SECOND).toFixed(decimals);
  if (seconds < 120) return `${seconds} s`;
  const rest = +(seconds % 60).toFixed(decimals);
  const minutes = Math.floor(seconds / 60);
  const parts = [[Math.floor(minutes / 60), "h"], [minutes % 60, "min"], [rest, "s"]];
  return parts.filter(([count]) => count).map((part) => part.join(" ")).join(" ");
}

// The date and the time of day. As on a clock, later digits are cut off, and not rounded.
function clockTime(ns, step) {
  const microseconds = Math.round((sinceMidnight + ns) / 1e3);
  const text = new Date(Date.parse(midnight) + Math.floor(microseconds / 1e3)).toISOString();
  const fraction = String(microseconds % 1e6).padStart(6, "0").slice(0, decimalsFor(step));
  return [text.slice(0, 10), text.slice(11, 19) + (fraction && `.${fraction}`)];
}

function tickWords(ns, step) {
  if (!clockStart) return sinceStart(ns, step);
  const [date, time] = clockTime(ns, step);
  if (step < 60 * SECOND) return time;
  return time === "00:00:00" ? date : time.slice(0, 5);
}

function spanWords({ start, length }) {
  const step = Math.min(length / 10, SECOND) || 1;
  if (!clockStart) return `${sinceStart(start, step)} to ${sinceStart(start + length, step)}`;
  const [from, to] = [clockTime(start, step), clockTime(start + length, step)];
  const dated = ([date, time]) => (clockStart.startsWith(date) ? time : `${date} ${time}`);
  return `${dated(from)} to ${from[0] === to[0] ? to[1] : dated(to)} UTC`;
}

function timeStep(leastNs) {
  const seconds = leastNs / SECOND;
  if (seconds <= 10) return roundStep(Math.max(leastNs, 1e3));
  const step = CLOCK_STEPS.find((candidate) => candidate >= seconds);
  return step ? step * SECOND : DAY * roundStep(Math.max(1, leastNs / DAY));
}

// The stretches that some span covers, in order. A gap of up to the slack does not end one.
function stretchesOf(spans, slack) {
  const stretches = [];
  for (const { start, length } of spans) {
    const last = stretches.at(-1);
    if (last && start - last.end <= slack) last.end = Math.max(last.end, start + length);
    else stretches.push({ start, end: start + length });
  }
  return stretches;
}

// It holds every span {start, length}. Runs that are hours apart would be slivers, so where most
// of the time is in gaps, those are drawn short.
class TimeAxis {
  constructor(spans) {
    spans.sort((a, b) => a.start - b.start);
    const slack = spans.reduce((sum, { length }) => sum + length, 0) / spans.length;
    this.stretches = stretchesOf(spans, slack);
    const [start, end] = [spans[0].start, this.stretches.at(-1).end];
    const covered = this.stretches.reduce((sum, each) => sum + each.end - each.start, 0);
    if (4 * covered >= end - start) this.stretches = [{ start, end }];
    const gap = covered / this.stretches.length / 8;
    this.length = -gap;
    for (const stretch of this.stretches) {
      stretch.place = this.length + gap;
      this.length = stretch.place + stretch.end - stretch.start;
    }
    this.isBroken = this.stretches.length > 1;
  }

  // Draws it, and returns what gives a span's left and right, at least two pixels apart.
  draw(plot) {
    const scale = linearScale(0, this.length, plot.left, plot.right);
    const x = (ns) => {
      const stretch = this.stretches.findLast(({ start }) => start <= ns) ?? this.stretches[0];
      return scale(stretch.place + ns - stretch.start);
    };
    if (this.isBroken) {
      const starts = [];
      for (const { start } of this.stretches) {
        const fits = !starts.length || x(start) - x(starts.at(-1)) >= 110;
        if (fits && x(start) < plot.right - 30) starts.push(start);
      }
      plot.xAxis(starts, x, (start) => tickWords(start, SECOND));
    } else {
      const { start, end } = this.stretches[0];
      const labels = Math.max(2, (plot.right - plot.left) / (end - start < SECOND ? 130 : 80));
      const step = timeStep((end - start) / labels);
      const ticks = evenTicks(sinceMidnight + start, sinceMidnight + end, step);
      plot.xAxis(ticks.map((tick) => tick - sinceMidnight), x, (tick) => tickWords(tick, step));
    }
    return ({ start, length }) => [x(start), Math.max(x(start + length), x(start) + 2)];
  }
}
