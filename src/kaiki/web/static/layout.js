// A panel's axes as a Plotly layout.

import { colour, literal } from "./theme.js";

const MARGIN = { l: 68, r: 14, t: 8, b: 52 };
const PADDING = 0.06;
const FONT = 'system-ui, "Hiragino Sans", "Yu Gothic UI", "Noto Sans CJK JP", sans-serif';

export function paddedRange({ extent: [low, high], whole }) {
  const padding = PADDING * (high - low) || Math.abs(low) / 10 || 1;
  return [whole ? 0 : low - padding, high + padding];
}

/** How many times longer a unit of y is drawn than a unit of x. */
export function pixelRatio([[left, right], [bottom, top]], { width, height }) {
  return (height - MARGIN.t - MARGIN.b) / (top - bottom) / ((width - MARGIN.l - MARGIN.r) / (right - left));
}

function axisLayout(axis, spatial) {
  const ticks = axis.names && { tickvals: axis.ticks, ticktext: axis.names.map((name) => literal(name, spatial)), automargin: true };
  return {
    type: "linear",
    title: { text: literal(axis.label, spatial), standoff: 10, font: { color: colour("ink") } },
    gridcolor: colour(spatial ? "edge" : "rule"),
    linecolor: colour("quiet"),
    zeroline: false,
    exponentformat: "e",
    minexponent: 6,
    showspikes: false,
    ...ticks,
  };
}

function flatLayout(panel, ranges, isEqual) {
  const matrix = panel.layers.find(({ type }) => type === "Matrix");
  const named = matrix && { ticks: [...matrix.names.keys()], names: matrix.names };
  const [xaxis, yaxis] = panel.axes.map((axis, k) => ({
    ...axisLayout({ ...axis, ...named }, false),
    ...(matrix ? { showgrid: false, autorange: k ? "reversed" : true } : { range: [...ranges[k]], showline: true }),
  }));
  if (isEqual) Object.assign(yaxis, { scaleanchor: "x", scaleratio: panel.stretch });
  // On a touch screen, a finger that misses the points scrolls the page.
  return { xaxis, yaxis, margin: MARGIN, dragmode: matchMedia("(pointer: fine)").matches && "zoom" };
}

/** A narrow frame needs a view from further away. */
function firstCamera(width, height) {
  const far = Math.max(1, (1.25 * height) / width);
  return { eye: { x: 0.75 * far, y: -1.75 * far, z: 0.5 * far }, center: { x: 0, y: 0, z: -0.15 } };
}

function spatialLayout({ axes, equal }, camera) {
  const [xaxis, yaxis, zaxis] = axes.map((axis) => ({ ...axisLayout(axis, true), nticks: 6, tickfont: { size: 12 } }));
  const shape = equal ? { aspectmode: "data" } : { aspectmode: "manual", aspectratio: { x: 1.2, y: 1.2, z: 0.85 } };
  return { scene: { xaxis, yaxis, zaxis, camera, ...shape }, margin: { l: 0, r: 0, t: 0, b: 0 } };
}

export function layout(panel, { ranges, camera, isEqual, width, height }) {
  return {
    ...(panel.axes.length === 3 ? spatialLayout(panel, camera ?? firstCamera(width, height)) : flatLayout(panel, ranges, isEqual)),
    width,
    height,
    font: { family: FONT, size: width > 1000 ? 16 : width > 520 ? 14 : 12, color: colour("quiet") },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    showlegend: false,
    hovermode: "closest",
    hoverlabel: { align: "left", bgcolor: colour("ink"), bordercolor: colour("ink"), font: { family: FONT, color: colour("card") } },
  };
}
