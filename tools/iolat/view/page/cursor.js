// Reading a chart's values with a mouse, a finger or the arrow keys.

const tooltip = html("div", { id: "tooltip", role: "tooltip", "aria-live": "polite", hidden: "" });
let activeCursor = null;

function nearest(list, distance) {
  return list.reduce((best, item, at) => (distance(item) < distance(list[best]) ? at : best), 0);
}

// Columns go from left to right. Each has left, right and spots(), which go from the bottom up.
// A spot has y, the lines of its tooltip, and the path that outlines it.
class Cursor {
  constructor(node, columns) {
    Object.assign(this, { node, columns, column: 0, y: Infinity });
    this.outline = node.appendChild(svg("path", { class: "cursor" }));
    node.setAttribute("tabindex", 0);
    node.addEventListener("pointermove", (event) => this.point(event));
    node.addEventListener("pointerdown", (event) => this.point(event));
    node.addEventListener("keydown", (event) => this.press(event));
    node.addEventListener("focus", () => node.matches(":focus-visible") && this.show());
    node.addEventListener("blur", () => this.hide());
    // A finger leaves as soon as it has tapped.
    node.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && this.hide());
  }

  point({ clientX, clientY }) {
    const frame = this.node.getBoundingClientRect();
    const x = clientX - frame.left;
    this.column = nearest(this.columns, ({ left, right }) => Math.max(left - x, x - right));
    this.y = clientY - frame.top;
    this.show();
  }

  press(event) {
    const last = this.columns.length - 1;
    const moves = { ArrowLeft: -1, ArrowRight: 1, Home: -last, End: last };
    const across = (moves[event.key] ?? 0) * (event.shiftKey ? 10 : 1);
    const up = { ArrowUp: 1, ArrowDown: -1 }[event.key] ?? 0;
    if (event.key === "Escape") this.hide();
    if (event.altKey || event.ctrlKey || event.metaKey || !(up || event.key in moves)) return;
    event.preventDefault();
    this.column = Math.min(Math.max(this.column + across, 0), last);
    this.show(up);
  }

  show(up = 0) {
    const { left, right, spots } = this.columns[this.column];
    const all = spots();
    const at = nearest(all, ({ y }) => Math.abs(y - this.y));
    const spot = all[at + up] ?? all[at];
    if (up) this.y = spot.y;
    activeCursor?.hide();
    activeCursor = this;
    this.outline.setAttribute("d", spot.outline);
    tooltip.hidden = false;
    tooltip.textContent = spot.lines.filter(Boolean).map(visible).join("\n");
    tooltip.style.left = 0;
    const frame = this.node.getBoundingClientRect();
    const room = document.documentElement.clientWidth - tooltip.offsetWidth - 8;
    const x = frame.left + (left + right) / 2 - tooltip.offsetWidth / 2;
    const above = frame.top + spot.y - tooltip.offsetHeight - 14;
    tooltip.style.left = `${scrollX + Math.max(4, Math.min(x, room))}px`;
    tooltip.style.top = `${scrollY + (above < 0 ? frame.top + spot.y + 24 : above)}px`;
  }

  hide() {
    if (activeCursor !== this) return;
    activeCursor = null;
    tooltip.hidden = true;
    this.outline.removeAttribute("d");
  }
}

addEventListener("pointerdown", () => activeCursor?.hide(), { capture: true });
