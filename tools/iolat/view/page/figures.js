// A figure keeps its room from the start, and is drawn once its width is known.

const DRAWING_SLICE_MS = 150;
let drawingTimer = 0;

// draw(width, height) returns the chart.
function figure(caption, height, draw, ...after) {
  const holder = html("div", { class: "chart", style: `height: ${height}px` });
  holder.draw = (width) => {
    const focused = holder.contains(document.activeElement);
    holder.replaceChildren(draw(Math.max(width, 200), height));
    if (focused) holder.firstChild.focus({ preventScroll: true });
  };
  return html("figure", {}, caption && html("figcaption", {}, caption), holder, ...after);
}

// Hundreds are drawn a slice at a time, from the top, so that the page answers meanwhile.
function drawFigures() {
  const queue = [...document.querySelectorAll(".chart")].map((each) => [each, each.clientWidth]);
  const drawSome = () => {
    const end = view.printing ? Infinity : performance.now() + DRAWING_SLICE_MS;
    while (queue.length && performance.now() < end) {
      const [holder, width] = queue.shift();
      holder.draw(width);
    }
    document.body.setAttribute("aria-busy", queue.length > 0);
    if (queue.length) drawingTimer = setTimeout(drawSome, 16);
  };
  clearTimeout(drawingTimer);
  activeCursor?.hide();
  drawSome();
}

function redraw(within) {
  for (const holder of within.querySelectorAll(".chart")) holder.draw(holder.clientWidth);
}
