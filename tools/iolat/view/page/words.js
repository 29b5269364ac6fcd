// Numbers as text, and elements. Text reaches the page only as text nodes.
"use strict";

const UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]];

const whole = (number) => number.toLocaleString("en-US");
const rounded = (number) => (number >= 1000 ? whole(Math.round(number)) : +number.toPrecision(3));
const operations = (count) => `${whole(count)} operation${count === 1 ? "" : "s"}`;
const unitOf = (ns) => UNITS.find(([size]) => ns >= size) ?? UNITS.at(-1);

function duration(ns) {
  const [size, name] = unitOf(ns / 0.9995);
  return `${rounded(ns / size)} ${name}`;
}

const megabytes = (bytes) => (bytes ? rounded(bytes / 1e6) : "–");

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

// Time since the start, with enough digits to tell apart two that are a step apart.
function sinceStart(ns, stepNs) {
  const digits = Math.min(9, Math.max(0, Math.ceil(-Math.log10(stepNs / 1e9) - 1e-9)));
  if (ns < 120e9 && stepNs < 60e9) return `${+(ns / 1e9).toFixed(digits)} s`;
  const total = +(ns / 1e9).toFixed(digits);
  const minutes = String(Math.floor(total / 60) % 60).padStart(2, "0");
  const seconds = (total % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  const hours = Math.floor(total / 3600);
  if (stepNs >= 86400e9) return `${hours / 24} d`;
  return stepNs >= 3600e9 ? `${hours} h` : `${hours}:${minutes}:${seconds}`;
}

// Control characters, and those that reorder text, are spelled out.
function visible(value) {
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  return text.replace(/[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (letter) => {
    const code = letter.charCodeAt(0).toString(16).padStart(2, "0");
    return (code.length > 2 ? "\\u" : "\\x") + code;
  });
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) {
    if (child !== null) node.append(child instanceof Node ? child : visible(child));
  }
  return node;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

// The parser knows SVG's namespace, so the page need not hold anything that looks like an address.
const SVG = Object.assign(html("div", {}), { innerHTML: "<svg></svg>" }).firstChild.namespaceURI;
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);
