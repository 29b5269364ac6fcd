// Numbers as text, and elements. Text reaches the page only as text nodes.
"use strict";

const UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]];

const whole = (number) => number.toLocaleString("en-US");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const operations = (count) => counted(count, "operation");
const unitOf = (ns) => UNITS.find(([size]) => ns >= size) ?? UNITS.at(-1);
const dotted = (...parts) => parts.flat().filter(Boolean).join(" · ");
const memberName = (name) => name.replace(/_ns\b/g, "").replaceAll("_", " ");

// The digits of iolat_format_duration, for figures that are too many to come as words.
function duration(ns) {
  if (ns < 1000) return `${Math.round(ns)} ns`;
  const digits = (decade) => Math.floor((ns + 5 * 10 ** decade) / 10 ** (decade + 1));
  let decade = 0;
  while (decade < 8 && digits(decade) >= 1000) decade++;
  const decimals = 2 - (decade % 3);
  const unit = UNITS[2 - Math.floor(decade / 3)][1];
  return `${(digits(decade) / 10 ** decimals).toFixed(decimals)} ${unit}`;
}

// For an axis, whose ticks are round.
const roundDuration = (ns) => duration(ns).replace(/\.0+ |(\.\d)0 /, "$1 ");
const countWords = (count) =>
  count.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 1 });

// Half-open, with every digit of both edges.
function exactRange(low, high) {
  const [size, name] = unitOf(low || high);
  return `[${low / size}, ${high === null ? "∞" : high / size}) ${name}`;
}

// A rare tail never reads as 0%, and only the whole reads as 100%.
function share(part, total) {
  const rest = (100 * (total - part)) / total;
  const percent = (100 * part) / total;
  if (rest > 0 && rest < 1) return `${+percent.toFixed(1 - Math.floor(Math.log10(rest)))}%`;
  return `${percent.toLocaleString("en-US", { maximumSignificantDigits: 3 })}%`;
}

// Control characters, and those that reorder text, are spelled out.
function visible(value) {
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  return text.replace(/[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (letter) => {
    const code = letter.charCodeAt(0).toString(16).padStart(2, "0");
    return (code.length > 2 ? "\\u" : "\\x") + code;
  });
}

// A child is a node, text, a list of those, or nothing: null, false or "".
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(3)) {
    if (child || child === 0) node.append(child instanceof Node ? child : visible(child));
  }
  return node;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

// The parser knows SVG's namespace, so the page need not hold anything that looks like an address.
const SVG = Object.assign(html("div", {}), { innerHTML: "<svg></svg>" }).firstChild.namespaceURI;
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

const soft = (...children) => html("p", { class: "soft" }, ...children);
const card = (title, ...children) =>
  html("section", { class: "card" }, html("h2", {}, title), ...children);
const swatch = (colour, words, shape = "") =>
  html("span", {}, html("i", { class: shape, style: `--colour: var(--${colour})` }), words);
const key = (...entries) => html("div", { class: "key" }, ...entries);
