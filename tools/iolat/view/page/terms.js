// What the page's words mean. Each is explained under the table in which it occurs.

const LABEL_TERMS = [
  ["io_type", "commit", "A write and the sync that makes it durable, timed as one."],
  ["io_type", "fsync", "A wait until earlier writes are durable: fsync, fdatasync or the like."],
  ["io_type", "flush", "The device emptying its write cache, as a sync asks it to."],
  ["io_type", "writeback", "A request to start writing cached data out."],
  ["io_type", "extend", "Making a file longer."],
  ["io_type", "allocate", "Reserving space in a file."],
  ["io_type", "fault", "A wait for a page of a file that is mapped into memory."],
  ["io_type", "copy", "A copy that the kernel makes, such as sendfile."],
  ["io_type", "trim", "Telling the device that blocks are no longer in use."],
  ["measure", "response", "From when an operation was due, so with its wait behind earlier " +
    "ones. This is what a user would feel."],
  ["measure", "service", "The same operations, from when each was sent to the disk."],
  ["measure", "rested", "A few operations, each after the disk had been idle for a second."],
  ["measure", "queued", "A request's wait in the kernel, before the device was given it."],
  ["phase", "alone", "With no neighbour."],
  ["phase", "beside", "While a neighbour loaded the same disk."],
];

// By the heading or the group of a column of clock's and bench's tables.
const TIMING_TERMS = [
  ["claimed", "The resolution that the kernel states for the clock."],
  ["steps", "The differences between readings in a row, but for those that did not advance. " +
    "σ is their standard deviation."],
  ["vDSO", "What the ordinary call costs, which need not enter the kernel."],
  ["syscall", "What it costs when it is forced through the kernel."],
  ["two-humped", "Like constant and uniform, a shape of the latencies that were put into buckets."],
  ["added ns", "What timing a read costs, beyond the read itself."],
];

const PERCENTILE_TERM = [
  "p50, p99",
  "Half of the operations took no longer than p50, and 99 in 100 no longer than p99.",
];
const MISSING_PERCENTILE =
  "A percentile is shown when at least 10 operations lie beyond it: " +
  "p50 needs 20 operations, p99 needs 1,000, and p99.9 needs 10,000.";
const NO_HISTOGRAM_TERM = [
  "no histogram",
  "The input has only a few figures, so no curve is drawn. " +
    "A percentile that it does not state is known only to lie in a range.",
];

const lacksHistogram = (series) => series.count > 0 && !series.counts.length;

function termsOf(list) {
  const occurs = ([name, value]) => list.some(({ labels }) => labels[name] === value);
  const terms = LABEL_TERMS.filter(occurs).map((term) => term.slice(1));
  return list.some(lacksHistogram) ? [...terms, NO_HISTOGRAM_TERM] : terms;
}

const glossary = (...terms) =>
  html("div", { class: "terms" }, definitions(terms.filter(Boolean)));
