// What a pointer and the keys do to a plot: drag a point, click it to leave it out, and turn a 3-D view.

import { checkpoint, edit, state, toggleExcluded } from "./state.js";

const REACH = { mouse: 12, pen: 12, touch: 22 }; // pixels
const LEAST_DRAG = 4;
const TURN = Math.PI / 18;

const boxOf = (plot) => plot.area.querySelector(".nsewdrag").getBoundingClientRect();

function isOutside(plot, { clientX: x, clientY: y }) {
  const { left, right, top, bottom } = boxOf(plot);
  return x < left || x > right || y < top || y > bottom;
}

/** For each axis, from a value to a place on the screen and back. */
function scalesOf(plot) {
  const box = boxOf(plot);
  const edges = [[box.left, box.right], [box.bottom, box.top]];
  return plot.shownRanges().map(([low, high], k) => {
    const perPixel = (high - low) / (edges[k][1] - edges[k][0]);
    return { perPixel, place: (value) => edges[k][0] + (value - low) / perPixel };
  });
}

function pointAt(plot, event) {
  if (!plot.area.layout || plot.isSpatial) return null;
  const scales = scalesOf(plot);
  let nearest = null;
  for (const { at, lines } of plot.panel.layers) {
    lines?.forEach((line, i) => {
      const distance = Math.hypot(scales[0].place(at[i][0]) - event.clientX, scales[1].place(at[i][1]) - event.clientY);
      if (distance < (nearest?.distance ?? REACH[event.pointerType])) nearest = { distance, line, at: at[i], scales };
    });
  }
  return nearest;
}

/** With no more digits than a pixel or two can tell apart. */
function roundedToPixel(value, perPixel) {
  const power = Math.floor(Math.log10(2 * Math.abs(perPixel)));
  return Number(`${Math.round(value / 10 ** power)}e${power}`);
}

function movedCells(plot, { line, at, scales }, moves) {
  return plot.panel.axes.flatMap(({ position }, k) => {
    if (!Number.isInteger(position)) return [];
    const { perPixel } = scales[k];
    return [[line, position, moves[k] ? roundedToPixel(at[k] + moves[k] * perPixel, perPixel) : at[k]]];
  });
}

export function handlePoints(plot) {
  const { frame } = plot;
  let press = null;

  frame.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    press = { x: event.clientX, y: event.clientY, point: pointAt(plot, event), hovered: plot.hovered };
    if (!press.point) return;
    event.preventDefault(); // or Plotly would begin to zoom
    frame.setPointerCapture(event.pointerId);
  }, true);

  frame.addEventListener("touchstart", (event) => {
    if (!press?.point) return;
    event.preventDefault(); // or the page would scroll
    event.stopPropagation();
  }, { capture: true, passive: false });

  frame.addEventListener("pointermove", (event) => {
    if (!press || !event.buttons) return frame.classList.toggle("over-point", Boolean(pointAt(plot, event)));
    const moves = [event.clientX - press.x, event.clientY - press.y];
    press.moved ||= Math.hypot(...moves) >= LEAST_DRAG;
    const cells = press.moved && press.point ? movedCells(plot, press.point, moves) : [];
    if (!cells.length) return;
    if (!press.edited) checkpoint();
    press.edited = true;
    edit(cells, { dragging: true });
    plot.dragged = state.edits;
  });

  for (const ending of ["pointerup", "pointercancel"]) {
    frame.addEventListener(ending, (event) => {
      const line = plot.isSpatial ? press?.hovered : press?.point?.line;
      if (ending === "pointerup" && Number.isInteger(line) && !press.moved) toggleExcluded(line);
      if (press?.edited && isOutside(plot, event)) edit([], { dragging: true }); // frees the axes
      press = null;
    });
  }
}

export function handleRotation(plot) {
  plot.frame.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!step || !plot.isSpatial) return;
    event.preventDefault();
    const { x, y, z } = plot.shownCamera().eye;
    const distance = Math.hypot(x, y, z);
    const around = Math.atan2(y, x) + TURN * step[0];
    const above = Math.max(-1.5, Math.min(1.5, Math.asin(z / distance) + TURN * step[1]));
    const level = distance * Math.cos(above);
    plot.camera = { ...plot.shownCamera(), eye: { x: level * Math.cos(around), y: level * Math.sin(around), z: distance * Math.sin(above) } };
    plot.draw();
  });
}
